// Each thread adds a sliding window of its row to the row's first eight numbers, which stay in shared
// memory. It reads back what it has just stored.
!io = memref<8192x256x16xf32>
!rows = memref<256x16xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @accumulate(%in: !io {llvm.noalias}, %out: !io {llvm.noalias}) workgroup(%rows: !rows) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %t = gpu.thread_id x
    %b = gpu.block_id x
    affine.for %i = 0 to 16 {
      %v = affine.load %in[symbol(%b), symbol(%t) floordiv 16 + 16 * %i, symbol(%t) mod 16] : !io
      affine.store %v, %rows[symbol(%t) floordiv 16 + 16 * %i, symbol(%t) mod 16] : !rows
    }
    gpu.barrier
    affine.for %round = 0 to 8 {
      affine.for %k = 0 to 4 {
        affine.for %j = 0 to 8 {
          %x = affine.load %rows[symbol(%t), 8 + %k + %j floordiv 2] : !rows
          %own = affine.load %rows[symbol(%t), %j] : !rows
          %sum = arith.addf %x, %own : f32
          affine.store %sum, %rows[symbol(%t), %j] : !rows
        }
      }
      gpu.barrier
    }
    affine.for %i = 0 to 16 {
      %v = affine.load %rows[symbol(%t) floordiv 16 + 16 * %i, symbol(%t) mod 16] : !rows
      affine.store %v, %out[symbol(%b), symbol(%t) floordiv 16 + 16 * %i, symbol(%t) mod 16] : !io
    }
    gpu.return
  }
}
