// Inference with 32 boosted trees of depth six: each thread walks every tree for one sample of 32 half-precision features.
// By hand: pairs of features are stored sample by sample, so that each lane keeps its bank.
!in = memref<8192x256x32xf16>
!features = memref<32x64xi8>
!thresholds = memref<32x64xf16>
!leaves = memref<32x64xf32>
!out = memref<8192x256xf32>
!samples = memref<16x256x2xf16, #gpu.address_space<workgroup>>
!feature = memref<32x64xi8, #gpu.address_space<workgroup>>
!threshold = memref<32x64xf16, #gpu.address_space<workgroup>>
!leaf = memref<32x64xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @boosted_trees(%in: !in {llvm.noalias}, %features: !features {llvm.noalias}, %thresholds: !thresholds {llvm.noalias}, %leaves: !leaves {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%samples: !samples, %feature: !feature, %threshold: !threshold, %leaf: !leaf) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %k9 = arith.constant dense<31> : vector<8xi8>
    %c16 = arith.constant 16 : index
    %c15 = arith.constant 15 : index
    %k12 = arith.constant 0.0 : f32
    %c32 = arith.constant 32 : index
    %c31 = arith.constant 31 : index
    %c63 = arith.constant 63 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %c0 to %c4 step %c1 {
      %3 = arith.muli %i1, %c64 : index
      %4 = arith.shrui %tx, %c2 : index
      %5 = arith.addi %3, %4 : index
      %6 = arith.andi %tx, %c3 : index
      %7 = arith.muli %6, %c8 : index
      %8 = vector.load %in[%bx, %5, %7] {alignment = 16} : !in, vector<8xf16>
      %9 = vector.shuffle %8, %8 [0, 1] : vector<8xf16>, vector<8xf16>
      %10 = arith.shrui %7, %c1 : index
      %11 = arith.andi %7, %c1 : index
      vector.store %9, %samples[%10, %5, %11] {alignment = 4} : !samples, vector<2xf16>
      %12 = vector.shuffle %8, %8 [2, 3] : vector<8xf16>, vector<8xf16>
      %13 = arith.addi %7, %c2 : index
      %14 = arith.shrui %13, %c1 : index
      %15 = arith.andi %13, %c1 : index
      vector.store %12, %samples[%14, %5, %15] {alignment = 4} : !samples, vector<2xf16>
      %16 = vector.shuffle %8, %8 [4, 5] : vector<8xf16>, vector<8xf16>
      %17 = arith.addi %7, %c4 : index
      %18 = arith.shrui %17, %c1 : index
      %19 = arith.andi %17, %c1 : index
      vector.store %16, %samples[%18, %5, %19] {alignment = 4} : !samples, vector<2xf16>
      %20 = vector.shuffle %8, %8 [6, 7] : vector<8xf16>, vector<8xf16>
      %21 = arith.addi %7, %c6 : index
      %22 = arith.shrui %21, %c1 : index
      %23 = arith.andi %21, %c1 : index
      vector.store %20, %samples[%22, %5, %23] {alignment = 4} : !samples, vector<2xf16>
    } {loop_annotation = #unrolled}
    %24 = arith.shrui %tx, %c3 : index
    %25 = arith.andi %tx, %c7 : index
    %26 = arith.muli %25, %c8 : index
    %27 = vector.load %features[%24, %26] {alignment = 8} : !features, vector<8xi8>
    %28 = arith.andi %27, %k9 : vector<8xi8>
    vector.store %28, %feature[%24, %26] {alignment = 8} : !feature, vector<8xi8>
    %29 = vector.load %thresholds[%24, %26] {alignment = 16} : !thresholds, vector<8xf16>
    vector.store %29, %threshold[%24, %26] {alignment = 16} : !threshold, vector<8xf16>
    scf.for %i30 = %c0 to %c2 step %c1 {
      %32 = arith.muli %i30, %c16 : index
      %33 = arith.shrui %tx, %c4 : index
      %34 = arith.addi %32, %33 : index
      %35 = arith.andi %tx, %c15 : index
      %36 = arith.muli %35, %c4 : index
      %37 = vector.load %leaves[%34, %36] {alignment = 16} : !leaves, vector<4xf32>
      vector.store %37, %leaf[%34, %36] {alignment = 16} : !leaf, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %r40:1 = scf.for %i38 = %c0 to %c32 step %c1 iter_args(%a39 = %k12) -> (f32) {
      %r43:1 = scf.for %i41 = %c0 to %c6 step %c1 iter_args(%a42 = %c1) -> (index) {
        %44 = arith.muli %a42, %c2 : index
        %45 = memref.load %feature[%i38, %a42] : !feature
        %46 = arith.index_castui %45 : i8 to index
        %47 = arith.andi %46, %c31 : index
        %48 = arith.shrui %47, %c1 : index
        %49 = arith.andi %47, %c1 : index
        %50 = memref.load %samples[%48, %tx, %49] : !samples
        %51 = memref.load %threshold[%i38, %a42] : !threshold
        %52 = arith.cmpf ogt, %50, %51 : f16
        %53 = arith.index_castui %52 : i1 to index
        %54 = arith.addi %44, %53 : index
        scf.yield %54 : index
      } {loop_annotation = #unrolled}
      %55 = arith.andi %r43#0, %c63 : index
      %56 = memref.load %leaf[%i38, %55] : !leaf
      %57 = arith.addf %a39, %56 : f32
      scf.yield %57 : f32
    }
    memref.store %r40#0, %out[%bx, %tx] : !out
    gpu.return
  }
}
