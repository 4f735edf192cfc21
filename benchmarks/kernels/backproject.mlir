// Tomographic backprojection of 256 views onto a 16x16 tile, with linear interpolation between 32 staged detector cells.
!sinogram = memref<16x256x544xf32>
!directions = memref<256x2xf32>
!out = memref<4096x16x16xf32>
!views = memref<64x32xf32, #gpu.address_space<workgroup>>
!axes = memref<64x2xf32, #gpu.address_space<workgroup>>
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
        memref.store %27, %axes[%21, %23] : !axes
      }
      gpu.barrier
      %r_2 = scf.for %group = %c0 to %c64 step %c16 iter_args(%sum_2 = %sum) -> (f32) {
        %r_3 = scf.for %a = %c0 to %c16 step %c1 iter_args(%sum_3 = %sum_2) -> (f32) {
          %28 = arith.addi %group, %a : index
          %29 = memref.load %axes[%28, %c0] : !axes
          %30 = memref.load %axes[%28, %c1] : !axes
          %31 = math.fma %8, %30, %c15_5_f32 : f32
          %32 = math.fma %5, %29, %31 : f32
          %33 = arith.fptosi %32 : f32 to i32
          %34 = arith.sitofp %33 : i32 to f32
          %35 = arith.subf %32, %34 : f32
          %36 = arith.index_castui %33 : i32 to index
          %37 = memref.load %views[%28, %36] : !views
          %38 = arith.addi %36, %c1 : index
          %39 = memref.load %views[%28, %38] : !views
          %40 = arith.subf %39, %37 : f32
          %41 = math.fma %40, %35, %37 : f32
          %42 = arith.addf %sum_3, %41 : f32
          scf.yield %42 : f32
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
