// A bitonic sort that writes both keys back, swapped or not.
extern "C" __global__ void sort_bitonic(unsigned *keys, unsigned n) {
  extern __shared__ unsigned s[];
  s[threadIdx.x] = keys[threadIdx.x];
  s[threadIdx.x + n / 2] = keys[threadIdx.x + n / 2];
  for (unsigned size = 2; size <= n; size <<= 1) {
    bool up = (threadIdx.x & size / 2) == 0;
    for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
      __syncthreads();
      unsigned pos = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
      unsigned a = s[pos];
      unsigned b = s[pos + stride];
      s[pos] = up ? min(a, b) : max(a, b);
      s[pos + stride] = up ? max(a, b) : min(a, b);
    }
  }
  __syncthreads();
  keys[threadIdx.x] = s[threadIdx.x];
  keys[threadIdx.x + n / 2] = s[threadIdx.x + n / 2];
}
