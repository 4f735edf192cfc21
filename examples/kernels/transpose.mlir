// Transposes one 32x32 matrix through shared memory. The tutorial starts here.
!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @transpose(%in: memref<32x32xf32>, %out: memref<32x32xf32>)
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 32, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %v = memref.load %in[%y, %x] : memref<32x32xf32>
    memref.store %v, %tile[%y, %x] : !tile
    gpu.barrier
    %w = memref.load %tile[%x, %y] : !tile
    memref.store %w, %out[%y, %x] : memref<32x32xf32>
    gpu.return
  }
}
