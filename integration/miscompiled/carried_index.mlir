// A value that an scf.for carries is not the loop's induction variable: it has neither its range nor its step. Here it is a row that goes 0, 3, 6, 9.
// RESULT: 18 22 26 30
!tile = memref<32x32xi32, #swz.shared<{vec = 1, perPhase = 4, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @m {
  gpu.func @k(%out: memref<32xi32>) workgroup(%s: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c32 = arith.constant 32 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    scf.for %r = %c0 to %c32 step %c1 {
      %n = arith.addi %r, %t : index
      %v = arith.index_cast %n : index to i32
      memref.store %v, %s[%r, %t] : !tile
    }
    gpu.barrier
    %end:2 = scf.for %i = %c0 to %c4 step %c1 iter_args(%row = %c0, %sum = %zero) -> (index, i32) {
      %v = memref.load %s[%row, %t] : !tile
      %new = arith.addi %sum, %v : i32
      %next = arith.addi %row, %c3 : index
      scf.yield %next, %new : index, i32
    }
    memref.store %end#1, %out[%t] : memref<32xi32>
    gpu.return
  }
}
