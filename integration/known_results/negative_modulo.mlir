// The first iteration reads column -1 mod 4, which is 3, and must see the zero that was stored there. Each element
// starts as its own offset.
// RESULT: 3 99 195 291 387 483
!tile = memref<32x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 32 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    memref.store %zero, %tile[%t, %c3] : !tile
    %result = scf.for %i = %c0 to %c4 step %c1 iter_args(%sum = %zero) -> i32 {
      %col = affine.apply affine_map<(i) -> ((i - 1) mod 4)>(%i)
      %v = memref.load %tile[%t, %col] : !tile
      %more = arith.addi %sum, %v : i32
      scf.yield %more : i32
    }
    memref.store %zero, %tile[%t, %c2] : !tile
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
