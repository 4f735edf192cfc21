#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>

extern "C" __global__ void cub_load_store(const short *in, int *out) {
  using Load = cub::BlockLoad<short, 128, 6, cub::BLOCK_LOAD_TRANSPOSE>;
  using Store = cub::BlockStore<int, 128, 6, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ Load::TempStorage load;
  __shared__ Store::TempStorage store;
  short narrow[6];
  int wide[6];
  Load(load).Load(in + blockIdx.x * 768, narrow);
  for (int i = 0; i < 6; ++i)
    wide[i] = narrow[i] * narrow[5 - i];
  Store(store).Store(out + blockIdx.x * 768, wide);
}
