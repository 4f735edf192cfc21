// A matrix times a vector, double-buffered by the pipeline primitives.
#include <cuda_pipeline.h>

extern "C" __global__ void gemv_pipeline(const float *matrix, const float *x,
                                         float *y, int n) {
  __shared__ __align__(16) float rows[2][128][20];
  __shared__ float part[2][16];
  auto fetch = [&](int stage, int k0) {
    for (int i = threadIdx.x; i < 128 * 4; i += blockDim.x)
      __pipeline_memcpy_async(&rows[stage][i / 4][i % 4 * 4],
                              &matrix[i / 4 * n + k0 + i % 4 * 4], 16);
    if (threadIdx.x < 16)
      __pipeline_memcpy_async(&part[stage][threadIdx.x], &x[k0 + threadIdx.x],
                              4);
    __pipeline_commit();
  };
  float sum = 0;
  fetch(0, 0);
  for (int k0 = 0, stage = 0; k0 < n; k0 += 16, stage ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (k0 + 16 < n)
      fetch(stage ^ 1, k0 + 16);
    for (int k = 0; k < 16; ++k)
      sum += rows[stage][threadIdx.x][k] * part[stage][k];
  }
  y[threadIdx.x] = sum;
}
