// The row is carried round a loop of four iterations, and goes up by 8. Thread t adds tile[0][t], tile[8][t], tile[16][t] and tile[24][t], which hold t.
// RESULT: 0 4 8 12 16 20
!tile = memref<32x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    scf.for %col = %c0 to %c32 step %c1 {
      %v = arith.index_cast %col : index to i32
      memref.store %v, %tile[%t, %col] : !tile
    }
    gpu.barrier
    %r:2 = scf.for %k = %c0 to %c4 step %c1 iter_args(%sum = %zero, %row = %c0) -> (i32, index) {
      %v = memref.load %tile[%row, %t] : !tile
      %more = arith.addi %sum, %v : i32
      %next = arith.addi %row, %c8 : index
      scf.yield %more, %next : i32, index
    }
    memref.store %r#0, %out[%t] : memref<32xi32>
    gpu.return
  }
}
