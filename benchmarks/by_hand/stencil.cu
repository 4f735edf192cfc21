// Element (r, c) is in column c ^ (r / 4 % 8).
// --layout=tile=#swz.shared<{vec = 1, perPhase = 4, maxPhase = 8, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

extern "C" __global__ void __launch_bounds__(320)
    stencil(const float *__restrict__ in, float *__restrict__ out) {
  __shared__ float tile[40 * 40];
  unsigned x = threadIdx.x, y = threadIdx.y, n = y * 32 + x, r = n * 205 >> 13,
           put = n * 4 ^ (r & 4);
  in += blockIdx.x * (32 * 4104) + blockIdx.y * 32 + r * (4104 - 40) + n;
#pragma unroll
  for (int step = 0; step < 5; ++step)
    (&at<float>(tile, put ^ step % 4 * 8))[step * 320] = in[step * 8 * 4104];
  __syncthreads();
  if (y >= 8)
    return;
  unsigned side = x * 160 + y * 4, middle = side + 16;
  float *up = &at<float>(tile, middle ^ (x & 28));
  float *centre = &at<float>(tile, middle ^ ((x + 4) & 28)) + 160;
  float *left = &at<float>(tile, side ^ ((x + 4) & 28)) + 160;
  float *down = &at<float>(tile, middle ^ ((x + 8) & 28)) + 320;
  out += (blockIdx.y * 32 + y) * 4096 + blockIdx.x * 32 + x;
#pragma unroll
  for (int c = 0; c < 32; c += 8)
    out[c * 4096] = centre[c] + (up[c] + left[c]) + (down[c] + left[c + 8]);
}
