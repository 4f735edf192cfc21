// A row is expanded to 2x4x4. Thread t reads element (t mod 2, 2, 3) of row 1. Each element starts as its own offset.
// RESULT: 43 59 43 59 43 59
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!row = memref<32xi32, strided<[1], offset: 32>, 3>
!cube = memref<2x4x4xi32, strided<[16, 4, 1], offset: 32>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %row = memref.subview %tile[1, 0] [1, 32] [1, 1] : !tile to !row
    %cube = memref.expand_shape %row [[0, 1, 2]] output_shape [2, 4, 4] : !row into !cube
    %half = arith.remui %t, %c2 : index
    %result = memref.load %cube[%half, %c2, %c3] : !cube
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
