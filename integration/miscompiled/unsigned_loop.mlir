// In odd threads the loop ends at 200, which as a signed i8 is negative. So the column leaves its row. Each element
// starts as its own offset.
// RESULT: 0 400 0 400 0 400
!tile = memref<8x32xi32, #swz.padded<[32:+1]>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %parity = arith.andi %t, %c1 : index
    %even = arith.cmpi eq, %parity, %c0 : index
    %first = arith.constant 0 : i8
    %step = arith.constant 40 : i8
    %near = arith.constant 4 : i8
    %far = arith.constant 200 : i8
    %end = arith.select %even, %near, %far : i8
    %result = scf.for unsigned %i = %first to %end step %step iter_args(%sum = %zero) -> i32 : i8 {
      %col = arith.index_castui %i : i8 to index
      %v = memref.load %tile[%c0, %col] : !tile
      %more = arith.addi %sum, %v : i32
      scf.yield %more : i32
    }
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
