// Edges of an RGB image, through tiles of uchar3 and of bytes.
extern "C" __global__ void sobel_bytes(const uchar3 *in, unsigned char *out,
                                       int width, int height) {
  __shared__ uchar3 rgb[10][34];
  __shared__ unsigned char gray[10][34];
  for (int y = threadIdx.y; y < 10; y += blockDim.y)
    for (int x = threadIdx.x; x < 34; x += blockDim.x)
      rgb[y][x] = in[min(blockIdx.y * 8 + y, height - 1) * width +
                     min(blockIdx.x * 32 + x, width - 1)];
  __syncthreads();
  for (int i = threadIdx.y * 32 + threadIdx.x; i < 340; i += 256) {
    uchar3 p = rgb[i / 34][i % 34];
    gray[i / 34][i % 34] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
  }
  __syncthreads();
  const int smooth[3] = {1, 2, 1};
  int x = threadIdx.x, y = threadIdx.y, gx = 0, gy = 0;
  for (int k = 0; k < 3; ++k) {
    gx += smooth[k] * (gray[y + k][x + 2] - gray[y + k][x]);
    gy += smooth[k] * (gray[y + 2][x + k] - gray[y][x + k]);
  }
  out[(blockIdx.y * 8 + y) * width + blockIdx.x * 32 + x] =
      min(abs(gx) + abs(gy), 255);
}
