#include <cub/block/block_reduce.cuh>

extern "C" __global__ void cub_reduce(const float *in, float *out, int n) {
  using Shuffled = cub::BlockReduce<float, 256>;
  using Raking = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Shuffled::TempStorage first;
  __shared__ Raking::TempStorage second;
  float value = in[threadIdx.x];
  float sum = Shuffled(first).Sum(value, n);
  float squares = Raking(second).Sum(value * value);
  if (threadIdx.x == 0)
    *out = squares - sum * sum;
}
