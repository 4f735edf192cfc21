// The rotational average of a particle image: the middle 32x32 pixels of 48x48, sampled bilinearly at 24 angles.
// By hand: rows of 60 pixels.
!in = memref<8192x48x48xf32>
!out = memref<8192x32x32xf32>
!image = memref<48x60xf32, #gpu.address_space<workgroup>>
!sums = memref<4xf32>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @rotate_average(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%image: !image) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c48 = arith.constant 48 : index
    %c16 = arith.constant 16 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c16384_i32 = arith.constant 16384 : i32
    %c0_i32 = arith.constant 0 : i32
    %c24 = arith.constant 24 : index
    %c2_i32 = arith.constant 2 : i32
    %c31_i32 = arith.constant 31 : i32
    %c770048_i32 = arith.constant 770048 : i32
    %c15_i32 = arith.constant 15 : i32
    %c32767_i32 = arith.constant 32767 : i32
    %c3_051757812_f32 = arith.constant 3.0517578125e-05 : f32
    %c15826_i32 = arith.constant 15826 : i32
    %c4240_i32 = arith.constant 4240 : i32
    %c8192_i32 = arith.constant 8192 : i32
    %c14_i32 = arith.constant 14 : i32
    %c0_041666668_f32 = arith.constant 0.041666668 : f32
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %bx = gpu.block_id x
    %sums = memref.alloca() : !sums
    scf.for %i = %c0 to %c48 step %c16 {
      scf.for %j = %c0 to %c48 step %c16 {
        %1 = arith.addi %i, %ty : index
        %2 = arith.addi %j, %tx : index
        %3 = memref.load %in[%bx, %1, %2] : !in
        memref.store %3, %image[%1, %2] : !image
      } {loop_annotation = #unrolled}
    } {loop_annotation = #unrolled}
    scf.for %k = %c0 to %c4 step %c1 {
      memref.store %c0_0_f32, %sums[%k] : !sums
    } {loop_annotation = #unrolled}
    gpu.barrier
    // The cosine and the sine have 14 bits after the point, and the coordinates have 15.
    %r:2 = scf.for %angle = %c0 to %c24 step %c1 iter_args(%cos = %c16384_i32, %sin = %c0_i32) -> (i32, i32) {
      scf.for %k_2 = %c0 to %c4 step %c1 {
        %4 = arith.andi %k_2, %c1 : index
        %5 = arith.muli %4, %c16 : index
        %6 = arith.addi %tx, %5 : index
        %7 = arith.index_castui %6 : index to i32
        %8 = arith.muli %7, %c2_i32 : i32
        %9 = arith.subi %8, %c31_i32 : i32
        %10 = arith.shrui %k_2, %c1 : index
        %11 = arith.muli %10, %c16 : index
        %12 = arith.addi %ty, %11 : index
        %13 = arith.index_castui %12 : index to i32
        %14 = arith.muli %13, %c2_i32 : i32
        %15 = arith.subi %14, %c31_i32 : i32
        %16 = arith.muli %9, %cos : i32
        %17 = arith.muli %15, %sin : i32
        %18 = arith.subi %16, %17 : i32
        %19 = arith.addi %18, %c770048_i32 : i32
        %20 = arith.muli %9, %sin : i32
        %21 = arith.muli %15, %cos : i32
        %22 = arith.addi %20, %21 : i32
        %23 = arith.addi %22, %c770048_i32 : i32
        %24 = arith.shrui %19, %c15_i32 : i32
        %25 = arith.index_castui %24 : i32 to index
        %26 = arith.shrui %23, %c15_i32 : i32
        %27 = arith.index_castui %26 : i32 to index
        %28 = arith.andi %19, %c32767_i32 : i32
        %29 = arith.sitofp %28 : i32 to f32
        %30 = arith.mulf %29, %c3_051757812_f32 : f32
        %31 = arith.andi %23, %c32767_i32 : i32
        %32 = arith.sitofp %31 : i32 to f32
        %33 = arith.mulf %32, %c3_051757812_f32 : f32
        %34 = memref.load %sums[%k_2] : !sums
        %35 = memref.load %image[%27, %25] : !image
        %36 = arith.addi %25, %c1 : index
        %37 = memref.load %image[%27, %36] : !image
        %38 = arith.subf %37, %35 : f32
        %39 = math.fma %38, %30, %35 : f32
        %40 = arith.addi %27, %c1 : index
        %41 = memref.load %image[%40, %25] : !image
        %42 = memref.load %image[%40, %36] : !image
        %43 = arith.subf %42, %41 : f32
        %44 = math.fma %43, %30, %41 : f32
        %45 = arith.subf %44, %39 : f32
        %46 = math.fma %45, %33, %39 : f32
        %47 = arith.addf %34, %46 : f32
        memref.store %47, %sums[%k_2] : !sums
      } {loop_annotation = #unrolled}
      %48 = arith.muli %cos, %c15826_i32 : i32
      %49 = arith.muli %sin, %c4240_i32 : i32
      %50 = arith.subi %48, %49 : i32
      %51 = arith.addi %50, %c8192_i32 : i32
      %52 = arith.shrsi %51, %c14_i32 : i32
      %53 = arith.muli %sin, %c15826_i32 : i32
      %54 = arith.muli %cos, %c4240_i32 : i32
      %55 = arith.addi %53, %54 : i32
      %56 = arith.addi %55, %c8192_i32 : i32
      %57 = arith.shrsi %56, %c14_i32 : i32
      scf.yield %52, %57 : i32, i32
    }
    scf.for %k_3 = %c0 to %c4 step %c1 {
      %58 = memref.load %sums[%k_3] : !sums
      %59 = arith.mulf %58, %c0_041666668_f32 : f32
      %60 = arith.shrui %k_3, %c1 : index
      %61 = arith.muli %60, %c16 : index
      %62 = arith.addi %ty, %61 : index
      %63 = arith.andi %k_3, %c1 : index
      %64 = arith.muli %63, %c16 : index
      %65 = arith.addi %tx, %64 : index
      memref.store %59, %out[%bx, %62, %65] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
