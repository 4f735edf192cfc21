// A tree of structs, whose stores depend on the data.
struct Best {
  float value;
  int index;
};

extern "C" __global__ void reduce_argmax(const float *in, int *out, int n) {
  __shared__ Best best[256];
  Best mine = {-INFINITY, -1};
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    if (in[i] > mine.value)
      mine = {in[i], i};
  best[threadIdx.x] = mine;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (threadIdx.x % (2 * s) == 0 &&
        best[threadIdx.x + s].value > best[threadIdx.x].value)
      best[threadIdx.x] = best[threadIdx.x + s];
    __syncthreads();
  }
  if (threadIdx.x == 0)
    *out = best[0].index;
}
