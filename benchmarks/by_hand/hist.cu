// The copy of a bin for a lane is in column lane ^ (bin % 8 * 4).
// That frees the final sums of conflicts, but the atomics then have some, which
// depend on the data.
// --layout=bins=#swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

extern "C" __global__ void __launch_bounds__(256)
    hist(const unsigned char *__restrict__ in, int *__restrict__ out) {
  __shared__ int4 bins[256 * 8];
  unsigned t = threadIdx.x, lane = t % 32 * 4;
  int *own = &at<int>(bins, t * 4 ^ (t >> 1 & 112));
#pragma unroll
  for (int step = 0; step < 32; ++step)
    own[step * 256] = 0;
  __syncthreads();
  in += blockIdx.x * 8192;
#pragma unroll 1
  for (unsigned n = t; n < 8192; n += 256) {
    unsigned bin = in[n];
    atomicAdd(&at<int>(bins, (bin * 128 + lane) ^ (bin * 16 & 112)), 1);
  }
  __syncthreads();
  int sum = 0;
#pragma unroll
  for (int chunk = 0; chunk < 8; ++chunk) {
    int4 four = at<int4>(bins, (t * 128 + t % 8 * 16) ^ chunk * 16);
    sum += four.x + four.y + four.z + four.w;
  }
  out[blockIdx.x * 256 + t] = sum;
}
