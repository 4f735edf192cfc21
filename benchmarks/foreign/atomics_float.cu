// Sums of segments by float atomics, which are compare-and-swap loops.
extern "C" __global__ void atomics_float(const float *in, float *out, int n) {
  __shared__ float sums[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x)
    sums[i] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    atomicAdd(&sums[i / 4 % 256], in[i]);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += blockDim.x)
    out[i] = sums[i];
}
