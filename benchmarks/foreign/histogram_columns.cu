// The count, sum and largest value of each column, by integer atomics.
extern "C" __global__ void histogram_columns(const int *in, int *out, int n,
                                             int columns) {
  __shared__ int count[64], sum[64], largest[64], total;
  if (threadIdx.x < columns) {
    count[threadIdx.x] = 0;
    sum[threadIdx.x] = 0;
    largest[threadIdx.x] = 0;
  }
  if (threadIdx.x == 0)
    total = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    int value = in[i] & 1023;
    atomicAdd(&count[i % columns], 1);
    atomicAdd(&sum[i % columns], value);
    atomicMax(&largest[i % columns], value);
    atomicAdd(&total, value);
  }
  __syncthreads();
  if (threadIdx.x < columns)
    out[threadIdx.x] =
        sum[threadIdx.x] / count[threadIdx.x] + largest[threadIdx.x] + total;
}
