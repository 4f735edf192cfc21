// A tiled transpose with a bank conflict. -DCURED applies the advice that `swz conflicts` gives.
__global__ void transpose(float *out, const float *in, int n) {
#ifdef CURED
  __shared__ float tile[32][33];
#else
  __shared__ float tile[32][32];
#endif
  int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    if (left + x < n && top + y < n)
      tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    if (top + x < n && left + y < n)
      out[(left + y) * n + top + x] = tile[x][y];
}
