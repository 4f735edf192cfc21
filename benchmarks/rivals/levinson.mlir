// Levinson-Durbin recursion: each thread turns the 24 autocorrelations of a frame of speech into a linear predictor.
!in = memref<8192x3072xf32>
!out = memref<8192x3072xf32>
!lags = memref<128x24xf32, #gpu.address_space<workgroup>>
!taps = memref<128x24xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @levinson(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%lags: !lags, %taps: !taps) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c24 = arith.constant 24 : index
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %k4 = arith.constant 256.0 : f32
    %k5 = arith.constant 1.0 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %c0 to %c24 step %c1 {
      %3 = arith.muli %i1, %c128 : index
      %4 = arith.addi %3, %tx : index
      %5 = memref.load %in[%bx, %4] : !in
      %6 = arith.divui %4, %c24 : index
      %7 = arith.remui %4, %c24 : index
      memref.store %5, %lags[%6, %7] : !lags
    } {loop_annotation = #unrolled}
    gpu.barrier
    %8 = memref.load %lags[%tx, %c0] : !lags
    %9 = math.absf %8 : f32
    %10 = arith.addf %9, %k4 : f32
    %r13:1 = scf.for %i11 = %c1 to %c24 step %c1 iter_args(%a12 = %10) -> (f32) {
      %14 = memref.load %lags[%tx, %i11] : !lags
      %r17:1 = scf.for %i15 = %c1 to %i11 step %c1 iter_args(%a16 = %14) -> (f32) {
        %18 = memref.load %taps[%tx, %i15] : !taps
        %19 = arith.subi %i11, %i15 : index
        %20 = memref.load %lags[%tx, %19] : !lags
        %21 = arith.mulf %18, %20 : f32
        %22 = arith.subf %a16, %21 : f32
        scf.yield %22 : f32
      }
      %23 = arith.divf %r17#0, %a12 : f32
      %24 = arith.shrui %i11, %c1 : index
      %25 = arith.addi %24, %c1 : index
      scf.for %i26 = %c1 to %25 step %c1 {
        %28 = memref.load %taps[%tx, %i26] : !taps
        %29 = arith.subi %i11, %i26 : index
        %30 = memref.load %taps[%tx, %29] : !taps
        %31 = arith.mulf %23, %30 : f32
        %32 = arith.subf %28, %31 : f32
        memref.store %32, %taps[%tx, %i26] : !taps
        %33 = arith.mulf %23, %28 : f32
        %34 = arith.subf %30, %33 : f32
        memref.store %34, %taps[%tx, %29] : !taps
      }
      memref.store %23, %taps[%tx, %i11] : !taps
      %35 = arith.mulf %23, %23 : f32
      %36 = arith.subf %k5, %35 : f32
      %37 = arith.mulf %a12, %36 : f32
      scf.yield %37 : f32
    }
    memref.store %r13#0, %taps[%tx, %c0] : !taps
    gpu.barrier
    scf.for %i38 = %c0 to %c24 step %c1 {
      %40 = arith.muli %i38, %c128 : index
      %41 = arith.addi %40, %tx : index
      %42 = arith.divui %41, %c24 : index
      %43 = arith.remui %41, %c24 : index
      %44 = memref.load %taps[%42, %43] : !taps
      memref.store %44, %out[%bx, %41] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
