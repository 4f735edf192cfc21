// City-block distance to the nearest marked pixel of a 96x96 tile: a sweep each way along the rows, and then along the columns.
!in = memref<8192x96x96xi8>
!out = memref<8192x96x96xi16>
!tile = memref<96x96xi16, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @distance_map(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 96, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c12 = arith.constant 12 : index
    %c8 = arith.constant 8 : index
    %k2 = arith.constant 999 : i16
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %k5 = arith.constant dense<2> : vector<8xi8>
    %k6 = arith.constant dense<0> : vector<8xi16>
    %k7 = arith.constant dense<999> : vector<8xi16>
    %k8 = arith.constant 1 : i16
    %c11 = arith.constant 11 : index
    %c7 = arith.constant 7 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = arith.divui %tx, %c12 : index
    %2 = arith.remui %tx, %c12 : index
    %3 = arith.muli %2, %c8 : index
    scf.for %i4 = %c0 to %c12 step %c1 {
      %6 = arith.muli %i4, %c8 : index
      %7 = arith.addi %6, %1 : index
      %8 = vector.load %in[%bx, %7, %3] {alignment = 8} : !in, vector<8xi8>
      %9 = arith.cmpi ult, %8, %k5 : vector<8xi8>
      %10 = arith.select %9, %k6, %k7 : vector<8xi1>, vector<8xi16>
      vector.store %10, %tile[%7, %3] {alignment = 16} : !tile, vector<8xi16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %r13:1 = scf.for %i11 = %c0 to %c12 step %c1 iter_args(%a12 = %k2) -> (i16) {
      %14 = arith.muli %i11, %c8 : index
      %r17:1 = scf.for %i15 = %c0 to %c8 step %c1 iter_args(%a16 = %a12) -> (i16) {
        %18 = arith.addi %a16, %k8 : i16
        %19 = arith.addi %14, %i15 : index
        %20 = memref.load %tile[%tx, %19] : !tile
        %21 = arith.minui %18, %20 : i16
        memref.store %21, %tile[%tx, %19] : !tile
        scf.yield %21 : i16
      } {loop_annotation = #unrolled}
      scf.yield %r17#0 : i16
    }
    %r24:1 = scf.for %i22 = %c0 to %c12 step %c1 iter_args(%a23 = %k2) -> (i16) {
      %25 = arith.subi %c11, %i22 : index
      %26 = arith.muli %25, %c8 : index
      %r29:1 = scf.for %i27 = %c0 to %c8 step %c1 iter_args(%a28 = %a23) -> (i16) {
        %30 = arith.subi %c7, %i27 : index
        %31 = arith.addi %a28, %k8 : i16
        %32 = arith.addi %26, %30 : index
        %33 = memref.load %tile[%tx, %32] : !tile
        %34 = arith.minui %31, %33 : i16
        memref.store %34, %tile[%tx, %32] : !tile
        scf.yield %34 : i16
      } {loop_annotation = #unrolled}
      scf.yield %r29#0 : i16
    }
    gpu.barrier
    %r37:1 = scf.for %i35 = %c0 to %c12 step %c1 iter_args(%a36 = %k2) -> (i16) {
      %38 = arith.muli %i35, %c8 : index
      %r41:1 = scf.for %i39 = %c0 to %c8 step %c1 iter_args(%a40 = %a36) -> (i16) {
        %42 = arith.addi %38, %i39 : index
        %43 = arith.addi %a40, %k8 : i16
        %44 = memref.load %tile[%42, %tx] : !tile
        %45 = arith.minui %43, %44 : i16
        memref.store %45, %tile[%42, %tx] : !tile
        scf.yield %45 : i16
      } {loop_annotation = #unrolled}
      scf.yield %r41#0 : i16
    }
    %r48:1 = scf.for %i46 = %c0 to %c12 step %c1 iter_args(%a47 = %k2) -> (i16) {
      %49 = arith.subi %c11, %i46 : index
      %50 = arith.muli %49, %c8 : index
      %r53:1 = scf.for %i51 = %c0 to %c8 step %c1 iter_args(%a52 = %a47) -> (i16) {
        %54 = arith.subi %c7, %i51 : index
        %55 = arith.addi %50, %54 : index
        %56 = arith.addi %a52, %k8 : i16
        %57 = memref.load %tile[%55, %tx] : !tile
        %58 = arith.minui %56, %57 : i16
        memref.store %58, %tile[%55, %tx] : !tile
        scf.yield %58 : i16
      } {loop_annotation = #unrolled}
      scf.yield %r53#0 : i16
    }
    gpu.barrier
    scf.for %i59 = %c0 to %c12 step %c1 {
      %61 = arith.muli %i59, %c8 : index
      %62 = arith.addi %61, %1 : index
      %63 = vector.load %tile[%62, %3] {alignment = 16} : !tile, vector<8xi16>
      vector.store %63, %out[%bx, %62, %3] {alignment = 16} : !out, vector<8xi16>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
