// Threads that start at 0 or 1 have one more iteration than the others, which takes them to the next row. Each element
// starts as its own offset.
// RESULT: 144 153 128 136 144 153
!tile = memref<8x32xi32, #swz.padded<[32:+1]>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c34 = arith.constant 34 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %start = arith.remui %t, %c4 : index
    %result = scf.for %i = %start to %c34 step %c4 iter_args(%sum = %zero) -> i32 {
      %v = memref.load %tile[%c0, %i] : !tile
      %more = arith.addi %sum, %v : i32
      scf.yield %more : i32
    }
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
