// t / 3 * 3 + u % 3 is not u, nor t, where u is t + 1. Each element starts as its own offset.
// RESULT: 33 34 32 36 37 35
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %col = affine.apply affine_map<(t) -> (t floordiv 3 * 3 + (t + 1) mod 3)>(%t)
    %result = memref.load %tile[%c1, %col] : !tile
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
