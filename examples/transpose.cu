// A tiled transpose with a bank conflict. -DCURED applies the cure that `swz conflicts` gives.
__device__ int place(int i) {
#ifdef CURED
  return i ^ ((i >> 5) & 31);
#else
  return i;
#endif
}

__global__ void transpose(float *out, const float *in, int n) {
  __shared__ float tile[32 * 32];
  int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    if (left + x < n && top + y < n)
      tile[place(y * 32 + x)] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    if (top + x < n && left + y < n)
      out[(left + y) * n + top + x] = tile[place(x * 32 + y)];
}
