// Decimation of 16-bit samples by 12 with a filter of 192 taps; a thread makes two neighbouring outputs.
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
    %c48 = arith.constant 48 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c192 = arith.constant 192 : index
    %c1 = arith.constant 1 : index
    %c24 = arith.constant 24 : index
    %c12 = arith.constant 12 : index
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
        vector.store %7, %samples[%4] {alignment = 16} : !samples, vector<4xf32>
      }
    } {loop_annotation = #unrolled}
    %8 = arith.cmpi ult, %tx, %c48 : index
    scf.if %8 {
      %9 = arith.muli %tx, %c4 : index
      %10 = vector.load %taps[%9] {alignment = 16} : !taps, vector<4xf32>
      vector.store %10, %filter[%9] {alignment = 16} : !filter, vector<4xf32>
    }
    gpu.barrier
    %r:2 = scf.for %k = %c0 to %c192 step %c1 iter_args(%even = %c0_0_f32, %odd = %c0_0_f32) -> (f32, f32) {
      %11 = memref.load %filter[%k] : !filter
      %12 = arith.muli %tx, %c24 : index
      %13 = arith.addi %12, %k : index
      %14 = memref.load %samples[%13] : !samples
      %15 = math.fma %11, %14, %even : f32
      %16 = arith.addi %13, %c12 : index
      %17 = memref.load %samples[%16] : !samples
      %18 = math.fma %11, %17, %odd : f32
      scf.yield %15, %18 : f32, f32
    } {loop_annotation = #unrolled}
    %19 = vector.from_elements %r#0, %r#1 : vector<2xf32>
    %20 = arith.muli %tx, %c2 : index
    vector.store %19, %out[%bx, %20] {alignment = 8} : !out, vector<2xf32>
    gpu.return
  }
}
