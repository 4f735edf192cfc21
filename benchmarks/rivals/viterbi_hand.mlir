// Viterbi decoding of a 64-state convolutional code: eight threads for each frame of 64 steps, then one thread traces back.
// By hand: the upper half of the metrics swaps its groups of four; symbols and decisions have padded frames.
!in = memref<8192x16x128xi8>
!out = memref<8192x16xi64>
!soft = memref<16x144xi8, #gpu.address_space<workgroup>>
!metric = memref<2x16x64xf32, #gpu.address_space<workgroup>>
!choice = memref<16x520xi8, #gpu.address_space<workgroup>>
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
    %c5 = arith.constant 5 : index
    %c2 = arith.constant 2 : index
    %c64 = arith.constant 64 : index
    %c4 = arith.constant 4 : index
    %k12 = arith.constant dense<0.0> : vector<4xf32>
    %k13 = arith.constant 0 : i32
    %k14 = arith.constant 121 : i32
    %k15 = arith.constant 1 : i32
    %k16 = arith.constant 1.0 : f32
    %k17 = arith.constant -1.0 : f32
    %k18 = arith.constant 91 : i32
    %k19 = arith.constant 16 : i32
    %c32 = arith.constant 32 : index
    %k21 = arith.constant 0 : i64
    %c63 = arith.constant 63 : index
    %c31 = arith.constant 31 : index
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
      %11 = arith.shrui %8, %c5 : index
      %12 = arith.shli %11, %c2 : index
      %13 = arith.xori %8, %12 : index
      memref.store %10, %metric[%c0, %1, %13] : !metric
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %i14 = %c0 to %c64 step %c2 {
      scf.for %i16 = %c0 to %c2 step %c1 {
        %18 = arith.addi %i14, %i16 : index
        %19 = arith.muli %18, %c2 : index
        %20 = vector.load %soft[%1, %19] {alignment = 2} : !soft, vector<2xi8>
        %21 = arith.sitofp %20 : vector<2xi8> to vector<2xf32>
        %22 = vector.extract %21[0] : f32 from vector<2xf32>
        %23 = vector.extract %21[1] : f32 from vector<2xf32>
        %24 = arith.muli %2, %c8 : index
        %25 = arith.shrui %24, %c5 : index
        %26 = arith.shli %25, %c2 : index
        %27 = arith.xori %24, %26 : index
        %28 = vector.load %metric[%i16, %1, %27] {alignment = 16} : !metric, vector<4xf32>
        %29 = arith.addi %24, %c4 : index
        %30 = arith.shrui %29, %c5 : index
        %31 = arith.shli %30, %c2 : index
        %32 = arith.xori %29, %31 : index
        %33 = vector.load %metric[%i16, %1, %32] {alignment = 16} : !metric, vector<4xf32>
        %34 = vector.shuffle %28, %33 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xf32>, vector<4xf32>
        %r39:3 = scf.for %i35 = %c0 to %c4 step %c1 iter_args(%a36 = %k12, %a37 = %k12, %a38 = %k13) -> (vector<4xf32>, vector<4xf32>, i32) {
          %40 = arith.muli %2, %c4 : index
          %41 = arith.addi %40, %i35 : index
          %42 = arith.muli %41, %c2 : index
          %43 = arith.index_castui %42 : index to i32
          %44 = arith.andi %43, %k14 : i32
          %45 = math.ctpop %44 : i32
          %46 = arith.andi %45, %k15 : i32
          %47 = arith.cmpi eq, %46, %k13 : i32
          %48 = arith.select %47, %k16, %k17 : f32
          %49 = arith.mulf %48, %22 : f32
          %50 = arith.andi %43, %k18 : i32
          %51 = math.ctpop %50 : i32
          %52 = arith.andi %51, %k15 : i32
          %53 = arith.cmpi eq, %52, %k13 : i32
          %54 = arith.select %53, %k16, %k17 : f32
          %55 = arith.mulf %54, %23 : f32
          %56 = arith.addf %49, %55 : f32
          %57 = arith.muli %i35, %c2 : index
          %58 = vector.extract %34[%57] : f32 from vector<8xf32>
          %59 = arith.addi %57, %c1 : index
          %60 = vector.extract %34[%59] : f32 from vector<8xf32>
          %61 = arith.index_castui %i35 : index to i32
          %62 = arith.subf %60, %56 : f32
          %63 = arith.addf %58, %56 : f32
          %64 = arith.cmpf olt, %62, %63 : f32
          %65 = arith.addf %60, %56 : f32
          %66 = arith.subf %58, %56 : f32
          %67 = arith.cmpf olt, %65, %66 : f32
          %68 = arith.minnumf %63, %62 : f32
          %69 = vector.insert %68, %a36[%i35] : f32 into vector<4xf32>
          %70 = arith.minnumf %66, %65 : f32
          %71 = vector.insert %70, %a37[%i35] : f32 into vector<4xf32>
          %72 = arith.shli %k15, %61 : i32
          %73 = arith.select %64, %72, %k13 : i32
          %74 = arith.ori %a38, %73 : i32
          %75 = arith.shli %k19, %61 : i32
          %76 = arith.select %67, %75, %k13 : i32
          %77 = arith.ori %74, %76 : i32
          scf.yield %69, %71, %77 : vector<4xf32>, vector<4xf32>, i32
        } {loop_annotation = #unrolled}
        %78 = arith.subi %c1, %i16 : index
        %79 = arith.muli %2, %c4 : index
        %80 = arith.shrui %79, %c5 : index
        %81 = arith.shli %80, %c2 : index
        %82 = arith.xori %79, %81 : index
        vector.store %r39#0, %metric[%78, %1, %82] {alignment = 16} : !metric, vector<4xf32>
        %83 = arith.addi %79, %c32 : index
        %84 = arith.shrui %83, %c5 : index
        %85 = arith.shli %84, %c2 : index
        %86 = arith.xori %83, %85 : index
        vector.store %r39#1, %metric[%78, %1, %86] {alignment = 16} : !metric, vector<4xf32>
        %87 = arith.trunci %r39#2 : i32 to i8
        %88 = arith.muli %18, %c8 : index
        %89 = arith.addi %88, %2 : index
        memref.store %87, %choice[%1, %89] : !choice
        gpu.barrier
      } {loop_annotation = #unrolled}
    }
    %90 = arith.cmpi ult, %tx, %c16 : index
    scf.if %90 {
      %r94:2 = scf.for %i91 = %c0 to %c64 step %c1 iter_args(%a92 = %c0, %a93 = %k21) -> (index, i64) {
        %95 = arith.subi %c63, %i91 : index
        %96 = arith.andi %a92, %c31 : index
        %97 = arith.shrui %96, %c2 : index
        %98 = arith.muli %95, %c8 : index
        %99 = arith.addi %98, %97 : index
        %100 = memref.load %choice[%tx, %99] : !choice
        %101 = arith.index_castui %100 : i8 to index
        %102 = arith.shli %96, %c1 : index
        %103 = arith.andi %a92, %c3 : index
        %104 = arith.shrui %a92, %c5 : index
        %105 = arith.shli %104, %c2 : index
        %106 = arith.addi %103, %105 : index
        %107 = arith.shrui %101, %106 : index
        %108 = arith.andi %107, %c1 : index
        %109 = arith.ori %102, %108 : index
        %110 = arith.shli %a93, %k24 : i64
        %111 = arith.index_castui %104 : index to i64
        %112 = arith.ori %110, %111 : i64
        scf.yield %109, %112 : index, i64
      }
      memref.store %r94#1, %out[%bx, %tx] : !out
    }
    gpu.return
  }
}
