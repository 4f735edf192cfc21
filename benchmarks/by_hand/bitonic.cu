// Bit 5 of an index flips its bits 1 to 4. Pairs stay whole.
// --layout=keys=#swz.xor<bases = [1, 2, 4, 8, 16, 62]>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

__device__ unsigned place(unsigned i) { return (i ^ (i & 32 ? 30 : 0)) * 4; }

__device__ int2 order(int a, int b, bool up) {
  bool swap = (a > b) == up;
  return {swap ? b : a, swap ? a : b};
}

extern "C" __global__ void __launch_bounds__(512)
    bitonic(const int *__restrict__ in, int *__restrict__ out) {
  __shared__ int2 keys[512];
  unsigned t = threadIdx.x, n = blockIdx.x * 1024 + t;
  in += n, out += n;
  // Where the thread's first key is, for each stride. The map is linear, so
  // each is one XOR from the last.
  unsigned first[10] = {place(2 * t)};
#pragma unroll
  for (int level = 0; level < 9; ++level)
    first[level + 1] =
        t & 1 << level ? first[level] ^ place(3 << level) : first[level];
  int *own = &at<int>(keys, first[9]);
  own[0] = in[0], own[512] = in[512];
#pragma unroll
  for (int phase = 0; phase < 10; ++phase) {
    bool up = phase == 9 || !(t & 1 << phase);
#pragma unroll
    for (int level = phase; level > 0; --level) {
      __syncthreads();
      int *p = &at<int>(keys, first[level]);
      int *q = level > 5 ? p + (1 << level)
                         : &at<int>(keys, first[level] ^ place(1 << level));
      int2 sorted = order(*p, *q, up);
      *p = sorted.x, *q = sorted.y;
    }
    __syncthreads();
    int2 pair = at<int2>(keys, first[0]);
    at<int2>(keys, first[0]) = order(pair.x, pair.y, up);
  }
  __syncthreads();
  out[0] = own[0], out[512] = own[512];
}
