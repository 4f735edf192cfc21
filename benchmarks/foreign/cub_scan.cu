#include <cub/block/block_scan.cuh>

extern "C" __global__ void cub_scan(const int *in, int *out) {
  using Scan = cub::BlockScan<int, 128>;
  __shared__ Scan::TempStorage storage;
  int items[4];
  for (int i = 0; i < 4; ++i)
    items[i] = in[threadIdx.x * 4 + i] & 255;
  Scan(storage).ExclusiveSum(items, items);
  for (int i = 0; i < 4; ++i)
    out[threadIdx.x * 4 + i] = items[i];
}
