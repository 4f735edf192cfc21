// Loads, scans and stores tiles of doubles, the last of them partial.
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

extern "C" __global__ void cub_scan_tiles(const double *in, double *out,
                                          int n) {
  using Load = cub::BlockLoad<double, 256, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<double, 256, cub::BLOCK_SCAN_WARP_SCANS>;
  using Store =
      cub::BlockStore<double, 256, 4, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  double carry = 0;
  for (int base = 0; base < n; base += 1024) {
    double items[4], total;
    Load(storage.load).Load(in + base, items, n - base, 0.0);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items, total);
    __syncthreads();
    for (double &item : items)
      item += carry;
    carry += total;
    Store(storage.store).Store(out + base, items, n - base);
    __syncthreads();
  }
}
