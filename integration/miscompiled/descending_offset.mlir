// The offset is 100 - t. Without its constant it would be negative, and could not be divided to count the gaps. Each
// element starts as its own offset.
// RESULT: 100 99 98 97 96 95
!tile = memref<8x24xi32, #swz.padded<[24:+1]>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<24xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 24, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c100 = arith.constant 100 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 24 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %col = arith.subi %c100, %t : index
    %result = memref.load %tile[%c0, %col] : !tile
    memref.store %result, %out[%t] : memref<24xi32>
    gpu.return
  }
}
