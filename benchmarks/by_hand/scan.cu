// Element i is at i ^ (i >> 5).
// --layout=tile=#swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

// The bytes of the two children of thread t's node.
__device__ uint2 children(unsigned t, int level) {
  if (level >= 5) { // Both are in column 31, and 31 ^ row is 31 - row.
    unsigned rows = 1 << (level - 5), left = t * (rows * 248) + rows * 124;
    return {left, left + rows * 124};
  }
  if (level == 4)
    return {(t * 124 + 124) ^ 64, t * 124 + 124};
  unsigned left = (t * (8 << level) + (4 << level) - 4) ^
                  ((level < 2 ? t >> (2 - level) : t << (level - 2)) & 124);
  return {left, left ^ 4 << level};
}

extern "C" __global__ void __launch_bounds__(512)
    scan(const int *__restrict__ in, int *__restrict__ out) {
  __shared__ int tile[1024];
  unsigned t = threadIdx.x, n = blockIdx.x * 1024 + t, own = (t ^ t >> 5) * 4;
  in += n, out += n;
  at<int>(tile, own) = in[0];
  at<int>(tile, own ^ 2112) = in[512];
#pragma unroll
  for (int level = 0; level < 10; ++level) {
    __syncthreads();
    uint2 p = children(level < 9 ? t : 0, level);
    if (t < 512 >> level || level == 0)
      at<int>(tile, p.y) =
          level < 9 ? at<int>(tile, p.x) + at<int>(tile, p.y) : 0;
  }
#pragma unroll
  for (int level = 9; level >= 0; --level) {
    __syncthreads();
    uint2 p = children(level < 9 ? t : 0, level);
    if (t < 512 >> level || level == 0) {
      int a = at<int>(tile, p.x), b = at<int>(tile, p.y);
      at<int>(tile, p.x) = b;
      at<int>(tile, p.y) = a + b;
    }
  }
  __syncthreads();
  out[0] = at<int>(tile, own);
  out[512] = at<int>(tile, own ^ 2112);
}
