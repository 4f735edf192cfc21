// The tile is kept by columns, and element (r, c) is in row r ^ (c / 8 % 2).
// --layout=tile=#swz.shared<{vec = 1, perPhase = 8, maxPhase = 2, order = [0, 1]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

extern "C" __global__ void __launch_bounds__(256)
    conv(const float *__restrict__ in, const float *__restrict__ w,
         float *__restrict__ out) {
  __shared__ float tile[36 * 36];
  unsigned t = threadIdx.x, x = t % 16 + t / 128 * 16, y = t / 8 & 14;
  in += blockIdx.x * 1296 + t;
#pragma unroll
  for (int step = 0; step < 6; ++step) {
    // The row of element t + step * 256, and the low byte of its column.
    unsigned r = __umulhi(t + step * 256, 0x71c71c8), c = t - r * 36;
    if (step < 5 || t < 16)
      at<float>(tile, ((t * 144 - r * 5180) ^ (c >> 1 & 4)) +
                          step * 256 * 144) = in[step * 256];
  }
  __syncthreads();
  out += blockIdx.x * 1024 + y * 32 + x;
  float sum[4] = {};
#pragma unroll
  for (int n = 0; n < 60; ++n) {
    int half = n % 2, tap = n / 2, dy = tap / 5, dx = tap % 5;
    unsigned even = (x * 144 + y * 4) ^ ((x + dx) >> 1 & 4);
    float value =
        (&at<float>(tile, even ^ dy % 2 * 4))[dx * 36 + half * 16 + dy / 2 * 2];
    if (dy < 5)
      sum[half * 2] = fmaf(value, w[tap], sum[half * 2]);
    if (dy > 0)
      sum[half * 2 + 1] = fmaf(value, w[tap - 5], sum[half * 2 + 1]);
  }
  out[0] = sum[0], out[32] = sum[1], out[512] = sum[2], out[544] = sum[3];
}
