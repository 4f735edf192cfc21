#include <cub/warp/warp_exchange.cuh>

extern "C" __global__ void cub_warp_exchange(int *data) {
  using Exchange = cub::WarpExchange<int, 4, 16>;
  __shared__ Exchange::TempStorage storage[8];
  int items[4];
  for (int i = 0; i < 4; ++i)
    items[i] = data[threadIdx.x * 4 + i];
  Exchange(storage[threadIdx.x / 16]).BlockedToStriped(items, items);
  for (int i = 0; i < 4; ++i)
    data[threadIdx.x * 4 + i] = items[i];
}
