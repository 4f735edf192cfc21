// Viterbi decoding of a 64-state convolutional code: eight threads for each frame of 64 steps, then one thread traces back.
!in = memref<8192x16x128xi8>
!out = memref<8192x16xi64>
!soft = memref<16x128xi8, #gpu.address_space<workgroup>>
!metric = memref<2x16x64xf32, #gpu.address_space<workgroup>>
!choice = memref<16x64x8xi8, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @viterbi(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%soft: !soft, %metric: !metric, %choice: !choice) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %c16 = arith.constant 16 : index
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    %k6 = arith.constant 0.0 : f32
    %k7 = arith.constant 4096.0 : f32
    %c64 = arith.constant 64 : index
    %c2 = arith.constant 2 : index
    %k10 = arith.constant dense<0.0> : vector<4xf32>
    %k11 = arith.constant 0 : i32
    %c4 = arith.constant 4 : index
    %k13 = arith.constant 121 : i32
    %k14 = arith.constant 1 : i32
    %k15 = arith.constant 1.0 : f32
    %k16 = arith.constant -1.0 : f32
    %k17 = arith.constant 91 : i32
    %k18 = arith.constant 16 : i32
    %c32 = arith.constant 32 : index
    %k20 = arith.constant 0 : i64
    %c63 = arith.constant 63 : index
    %c31 = arith.constant 31 : index
    %c5 = arith.constant 5 : index
    %k24 = arith.constant 1 : i64
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = arith.shrui %tx, %c3 : index
    %2 = arith.andi %tx, %c7 : index
    %3 = arith.muli %2, %c16 : index
    %4 = vector.load %in[%bx, %1, %3] {alignment = 16} : !in, vector<16xi8>
    vector.store %4, %soft[%1, %3] {alignment = 16} : !soft, vector<16xi8>
    scf.for %i5 = %c0 to %c8 step %c1 {
      %7 = arith.muli %2, %c8 : index
      %8 = arith.addi %7, %i5 : index
      %9 = arith.cmpi eq, %8, %c0 : index
      %10 = arith.select %9, %k6, %k7 : f32
      memref.store %10, %metric[%c0, %1, %8] : !metric
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %i11 = %c0 to %c64 step %c2 {
      scf.for %i13 = %c0 to %c2 step %c1 {
        %15 = arith.addi %i11, %i13 : index
        %16 = arith.muli %15, %c2 : index
        %17 = vector.load %soft[%1, %16] {alignment = 2} : !soft, vector<2xi8>
        %18 = arith.sitofp %17 : vector<2xi8> to vector<2xf32>
        %19 = vector.extract %18[0] : f32 from vector<2xf32>
        %20 = vector.extract %18[1] : f32 from vector<2xf32>
        %21 = arith.muli %2, %c8 : index
        %r26:3 = scf.for %i22 = %c0 to %c4 step %c1 iter_args(%a23 = %k10, %a24 = %k10, %a25 = %k11) -> (vector<4xf32>, vector<4xf32>, i32) {
          %27 = arith.muli %2, %c4 : index
          %28 = arith.addi %27, %i22 : index
          %29 = arith.muli %28, %c2 : index
          %30 = arith.index_castui %29 : index to i32
          %31 = arith.andi %30, %k13 : i32
          %32 = math.ctpop %31 : i32
          %33 = arith.andi %32, %k14 : i32
          %34 = arith.cmpi eq, %33, %k11 : i32
          %35 = arith.select %34, %k15, %k16 : f32
          %36 = arith.mulf %35, %19 : f32
          %37 = arith.andi %30, %k17 : i32
          %38 = math.ctpop %37 : i32
          %39 = arith.andi %38, %k14 : i32
          %40 = arith.cmpi eq, %39, %k11 : i32
          %41 = arith.select %40, %k15, %k16 : f32
          %42 = arith.mulf %41, %20 : f32
          %43 = arith.addf %36, %42 : f32
          %44 = arith.muli %i22, %c2 : index
          %45 = arith.addi %21, %44 : index
          %46 = memref.load %metric[%i13, %1, %45] : !metric
          %47 = arith.addi %44, %c1 : index
          %48 = arith.addi %21, %47 : index
          %49 = memref.load %metric[%i13, %1, %48] : !metric
          %50 = arith.index_castui %i22 : index to i32
          %51 = arith.subf %49, %43 : f32
          %52 = arith.addf %46, %43 : f32
          %53 = arith.cmpf olt, %51, %52 : f32
          %54 = arith.addf %49, %43 : f32
          %55 = arith.subf %46, %43 : f32
          %56 = arith.cmpf olt, %54, %55 : f32
          %57 = arith.minnumf %52, %51 : f32
          %58 = vector.insert %57, %a23[%i22] : f32 into vector<4xf32>
          %59 = arith.minnumf %55, %54 : f32
          %60 = vector.insert %59, %a24[%i22] : f32 into vector<4xf32>
          %61 = arith.shli %k14, %50 : i32
          %62 = arith.select %53, %61, %k11 : i32
          %63 = arith.ori %a25, %62 : i32
          %64 = arith.shli %k18, %50 : i32
          %65 = arith.select %56, %64, %k11 : i32
          %66 = arith.ori %63, %65 : i32
          scf.yield %58, %60, %66 : vector<4xf32>, vector<4xf32>, i32
        } {loop_annotation = #unrolled}
        scf.for %i67 = %c0 to %c4 step %c1 {
          %69 = vector.extract %r26#0[%i67] : f32 from vector<4xf32>
          %70 = arith.subi %c1, %i13 : index
          %71 = arith.muli %2, %c4 : index
          %72 = arith.addi %71, %i67 : index
          memref.store %69, %metric[%70, %1, %72] : !metric
        } {loop_annotation = #unrolled}
        scf.for %i73 = %c0 to %c4 step %c1 {
          %75 = vector.extract %r26#1[%i73] : f32 from vector<4xf32>
          %76 = arith.subi %c1, %i13 : index
          %77 = arith.muli %2, %c4 : index
          %78 = arith.addi %77, %c32 : index
          %79 = arith.addi %78, %i73 : index
          memref.store %75, %metric[%76, %1, %79] : !metric
        } {loop_annotation = #unrolled}
        %80 = arith.trunci %r26#2 : i32 to i8
        memref.store %80, %choice[%1, %15, %2] : !choice
        gpu.barrier
      } {loop_annotation = #unrolled}
    }
    %81 = arith.cmpi ult, %tx, %c16 : index
    scf.if %81 {
      %r85:2 = scf.for %i82 = %c0 to %c64 step %c1 iter_args(%a83 = %c0, %a84 = %k20) -> (index, i64) {
        %86 = arith.subi %c63, %i82 : index
        %87 = arith.andi %a83, %c31 : index
        %88 = arith.shrui %87, %c2 : index
        %89 = memref.load %choice[%tx, %86, %88] : !choice
        %90 = arith.index_castui %89 : i8 to index
        %91 = arith.shli %87, %c1 : index
        %92 = arith.andi %a83, %c3 : index
        %93 = arith.shrui %a83, %c5 : index
        %94 = arith.shli %93, %c2 : index
        %95 = arith.addi %92, %94 : index
        %96 = arith.shrui %90, %95 : index
        %97 = arith.andi %96, %c1 : index
        %98 = arith.ori %91, %97 : index
        %99 = arith.shli %a84, %k24 : i64
        %100 = arith.index_castui %93 : index to i64
        %101 = arith.ori %99, %100 : i64
        scf.yield %98, %101 : index, i64
      }
      memref.store %r85#1, %out[%bx, %tx] : !out
    }
    gpu.return
  }
}
