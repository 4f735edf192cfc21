// An odd-even sort that swaps only when it must.
extern "C" __global__ void sort_odd_even(float *keys, int n) {
  __shared__ float s[128];
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    s[i] = keys[i];
  __syncthreads();
  for (int phase = 0; phase < n; ++phase) {
    int i = 2 * threadIdx.x + (phase & 1);
    if (i + 1 < n && s[i] > s[i + 1]) {
      float t = s[i];
      s[i] = s[i + 1];
      s[i + 1] = t;
    }
    __syncthreads();
  }
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    keys[i] = s[i];
}
