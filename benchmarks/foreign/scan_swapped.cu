// A scan of doubles between two buffers, in a block with a partial warp.
extern "C" __global__ void scan_swapped(double *out, const double *in, int n) {
  __shared__ double first[256], second[256];
  __shared__ double carry;
  int t = threadIdx.x;
  if (t == 0)
    carry = 0;
  for (int base = 0; base < n; base += blockDim.x) {
    double *from = first, *to = second;
    from[t] = base + t < n ? in[base + t] : 0;
    __syncthreads();
    for (int step = 1; step < blockDim.x; step <<= 1) {
      if (t >= step)
        to[t] = from[t] + from[t - step];
      else
        to[t] = from[t];
      __syncthreads();
      double *swap = from;
      from = to;
      to = swap;
    }
    if (base + t < n)
      out[base + t] = from[t] + carry;
    __syncthreads();
    if (t == blockDim.x - 1)
      carry += from[t];
    __syncthreads();
  }
}
