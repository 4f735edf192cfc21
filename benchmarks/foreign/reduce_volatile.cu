// A grid-stride sum whose last warp works through a volatile pointer.
__device__ void warpReduce(volatile float *s, unsigned tid) {
  for (int offset = 32; offset > 0; offset /= 2) {
    float other = s[tid + offset];
    __syncwarp();
    s[tid] += other;
    __syncwarp();
  }
}

extern "C" __global__ void reduce_volatile(const float *in, float *out,
                                           size_t n) {
  extern __shared__ float sdata[];
  unsigned tid = threadIdx.x;
  sdata[tid] = 0;
  for (size_t i = blockIdx.x * blockDim.x + tid; i < n;
       i += blockDim.x * gridDim.x)
    sdata[tid] += in[i];
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 32; s >>= 1) {
    if (tid < s)
      sdata[tid] += sdata[tid + s];
    __syncthreads();
  }
  if (tid < 32)
    warpReduce(sdata, tid);
  if (tid == 0)
    out[blockIdx.x] = sdata[0];
}
