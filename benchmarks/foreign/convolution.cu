// A strided convolution whose radius is an argument, in dynamic shared memory.
extern "C" __global__ void convolution(const float *image, const float *filter,
                                       float *out, int width, int height,
                                       int radius, int stride) {
  extern __shared__ float pool[];
  int side = 2 * radius + 1;
  int tileW = (blockDim.x - 1) * stride + side;
  int tileH = (blockDim.y - 1) * stride + side;
  float *weights = pool, *tile = pool + side * side;
  int tid = threadIdx.y * blockDim.x + threadIdx.x;
  if (tid < side * side)
    weights[tid] = filter[tid];
  for (int i = tid; i < tileW * tileH; i += blockDim.x * blockDim.y) {
    int x = blockIdx.x * blockDim.x * stride + i % tileW - radius;
    int y = blockIdx.y * blockDim.y * stride + i / tileW - radius;
    tile[i] =
        image[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
  }
  __syncthreads();
  float sum = 0;
  for (int dy = 0; dy < side; ++dy)
    for (int dx = 0; dx < side; ++dx) {
      float pixel =
          tile[(threadIdx.y * stride + dy) * tileW + threadIdx.x * stride + dx];
      sum += pixel * weights[dy * side + dx];
    }
  out[(blockIdx.y * blockDim.y + threadIdx.y) * width +
      blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
