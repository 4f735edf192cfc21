// Inference with 32 boosted trees of depth six: each thread walks every tree for one sample of 32 half-precision features.
!in = memref<8192x256x32xf16>
!features = memref<32x64xi8>
!thresholds = memref<32x64xf16>
!leaves = memref<32x64xf32>
!out = memref<8192x256xf32>
!samples = memref<256x32xf16, #gpu.address_space<workgroup>>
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
    %c7 = arith.constant 7 : index
    %k8 = arith.constant dense<31> : vector<8xi8>
    %c16 = arith.constant 16 : index
    %c15 = arith.constant 15 : index
    %k11 = arith.constant 0.0 : f32
    %c32 = arith.constant 32 : index
    %c6 = arith.constant 6 : index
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
      vector.store %8, %samples[%5, %7] {alignment = 16} : !samples, vector<8xf16>
    } {loop_annotation = #unrolled}
    %9 = arith.shrui %tx, %c3 : index
    %10 = arith.andi %tx, %c7 : index
    %11 = arith.muli %10, %c8 : index
    %12 = vector.load %features[%9, %11] {alignment = 8} : !features, vector<8xi8>
    %13 = arith.andi %12, %k8 : vector<8xi8>
    vector.store %13, %feature[%9, %11] {alignment = 8} : !feature, vector<8xi8>
    %14 = vector.load %thresholds[%9, %11] {alignment = 16} : !thresholds, vector<8xf16>
    vector.store %14, %threshold[%9, %11] {alignment = 16} : !threshold, vector<8xf16>
    scf.for %i15 = %c0 to %c2 step %c1 {
      %17 = arith.muli %i15, %c16 : index
      %18 = arith.shrui %tx, %c4 : index
      %19 = arith.addi %17, %18 : index
      %20 = arith.andi %tx, %c15 : index
      %21 = arith.muli %20, %c4 : index
      %22 = vector.load %leaves[%19, %21] {alignment = 16} : !leaves, vector<4xf32>
      vector.store %22, %leaf[%19, %21] {alignment = 16} : !leaf, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %r25:1 = scf.for %i23 = %c0 to %c32 step %c1 iter_args(%a24 = %k11) -> (f32) {
      %r28:1 = scf.for %i26 = %c0 to %c6 step %c1 iter_args(%a27 = %c1) -> (index) {
        %29 = arith.muli %a27, %c2 : index
        %30 = memref.load %feature[%i23, %a27] : !feature
        %31 = arith.index_castui %30 : i8 to index
        %32 = arith.andi %31, %c31 : index
        %33 = memref.load %samples[%tx, %32] : !samples
        %34 = memref.load %threshold[%i23, %a27] : !threshold
        %35 = arith.cmpf ogt, %33, %34 : f16
        %36 = arith.index_castui %35 : i1 to index
        %37 = arith.addi %29, %36 : index
        scf.yield %37 : index
      } {loop_annotation = #unrolled}
      %38 = arith.andi %r28#0, %c63 : index
      %39 = memref.load %leaf[%i23, %38] : !leaf
      %40 = arith.addf %a24, %39 : f32
      scf.yield %40 : f32
    }
    memref.store %r25#0, %out[%bx, %tx] : !out
    gpu.return
  }
}
