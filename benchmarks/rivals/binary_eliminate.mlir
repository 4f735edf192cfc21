// Gauss-Jordan elimination of a binary matrix of 64 rows and 512 columns, as in information-set decoding: a thread for each row.
!in = memref<8192x512xi64>
!out = memref<8192x512xi64>
!rows = memref<64x8xi64, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @binary_eliminate(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%rows: !rows) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c17 = arith.constant 17 : index
    %k5 = arith.constant -7046029254386353131 : i64
    %k6 = arith.constant 31 : i64
    %k7 = arith.constant -4658895280553007687 : i64
    %k8 = arith.constant 29 : i64
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %k11 = arith.constant dense<0> : vector<8xi64>
    %k12 = arith.constant 0 : i64
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %c0 to %c8 step %c1 {
      %3 = arith.muli %i1, %c64 : index
      %4 = arith.addi %3, %tx : index
      %5 = memref.load %in[%bx, %4] : !in
      %6 = arith.muli %4, %c17 : index
      %7 = arith.index_castui %6 : index to i64
      %8 = arith.addi %5, %7 : i64
      %9 = arith.muli %8, %k5 : i64
      %10 = arith.shrui %9, %k6 : i64
      %11 = arith.xori %9, %10 : i64
      %12 = arith.muli %11, %k7 : i64
      %13 = arith.shrui %12, %k8 : i64
      %14 = arith.xori %12, %13 : i64
      %15 = arith.shrui %4, %c3 : index
      %16 = arith.andi %4, %c7 : index
      memref.store %14, %rows[%15, %16] : !rows
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %i17 = %c0 to %c64 step %c1 {
      %r23:3 = scf.for %i19 = %c0 to %c8 step %c1 iter_args(%a20 = %k11, %a21 = %c0, %a22 = %k12) -> (vector<8xi64>, index, i64) {
        %24 = arith.subi %c7, %i19 : index
        %25 = memref.load %rows[%i17, %24] : !rows
        %26 = arith.cmpi ne, %25, %k12 : i64
        %27 = vector.insert %25, %a20[%24] : i64 into vector<8xi64>
        %28 = arith.select %26, %24, %a21 : index
        %29 = arith.select %26, %25, %a22 : i64
        scf.yield %27, %28, %29 : vector<8xi64>, index, i64
      } {loop_annotation = #unrolled}
      %30 = memref.load %rows[%tx, %r23#1] : !rows
      %31 = arith.subi %k12, %r23#2 : i64
      %32 = arith.andi %r23#2, %31 : i64
      %33 = arith.andi %30, %32 : i64
      %34 = arith.cmpi ne, %33, %k12 : i64
      %35 = arith.cmpi ne, %tx, %i17 : index
      %36 = arith.andi %34, %35 : i1
      scf.if %36 {
        scf.for %i37 = %c0 to %c8 step %c1 {
          %39 = memref.load %rows[%tx, %i37] : !rows
          %40 = vector.extract %r23#0[%i37] : i64 from vector<8xi64>
          %41 = arith.xori %39, %40 : i64
          memref.store %41, %rows[%tx, %i37] : !rows
        } {loop_annotation = #unrolled}
      }
      gpu.barrier
    }
    scf.for %i42 = %c0 to %c8 step %c1 {
      %44 = arith.muli %i42, %c64 : index
      %45 = arith.addi %44, %tx : index
      %46 = arith.shrui %45, %c3 : index
      %47 = arith.andi %45, %c7 : index
      %48 = memref.load %rows[%46, %47] : !rows
      memref.store %48, %out[%bx, %45] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
