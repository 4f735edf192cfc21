// Bulk copies in and out, with an mbarrier.
#include <cuda/barrier>
#include <cuda/ptx>

extern "C" __global__ void bulk_copy(const float *in, float *out, int n) {
  __shared__ alignas(128) float tile[1024];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) {
    init(&barrier, blockDim.x);
    cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  }
  __syncthreads();
  for (int base = 0; base < n; base += 1024) {
    if (threadIdx.x == 0)
      cuda::memcpy_async(tile, in + base,
                         cuda::aligned_size_t<16>(sizeof(tile)), barrier);
    barrier.arrive_and_wait();
    for (int i = 1; i < 8; ++i)
      tile[threadIdx.x * 8 + i] += tile[threadIdx.x * 8 + i - 1];
    cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
    __syncthreads();
    if (threadIdx.x == 0) {
      cuda::ptx::cp_async_bulk(cuda::ptx::space_global, cuda::ptx::space_shared,
                               out + base, tile, sizeof(tile));
      cuda::ptx::cp_async_bulk_commit_group();
      cuda::ptx::cp_async_bulk_wait_group_read(cuda::ptx::n32_t<0>());
    }
    __syncthreads();
  }
}
