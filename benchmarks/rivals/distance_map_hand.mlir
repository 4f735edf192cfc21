// City-block distance to the nearest marked pixel of a 96x96 tile: a sweep each way along the rows, and then along the columns.
// By hand: groups of eight are XORed by the row, and the row sweeps move 16 bytes at a time.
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
    %c6 = arith.constant 6 : index
    %c2 = arith.constant 2 : index
    %k10 = arith.constant 1 : i16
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
      %11 = arith.andi %7, %c6 : index
      %12 = arith.shli %11, %c2 : index
      %13 = arith.xori %3, %12 : index
      vector.store %10, %tile[%7, %13] {alignment = 16} : !tile, vector<8xi16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %r16:1 = scf.for %i14 = %c0 to %c12 step %c1 iter_args(%a15 = %k2) -> (i16) {
      %17 = arith.muli %i14, %c8 : index
      %18 = arith.andi %tx, %c6 : index
      %19 = arith.shli %18, %c2 : index
      %20 = arith.xori %17, %19 : index
      %21 = vector.load %tile[%tx, %20] {alignment = 16} : !tile, vector<8xi16>
      %r25:2 = scf.for %i22 = %c0 to %c8 step %c1 iter_args(%a23 = %a15, %a24 = %21) -> (i16, vector<8xi16>) {
        %26 = arith.addi %a23, %k10 : i16
        %27 = vector.extract %a24[%i22] : i16 from vector<8xi16>
        %28 = arith.minui %26, %27 : i16
        %29 = vector.insert %28, %a24[%i22] : i16 into vector<8xi16>
        scf.yield %28, %29 : i16, vector<8xi16>
      } {loop_annotation = #unrolled}
      vector.store %r25#1, %tile[%tx, %20] {alignment = 16} : !tile, vector<8xi16>
      scf.yield %r25#0 : i16
    }
    %r32:1 = scf.for %i30 = %c0 to %c12 step %c1 iter_args(%a31 = %k2) -> (i16) {
      %33 = arith.subi %c11, %i30 : index
      %34 = arith.muli %33, %c8 : index
      %35 = arith.andi %tx, %c6 : index
      %36 = arith.shli %35, %c2 : index
      %37 = arith.xori %34, %36 : index
      %38 = vector.load %tile[%tx, %37] {alignment = 16} : !tile, vector<8xi16>
      %r42:2 = scf.for %i39 = %c0 to %c8 step %c1 iter_args(%a40 = %a31, %a41 = %38) -> (i16, vector<8xi16>) {
        %43 = arith.subi %c7, %i39 : index
        %44 = arith.addi %a40, %k10 : i16
        %45 = vector.extract %a41[%43] : i16 from vector<8xi16>
        %46 = arith.minui %44, %45 : i16
        %47 = vector.insert %46, %a41[%43] : i16 into vector<8xi16>
        scf.yield %46, %47 : i16, vector<8xi16>
      } {loop_annotation = #unrolled}
      vector.store %r42#1, %tile[%tx, %37] {alignment = 16} : !tile, vector<8xi16>
      scf.yield %r42#0 : i16
    }
    gpu.barrier
    %r50:1 = scf.for %i48 = %c0 to %c12 step %c1 iter_args(%a49 = %k2) -> (i16) {
      %51 = arith.muli %i48, %c8 : index
      %r54:1 = scf.for %i52 = %c0 to %c8 step %c1 iter_args(%a53 = %a49) -> (i16) {
        %55 = arith.addi %51, %i52 : index
        %56 = arith.andi %i52, %c6 : index
        %57 = arith.shli %56, %c2 : index
        %58 = arith.xori %tx, %57 : index
        %59 = arith.addi %a53, %k10 : i16
        %60 = memref.load %tile[%55, %58] : !tile
        %61 = arith.minui %59, %60 : i16
        memref.store %61, %tile[%55, %58] : !tile
        scf.yield %61 : i16
      } {loop_annotation = #unrolled}
      scf.yield %r54#0 : i16
    }
    %r64:1 = scf.for %i62 = %c0 to %c12 step %c1 iter_args(%a63 = %k2) -> (i16) {
      %65 = arith.subi %c11, %i62 : index
      %66 = arith.muli %65, %c8 : index
      %r69:1 = scf.for %i67 = %c0 to %c8 step %c1 iter_args(%a68 = %a63) -> (i16) {
        %70 = arith.subi %c7, %i67 : index
        %71 = arith.addi %66, %70 : index
        %72 = arith.andi %70, %c6 : index
        %73 = arith.shli %72, %c2 : index
        %74 = arith.xori %tx, %73 : index
        %75 = arith.addi %a68, %k10 : i16
        %76 = memref.load %tile[%71, %74] : !tile
        %77 = arith.minui %75, %76 : i16
        memref.store %77, %tile[%71, %74] : !tile
        scf.yield %77 : i16
      } {loop_annotation = #unrolled}
      scf.yield %r69#0 : i16
    }
    gpu.barrier
    scf.for %i78 = %c0 to %c12 step %c1 {
      %80 = arith.muli %i78, %c8 : index
      %81 = arith.addi %80, %1 : index
      %82 = arith.andi %81, %c6 : index
      %83 = arith.shli %82, %c2 : index
      %84 = arith.xori %3, %83 : index
      %85 = vector.load %tile[%81, %84] {alignment = 16} : !tile, vector<8xi16>
      vector.store %85, %out[%bx, %81, %3] {alignment = 16} : !out, vector<8xi16>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
