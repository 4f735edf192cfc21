// Levinson-Durbin recursion: each thread turns the 24 autocorrelations of a frame of speech into a linear predictor.
// By hand: a word of padding after every four frames.
!in = memref<8192x3072xf32>
!out = memref<8192x3072xf32>
!lags = memref<3104xf32, #gpu.address_space<workgroup>>
!taps = memref<3104xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @levinson(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%lags: !lags, %taps: !taps) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c24 = arith.constant 24 : index
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %c96 = arith.constant 96 : index
    %c2 = arith.constant 2 : index
    %k6 = arith.constant 256.0 : f32
    %k7 = arith.constant 1.0 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %c0 to %c24 step %c1 {
      %3 = arith.muli %i1, %c128 : index
      %4 = arith.addi %3, %tx : index
      %5 = memref.load %in[%bx, %4] : !in
      %6 = arith.divui %4, %c96 : index
      %7 = arith.addi %4, %6 : index
      memref.store %5, %lags[%7] : !lags
    } {loop_annotation = #unrolled}
    gpu.barrier
    %8 = arith.muli %tx, %c24 : index
    %9 = arith.shrui %tx, %c2 : index
    %10 = arith.addi %8, %9 : index
    %11 = memref.load %lags[%10] : !lags
    %12 = math.absf %11 : f32
    %13 = arith.addf %12, %k6 : f32
    %r16:1 = scf.for %i14 = %c1 to %c24 step %c1 iter_args(%a15 = %13) -> (f32) {
      %17 = arith.addi %10, %i14 : index
      %18 = memref.load %lags[%17] : !lags
      %r21:1 = scf.for %i19 = %c1 to %i14 step %c1 iter_args(%a20 = %18) -> (f32) {
        %22 = arith.addi %10, %i19 : index
        %23 = memref.load %taps[%22] : !taps
        %24 = arith.subi %i14, %i19 : index
        %25 = arith.addi %10, %24 : index
        %26 = memref.load %lags[%25] : !lags
        %27 = arith.mulf %23, %26 : f32
        %28 = arith.subf %a20, %27 : f32
        scf.yield %28 : f32
      }
      %29 = arith.divf %r21#0, %a15 : f32
      %30 = arith.shrui %i14, %c1 : index
      %31 = arith.addi %30, %c1 : index
      scf.for %i32 = %c1 to %31 step %c1 {
        %34 = arith.addi %10, %i32 : index
        %35 = memref.load %taps[%34] : !taps
        %36 = arith.subi %i14, %i32 : index
        %37 = arith.addi %10, %36 : index
        %38 = memref.load %taps[%37] : !taps
        %39 = arith.mulf %29, %38 : f32
        %40 = arith.subf %35, %39 : f32
        memref.store %40, %taps[%34] : !taps
        %41 = arith.mulf %29, %35 : f32
        %42 = arith.subf %38, %41 : f32
        memref.store %42, %taps[%37] : !taps
      }
      memref.store %29, %taps[%17] : !taps
      %43 = arith.mulf %29, %29 : f32
      %44 = arith.subf %k7, %43 : f32
      %45 = arith.mulf %a15, %44 : f32
      scf.yield %45 : f32
    }
    memref.store %r16#0, %taps[%10] : !taps
    gpu.barrier
    scf.for %i46 = %c0 to %c24 step %c1 {
      %48 = arith.muli %i46, %c128 : index
      %49 = arith.addi %48, %tx : index
      %50 = arith.divui %49, %c96 : index
      %51 = arith.addi %49, %50 : index
      %52 = memref.load %taps[%51] : !taps
      memref.store %52, %out[%bx, %49] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
