// A times the transpose of B, in halves, without tensor cores.
#include <cuda_fp16.h>

extern "C" __global__ void matmul_half(const half *A, const half *B, half *C,
                                       int n) {
  __shared__ half As[32][32];
  __shared__ half Bs[32][34];
  float sum[4] = {};
  for (int k0 = 0; k0 < n; k0 += 32) {
    for (int r = threadIdx.y; r < 32; r += blockDim.y) {
      As[r][threadIdx.x] = A[(blockIdx.y * 32 + r) * n + k0 + threadIdx.x];
      Bs[r][threadIdx.x] = B[(blockIdx.x * 32 + r) * n + k0 + threadIdx.x];
    }
    __syncthreads();
    for (int k = 0; k < 32; ++k) {
      float b = __half2float(Bs[threadIdx.x][k]);
      for (int i = 0; i < 4; ++i)
        sum[i] += __half2float(As[threadIdx.y * 4 + i][k]) * b;
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    C[(blockIdx.y * 32 + threadIdx.y * 4 + i) * n + blockIdx.x * 32 +
      threadIdx.x] = __float2half(sum[i]);
}
