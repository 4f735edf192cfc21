// Bit 5 of an index flips its bits 1 to 4, and bits 6 to 9 flip one of them
// each. Pairs stay whole. The map is linear, so each stage's address is one XOR
// away from the last.
// --layout=tile=#swz.xor<bases = [1, 2, 4, 8, 16, 62, 66, 132, 264, 528]>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

__device__ unsigned place(unsigned i) {
  return (i ^ (i & 32 ? 30 : 0) ^ (i >> 5 & 30)) * 4;
}

extern "C" __global__ void __launch_bounds__(512)
    butterfly(const float *__restrict__ in, float *__restrict__ out) {
  __shared__ float2 tile[512];
  unsigned t = threadIdx.x, n = blockIdx.x * 1024 + t, first = place(2 * t);
  in += n, out += n;
  at<float2>(tile, place(__brev(t) >> 22)) = {in[0], in[512]};
  __syncthreads();
  float2 pair = at<float2>(tile, first);
  at<float2>(tile, first) = {pair.x + pair.y, pair.x - pair.y};
#pragma unroll
  for (int stage = 1; stage < 10; ++stage) {
    __syncthreads();
    if (t & 1 << (stage - 1))
      first ^= place(3 << (stage - 1));
    float &p = at<float>(tile, first),
          &q = at<float>(tile, first ^ place(1 << stage));
    float a = p, b = q;
    p = a + b, q = a - b;
  }
  __syncthreads();
  out[0] = at<float>(tile, first);
  out[512] = at<float>(tile, first ^ place(512));
}
