// Element (r, c) is in column c ^ (r / 4) ^ {0, 8, 12, 4}[r % 4], which spreads
// the diagonal as well as the columns.
// --layout=a=#swz.xor<bases = [1, 2, 4, 8, 16, 40, 76, 129, 258, 516]>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

__device__ unsigned flips(unsigned r) { return 0x20604000 >> r % 4 * 8 & 0x60; }
__device__ unsigned start(unsigned r) { return r * 258 & ~7; }

extern "C" __global__ void __launch_bounds__(128)
    cholesky(const double *__restrict__ in, double *__restrict__ out) {
  __shared__ double a[32 * 32];
  unsigned lane = threadIdx.x, warp = threadIdx.y,
           n = blockIdx.x * 1024 + warp * 32 + lane;
  unsigned row = start(lane) ^ flips(lane),
           across = warp * 256 ^ flips(warp) ^ lane * 8;
  in += n, out += n;
#pragma unroll
  for (int step = 0; step < 8; ++step)
    (&at<double>(a, across ^ step * 8))[step * 128] =
        in[step * 128] + (lane - warp == step * 4 ? 300 : 0);
  __syncthreads();
#pragma unroll 1
  for (unsigned k = 0; k < 31; ++k) {
    if (lane > k) {
      double factor = -at<double>(a, row ^ k * 8) /
                      at<double>(a, start(k) ^ flips(k) ^ k * 8);
      unsigned first = k + warp + 1, other = start(first),
               fixed = flips(first) ^ k * 8;
#pragma unroll 1
      for (unsigned col = first * 8; col < 256; col += 32, other += 1032)
        if (col <= lane * 8) {
          double &own = at<double>(a, row ^ col);
          own = fma(factor, at<double>(a, other ^ fixed), own);
        }
    }
    __syncthreads();
  }
  double scale = rsqrt(at<double>(a, row ^ lane * 8));
#pragma unroll
  for (int step = 0; step < 8; ++step) {
    double value = (&at<double>(a, across ^ step * 8))[step * 128] * scale;
    out[step * 128] = (int)(lane - warp) <= step * 4 ? value : 0;
  }
}
