// Decimation of 16-bit samples by 12 with a filter of 192 taps; a thread makes two neighbouring outputs.
// By hand: neighbouring 16-byte pieces are swapped in every other 128 bytes, and 16-byte reads.
!in = memref<75497664xi16>
!taps = memref<192xf32>
!out = memref<24576x256xf32>
!samples = memref<3264xf32, #gpu.address_space<workgroup>>
!filter = memref<192xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @decimate(%in: !in {llvm.noalias}, %taps: !taps {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%samples: !samples, %filter: !filter) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 24576, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c816 = arith.constant 816 : index
    %c128 = arith.constant 128 : index
    %c3072 = arith.constant 3072 : index
    %c4 = arith.constant 4 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %c48 = arith.constant 48 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c6 = arith.constant 6 : index
    %c15 = arith.constant 15 : index
    %c64 = arith.constant 64 : index
    %c2 = arith.constant 2 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i = %c0 to %c816 step %c128 {
      %1 = arith.addi %i, %tx : index
      %2 = arith.cmpi ult, %1, %c816 : index
      scf.if %2 {
        %3 = arith.muli %bx, %c3072 : index
        %4 = arith.muli %1, %c4 : index
        %5 = arith.addi %3, %4 : index
        %6 = vector.load %in[%5] {alignment = 8} : !in, vector<4xi16>
        %7 = arith.sitofp %6 : vector<4xi16> to vector<4xf32>
        %8 = arith.shrui %1, %c3 : index
        %9 = arith.andi %8, %c1 : index
        %10 = arith.xori %1, %9 : index
        %11 = arith.muli %10, %c4 : index
        vector.store %7, %samples[%11] {alignment = 16} : !samples, vector<4xf32>
      }
    } {loop_annotation = #unrolled}
    %12 = arith.cmpi ult, %tx, %c48 : index
    scf.if %12 {
      %13 = arith.muli %tx, %c4 : index
      %14 = vector.load %taps[%13] {alignment = 16} : !taps, vector<4xf32>
      vector.store %14, %filter[%13] {alignment = 16} : !filter, vector<4xf32>
    }
    gpu.barrier
    %r:2 = scf.for %k = %c0 to %c48 step %c1 iter_args(%even = %c0_0_f32, %odd = %c0_0_f32) -> (f32, f32) {
      %15 = arith.muli %k, %c4 : index
      %16 = vector.load %filter[%15] {alignment = 16} : !filter, vector<4xf32>
      %17 = arith.muli %tx, %c6 : index
      %18 = arith.andi %k, %c15 : index
      %19 = arith.addi %17, %18 : index
      %20 = arith.shrui %19, %c3 : index
      %21 = arith.andi %20, %c1 : index
      %22 = arith.xori %19, %21 : index
      %23 = arith.muli %22, %c4 : index
      %24 = arith.shrui %k, %c4 : index
      %25 = arith.muli %24, %c64 : index
      %26 = arith.addi %23, %25 : index
      %27 = vector.load %samples[%26] {alignment = 16} : !samples, vector<4xf32>
      %28 = arith.addi %k, %c3 : index
      %29 = arith.andi %28, %c15 : index
      %30 = arith.addi %17, %29 : index
      %31 = arith.shrui %30, %c3 : index
      %32 = arith.andi %31, %c1 : index
      %33 = arith.xori %30, %32 : index
      %34 = arith.muli %33, %c4 : index
      %35 = arith.shrui %28, %c4 : index
      %36 = arith.muli %35, %c64 : index
      %37 = arith.addi %34, %36 : index
      %38 = vector.load %samples[%37] {alignment = 16} : !samples, vector<4xf32>
      %r_2:2 = scf.for %e = %c0 to %c4 step %c1 iter_args(%even_2 = %even, %odd_2 = %odd) -> (f32, f32) {
        %39 = vector.extract %16[%e] : f32 from vector<4xf32>
        %40 = vector.extract %27[%e] : f32 from vector<4xf32>
        %41 = math.fma %39, %40, %even_2 : f32
        %42 = vector.extract %38[%e] : f32 from vector<4xf32>
        %43 = math.fma %39, %42, %odd_2 : f32
        scf.yield %41, %43 : f32, f32
      } {loop_annotation = #unrolled}
      scf.yield %r_2#0, %r_2#1 : f32, f32
    } {loop_annotation = #unrolled}
    %44 = vector.from_elements %r#0, %r#1 : vector<2xf32>
    %45 = arith.muli %tx, %c2 : index
    vector.store %44, %out[%bx, %45] {alignment = 8} : !out, vector<2xf32>
    gpu.return
  }
}
