// The stage of a ring, carried by a loop over K in steps of 32, is not a multiple of 32.
// RESULT: 300 303 306 309
!out = memref<32xi32>
!ring = memref<3x32xi32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 4, order = [1, 0]}>, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @k(%out: !out {llvm.noalias})
      workgroup(%ring: !ring) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %c100 = arith.constant 100 : index
    %k4 = arith.constant 0 : i32
    %c96 = arith.constant 96 : index
    %c32 = arith.constant 32 : index
    %c2 = arith.constant 2 : index
    %tx = gpu.thread_id x
    scf.for %p_1 = %c0 to %c3 step %c1 {
      %3 = arith.muli %p_1, %c100 : index
      %4 = arith.addi %3, %tx : index
      %5 = arith.index_cast %4 : index to i32
      memref.store %5, %ring[%p_1, %tx] : !ring
    }
    gpu.barrier
    %r9:2 = scf.for %k_6 = %c0 to %c96 step %c32 iter_args(%a7 = %c0, %a8 = %k4) -> (index, i32) {
      %10 = arith.cmpi eq, %a7, %c2 : index
      %11 = arith.addi %a7, %c1 : index
      %12 = arith.select %10, %c0, %11 : index
      %13 = memref.load %ring[%a7, %tx] : !ring
      %14 = arith.addi %a8, %13 : i32
      scf.yield %12, %14 : index, i32
    }
    memref.store %r9#1, %out[%tx] : !out
    gpu.return
  }
}
