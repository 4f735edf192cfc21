// A permutation of three dimensions that is not its own inverse. Each element starts as its own offset.
// RESULT: 104 105 106 107 108 109
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!cube = memref<8x4x8xi32, strided<[32, 8, 1]>, 3>
!rotated = memref<4x8x8xi32, strided<[8, 1, 32]>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %cube = memref.reinterpret_cast %tile to offset: [0], sizes: [8, 4, 8], strides: [32, 8, 1] : !tile to !cube
    %rotated = memref.transpose %cube (i, j, k) -> (j, k, i) : !cube to !rotated
    %k = arith.remui %t, %c8 : index
    %result = memref.load %rotated[%c1, %k, %c3] : !rotated
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
