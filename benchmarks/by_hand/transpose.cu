// Element (r, c) is in column c ^ r, so at byte r * 132 ^ c * 4.
// --layout=tile=#swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

extern "C" __global__ void __launch_bounds__(1024)
    transpose(const float *in, float *out) {
  __shared__ float tile[32 * 32];
  unsigned x = threadIdx.x, y = threadIdx.y, n = y * 32 + x;
  at<float>(tile, y * 132 ^ x * 4) = in[n];
  __syncthreads();
  out[n] = at<float>(tile, x * 132 ^ y * 4);
}
