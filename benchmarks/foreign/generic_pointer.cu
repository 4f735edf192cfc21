// One function, not inlined, reads both shared and global memory.
__device__ __noinline__ float dot(const float *a, int strideA, const float *b,
                                  int strideB, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += a[i * strideA] * b[i * strideB];
  return sum;
}

extern "C" __global__ void generic_pointer(const float *in, float *out, int n) {
  __shared__ float matrix[64 * 32];
  __shared__ float vector[64];
  for (int i = threadIdx.x; i < 64 * n; i += blockDim.x)
    matrix[i] = in[i];
  __syncthreads();
  vector[threadIdx.x] = dot(matrix + threadIdx.x * n, 1, in + 4096, 1, n);
  __syncthreads();
  if (threadIdx.x < n)
    out[threadIdx.x] = dot(in + threadIdx.x, n, vector, 1, 64);
  out[64 + threadIdx.x] = dot(matrix + threadIdx.x, 64, vector, 2, n);
}
