// Tomographic backprojection of 256 views onto a 16x16 tile, with linear interpolation between 32 staged detector cells.
// By hand: the same wide directions, and views of 36 cells.
!sinogram = memref<16x256x544xf32>
!directions = memref<256x2xf32>
!out = memref<4096x16x16xf32>
!views = memref<64x36xf32, #gpu.address_space<workgroup>>
!axes = memref<128xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @backproject(%sinogram: !sinogram {llvm.noalias}, %directions: !directions {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%views: !views, %axes: !axes) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c16 = arith.constant 16 : index
    %c7_5_f32 = arith.constant 7.5 : f32
    %c0_0_f32 = arith.constant 0.0 : f32
    %c0 = arith.constant 0 : index
    %c256 = arith.constant 256 : index
    %c64 = arith.constant 64 : index
    %c32 = arith.constant 32 : index
    %c8 = arith.constant 8 : index
    %c3 = arith.constant 3 : index
    %c127 = arith.constant 127 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c128 = arith.constant 128 : index
    %c1 = arith.constant 1 : index
    %c0_115_f32 = arith.constant 0.115 : f32
    %cm0_92_f32 = arith.constant -0.92 : f32
    %c0_92_f32 = arith.constant 0.92 : f32
    %c2 = arith.constant 2 : index
    %c15_5_f32 = arith.constant 15.5 : f32
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %bx = gpu.block_id x
    %1 = arith.muli %ty, %c16 : index
    %2 = arith.addi %1, %tx : index
    %3 = arith.index_castui %tx : index to i32
    %4 = arith.sitofp %3 : i32 to f32
    %5 = arith.subf %4, %c7_5_f32 : f32
    %6 = arith.index_castui %ty : index to i32
    %7 = arith.sitofp %6 : i32 to f32
    %8 = arith.subf %7, %c7_5_f32 : f32
    %r = scf.for %chunk = %c0 to %c256 step %c64 iter_args(%sum = %c0_0_f32) -> (f32) {
      scf.for %i = %c0 to %c64 step %c32 {
        %9 = arith.shrui %bx, %c8 : index
        %10 = arith.addi %chunk, %i : index
        %11 = arith.shrui %2, %c3 : index
        %12 = arith.addi %10, %11 : index
        %13 = arith.andi %bx, %c127 : index
        %14 = arith.muli %13, %c4 : index
        %15 = arith.andi %2, %c7 : index
        %16 = arith.muli %15, %c4 : index
        %17 = arith.addi %14, %16 : index
        %18 = vector.load %sinogram[%9, %12, %17] {alignment = 16} : !sinogram, vector<4xf32>
        %19 = arith.addi %i, %11 : index
        vector.store %18, %views[%19, %16] {alignment = 16} : !views, vector<4xf32>
      } {loop_annotation = #unrolled}
      %20 = arith.cmpi ult, %2, %c128 : index
      scf.if %20 {
        %21 = arith.shrui %2, %c1 : index
        %22 = arith.addi %chunk, %21 : index
        %23 = arith.andi %2, %c1 : index
        %24 = memref.load %directions[%22, %23] : !directions
        %25 = arith.mulf %24, %c0_115_f32 : f32
        %26 = arith.maxnumf %25, %cm0_92_f32 : f32
        %27 = arith.minnumf %26, %c0_92_f32 : f32
        %28 = arith.muli %21, %c2 : index
        %29 = arith.addi %28, %23 : index
        memref.store %27, %axes[%29] : !axes
      }
      gpu.barrier
      %r_2 = scf.for %group = %c0 to %c64 step %c16 iter_args(%sum_2 = %sum) -> (f32) {
        %r_3 = scf.for %a = %c0 to %c16 step %c2 iter_args(%sum_3 = %sum_2) -> (f32) {
          %30 = arith.addi %group, %a : index
          %31 = arith.muli %30, %c2 : index
          %32 = vector.load %axes[%31] {alignment = 16} : !axes, vector<4xf32>
          %33 = vector.extract %32[0] : f32 from vector<4xf32>
          %34 = vector.extract %32[1] : f32 from vector<4xf32>
          %35 = math.fma %8, %34, %c15_5_f32 : f32
          %36 = math.fma %5, %33, %35 : f32
          %37 = arith.fptosi %36 : f32 to i32
          %38 = arith.sitofp %37 : i32 to f32
          %39 = arith.subf %36, %38 : f32
          %40 = arith.index_castui %37 : i32 to index
          %41 = memref.load %views[%30, %40] : !views
          %42 = arith.addi %40, %c1 : index
          %43 = memref.load %views[%30, %42] : !views
          %44 = arith.subf %43, %41 : f32
          %45 = math.fma %44, %39, %41 : f32
          %46 = arith.addf %sum_3, %45 : f32
          %47 = arith.addi %30, %c1 : index
          %48 = vector.extract %32[2] : f32 from vector<4xf32>
          %49 = vector.extract %32[3] : f32 from vector<4xf32>
          %50 = math.fma %8, %49, %c15_5_f32 : f32
          %51 = math.fma %5, %48, %50 : f32
          %52 = arith.fptosi %51 : f32 to i32
          %53 = arith.sitofp %52 : i32 to f32
          %54 = arith.subf %51, %53 : f32
          %55 = arith.index_castui %52 : i32 to index
          %56 = memref.load %views[%47, %55] : !views
          %57 = arith.addi %55, %c1 : index
          %58 = memref.load %views[%47, %57] : !views
          %59 = arith.subf %58, %56 : f32
          %60 = math.fma %59, %54, %56 : f32
          %61 = arith.addf %46, %60 : f32
          scf.yield %61 : f32
        } {loop_annotation = #unrolled}
        scf.yield %r_3 : f32
      }
      gpu.barrier
      scf.yield %r_2 : f32
    }
    memref.store %r, %out[%bx, %ty, %tx] : !out
    gpu.return
  }
}
