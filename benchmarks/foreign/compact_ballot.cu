// Keeps the positive values. Where they go depends on the data.
extern "C" __global__ void compact_ballot(const float *in, float *out, int n) {
  __shared__ float kept[1024];
  __shared__ int count;
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  int lane = threadIdx.x % 32;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    float value = in[i];
    unsigned votes = __ballot_sync(~0u, value > 0);
    int base = 0;
    if (lane == 0)
      base = atomicAdd(&count, __popc(votes));
    base = __shfl_sync(~0u, base, 0);
    if (value > 0)
      kept[base + __popc(votes & ((1u << lane) - 1))] = value;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    out[i] = kept[i];
}
