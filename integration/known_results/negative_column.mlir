// Column -1 is the last of the row before, with no encoding too. Each element starts as its own offset.
// RESULT: 23 47 71 95 23 47
!tile = memref<8x24xi32, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<24xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 24, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %before = arith.constant -1 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 24 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %row = affine.apply affine_map<(t) -> (t mod 4 + 1)>(%t)
    %result = memref.load %tile[%row, %before] : !tile
    memref.store %result, %out[%t] : memref<24xi32>
    gpu.return
  }
}
