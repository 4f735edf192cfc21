#include <cub/block/block_discontinuity.cuh>

extern "C" __global__ void cub_discontinuity(const long long *in, int *out) {
  using Flags = cub::BlockDiscontinuity<long long, 32, 4>;
  __shared__ Flags::TempStorage storage;
  int t = threadIdx.y * 32 + threadIdx.x;
  long long items[4];
  int heads[4], tails[4];
  for (int i = 0; i < 4; ++i)
    items[i] = in[t * 4 + i];
  Flags(storage).FlagHeadsAndTails(
      heads, tails, items, [](long long a, long long b) { return a != b; });
  for (int i = 0; i < 4; ++i)
    out[t * 4 + i] = heads[i] + 2 * tails[i];
}
