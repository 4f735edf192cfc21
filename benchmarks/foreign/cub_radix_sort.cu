#include <cub/block/block_radix_sort.cuh>

extern "C" __global__ void cub_radix_sort(unsigned *keys) {
  using Sort = cub::BlockRadixSort<unsigned, 128, 4>;
  __shared__ Sort::TempStorage storage;
  unsigned items[4];
  for (int i = 0; i < 4; ++i)
    items[i] = keys[threadIdx.x * 4 + i];
  Sort(storage).Sort(items);
  for (int i = 0; i < 4; ++i)
    keys[threadIdx.x * 4 + i] = items[i];
}
