// An atomic adds 1 to the element in each iteration, so its load must stay in the loop. Each element starts as its own
// offset.
// RESULT: 850 870 890 910 930 950
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c20 = arith.constant 20 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %one = arith.constant 1 : i32
    %result = scf.for %i = %c0 to %c20 step %c1 iter_args(%sum = %zero) -> i32 {
      %old = memref.atomic_rmw addi %one, %tile[%c1, %t] : (i32, !tile) -> i32
      %v = memref.load %tile[%c1, %t] : !tile
      %more = arith.addi %sum, %v : i32
      scf.yield %more : i32
    }
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
