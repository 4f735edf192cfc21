// A layer norm by cooperative groups: shuffles, then a word for each warp.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__device__ float blockSum(float value) {
  static __shared__ float partial[32];
  __shared__ float total;
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  value = cg::reduce(warp, value, cg::plus<float>());
  if (warp.thread_rank() == 0)
    partial[warp.meta_group_rank()] = value;
  block.sync();
  if (warp.meta_group_rank() == 0) {
    value = warp.thread_rank() < warp.meta_group_size()
                ? partial[warp.thread_rank()]
                : 0;
    value = cg::reduce(warp, value, cg::plus<float>());
    if (warp.thread_rank() == 0)
      total = value;
  }
  block.sync();
  return total;
}

extern "C" __global__ void reduce_groups(const float *in, float *out, int n) {
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    sum += in[blockIdx.x * n + i];
  float mean = blockSum(sum) / n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    squares += powf(in[blockIdx.x * n + i] - mean, 2);
  float scale = rsqrtf(blockSum(squares) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    out[blockIdx.x * n + i] = (in[blockIdx.x * n + i] - mean) * scale;
}
