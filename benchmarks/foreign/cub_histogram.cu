#include <cub/block/block_histogram.cuh>

extern "C" __global__ void cub_histogram(const unsigned char *in,
                                         unsigned *out) {
  using Histogram =
      cub::BlockHistogram<unsigned char, 128, 8, 256, cub::BLOCK_HISTO_ATOMIC>;
  __shared__ Histogram::TempStorage storage;
  __shared__ unsigned bins[256];
  unsigned char items[8];
  for (int i = 0; i < 8; ++i)
    items[i] = in[i * 128 + threadIdx.x];
  Histogram(storage).Histogram(items, bins);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 128)
    out[i] = bins[i];
}
