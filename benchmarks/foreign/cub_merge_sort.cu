#include <cub/block/block_merge_sort.cuh>

extern "C" __global__ void cub_merge_sort(float *keys) {
  using Sort = cub::BlockMergeSort<float, 128, 4>;
  __shared__ Sort::TempStorage storage;
  float items[4];
  for (int i = 0; i < 4; ++i)
    items[i] = keys[threadIdx.x * 4 + i];
  Sort(storage).Sort(items, [](float a, float b) { return a < b; });
  for (int i = 0; i < 4; ++i)
    keys[threadIdx.x * 4 + i] = items[i];
}
