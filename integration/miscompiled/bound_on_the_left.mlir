// The condition is limit < column, which does not keep the column inside its row. Each element starts as its own
// offset.
// RESULT: 30 0 32 33 34 35
!tile = memref<8x32xi32, #swz.padded<[32:+1]>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c30 = arith.constant 30 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %col = arith.addi %t, %c30 : index
    %limit = affine.apply affine_map<(t) -> (t mod 2 * 3 + 28)>(%t)
    %past = arith.cmpi ult, %limit, %col : index
    %result = scf.if %past -> i32 {
      %v = memref.load %tile[%c0, %col] : !tile
      scf.yield %v : i32
    } else {
      scf.yield %zero : i32
    }
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
