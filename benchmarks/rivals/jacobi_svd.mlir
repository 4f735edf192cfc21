// Two sweeps of one-sided Jacobi rotations on sixteen 16x16 matrices; eight threads take the column pairs of a round-robin.
!in = memref<4096x16x16x16xf32>
!out = memref<4096x16x16x16xf32>
!a = memref<16x16x16xf32, #gpu.address_space<workgroup>>
!left = memref<16xf32>
!right = memref<16xf32>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @jacobi_svd(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%a: !a) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c2 = arith.constant 2 : index
    %c6 = arith.constant 6 : index
    %c15 = arith.constant 15 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c1 = arith.constant 1 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c0_5_f32 = arith.constant 0.5 : f32
    %c1_0em12_f32 = arith.constant 1.0e-12 : f32
    %cm1_i32 = arith.constant -1 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %left = memref.alloca() : !left
    %right = memref.alloca() : !right
    scf.for %i = %c0 to %c16 step %c2 {
      %1 = arith.shrui %tx, %c6 : index
      %2 = arith.addi %i, %1 : index
      %3 = arith.shrui %tx, %c2 : index
      %4 = arith.andi %3, %c15 : index
      %5 = arith.andi %tx, %c3 : index
      %6 = arith.muli %5, %c4 : index
      %7 = vector.load %in[%bx, %2, %4, %6] {alignment = 16} : !in, vector<4xf32>
      vector.store %7, %a[%2, %4, %6] {alignment = 16} : !a, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %8 = arith.shrui %tx, %c3 : index
    %9 = arith.andi %tx, %c7 : index
    %10 = arith.cmpi eq, %9, %c0 : index
    scf.for %sweep = %c0 to %c2 step %c1 {
      scf.for %round = %c0 to %c15 step %c1 {
        %11 = arith.addi %round, %9 : index
        %12 = arith.cmpi ult, %11, %c15 : index
        %13 = arith.subi %11, %c15 : index
        %14 = arith.select %12, %11, %13 : index
        %15 = arith.select %10, %c15, %14 : index
        %16 = arith.addi %round, %c15 : index
        %17 = arith.subi %16, %9 : index
        %18 = arith.cmpi ult, %17, %c15 : index
        %19 = arith.subi %17, %c15 : index
        %20 = arith.select %18, %17, %19 : index
        scf.for %i_2 = %c0 to %c16 step %c1 {
          %21 = memref.load %a[%8, %i_2, %15] : !a
          memref.store %21, %left[%i_2] : !left
          %22 = memref.load %a[%8, %i_2, %20] : !a
          memref.store %22, %right[%i_2] : !right
        } {loop_annotation = #unrolled}
        %r:3 = scf.for %i_3 = %c0 to %c16 step %c1 iter_args(%pp = %c0_0_f32, %qq = %c0_0_f32, %pq = %c0_0_f32) -> (f32, f32, f32) {
          %23 = memref.load %left[%i_3] : !left
          %24 = memref.load %right[%i_3] : !right
          %25 = math.fma %23, %23, %pp : f32
          %26 = math.fma %24, %24, %qq : f32
          %27 = math.fma %23, %24, %pq : f32
          scf.yield %25, %26, %27 : f32, f32, f32
        } {loop_annotation = #unrolled}
        %28 = arith.subf %r#1, %r#0 : f32
        %29 = arith.mulf %28, %c0_5_f32 : f32
        %30 = math.fma %r#2, %r#2, %c1_0em12_f32 : f32
        %31 = math.fma %29, %29, %30 : f32
        %32 = math.rsqrt %31 : f32
        %33 = math.absf %29 : f32
        %34 = math.fma %31, %32, %33 : f32
        %35 = arith.cmpf olt, %29, %c0_0_f32 : f32
        %36 = arith.negf %r#2 : f32
        %37 = arith.select %35, %36, %r#2 : f32
        %38 = arith.mulf %37, %37 : f32
        %39 = math.fma %34, %34, %38 : f32
        %40 = math.rsqrt %39 : f32
        %41 = arith.mulf %34, %40 : f32
        %42 = arith.mulf %37, %40 : f32
        %43 = arith.negf %42 : f32
        scf.for %i_4 = %c0 to %c16 step %c1 {
          %44 = memref.load %left[%i_4] : !left
          %45 = memref.load %right[%i_4] : !right
          %46 = arith.mulf %45, %43 : f32
          %47 = math.fma %44, %41, %46 : f32
          memref.store %47, %a[%8, %i_4, %15] : !a
          %48 = arith.mulf %44, %42 : f32
          %49 = math.fma %45, %41, %48 : f32
          memref.store %49, %a[%8, %i_4, %20] : !a
        } {loop_annotation = #unrolled}
        nvvm.bar.warp.sync %cm1_i32 : i32
      }
    }
    gpu.barrier
    scf.for %i_5 = %c0 to %c16 step %c2 {
      %50 = arith.shrui %tx, %c6 : index
      %51 = arith.addi %i_5, %50 : index
      %52 = arith.shrui %tx, %c2 : index
      %53 = arith.andi %52, %c15 : index
      %54 = arith.andi %tx, %c3 : index
      %55 = arith.muli %54, %c4 : index
      %56 = vector.load %a[%51, %53, %55] {alignment = 16} : !a, vector<4xf32>
      vector.store %56, %out[%bx, %51, %53, %55] {alignment = 16} : !out, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
