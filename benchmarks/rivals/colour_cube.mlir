// Colour to grey through a 17x17x17 lookup table with trilinear interpolation: sixteen pixels for each thread.
!in = memref<8192x4096x4xi8>
!table = memref<4913xf32>
!out = memref<8192x4096xf32>
!cube = memref<17x17x17xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @colour_cube(%in: !in {llvm.noalias}, %table: !table {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%cube: !cube) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c4913 = arith.constant 4913 : index
    %c256 = arith.constant 256 : index
    %c289 = arith.constant 289 : index
    %c17 = arith.constant 17 : index
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %k8 = arith.constant 15 : i8
    %k9 = arith.constant 0.0625 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %tx to %c4913 step %c256 {
      %3 = memref.load %table[%i1] : !table
      %4 = arith.divui %i1, %c289 : index
      %5 = arith.divui %i1, %c17 : index
      %6 = arith.remui %5, %c17 : index
      %7 = arith.remui %i1, %c17 : index
      memref.store %3, %cube[%4, %6, %7] : !cube
    }
    gpu.barrier
    scf.for %i8 = %c0 to %c16 step %c1 {
      %10 = arith.muli %i8, %c256 : index
      %11 = arith.addi %10, %tx : index
      %12 = vector.load %in[%bx, %11, %c0] {alignment = 4} : !in, vector<4xi8>
      %13 = vector.extract %12[0] : i8 from vector<4xi8>
      %14 = arith.index_castui %13 : i8 to index
      %15 = arith.shrui %14, %c4 : index
      %16 = vector.extract %12[1] : i8 from vector<4xi8>
      %17 = arith.index_castui %16 : i8 to index
      %18 = arith.shrui %17, %c4 : index
      %19 = vector.extract %12[2] : i8 from vector<4xi8>
      %20 = arith.index_castui %19 : i8 to index
      %21 = arith.shrui %20, %c4 : index
      %22 = arith.andi %13, %k8 : i8
      %23 = arith.uitofp %22 : i8 to f32
      %24 = arith.mulf %23, %k9 : f32
      %25 = arith.andi %16, %k8 : i8
      %26 = arith.uitofp %25 : i8 to f32
      %27 = arith.mulf %26, %k9 : f32
      %28 = arith.andi %19, %k8 : i8
      %29 = arith.uitofp %28 : i8 to f32
      %30 = arith.mulf %29, %k9 : f32
      %31 = memref.load %cube[%15, %18, %21] : !cube
      %32 = arith.addi %21, %c1 : index
      %33 = memref.load %cube[%15, %18, %32] : !cube
      %34 = arith.subf %33, %31 : f32
      %35 = arith.mulf %34, %30 : f32
      %36 = arith.addf %31, %35 : f32
      %37 = arith.addi %18, %c1 : index
      %38 = memref.load %cube[%15, %37, %21] : !cube
      %39 = memref.load %cube[%15, %37, %32] : !cube
      %40 = arith.subf %39, %38 : f32
      %41 = arith.mulf %40, %30 : f32
      %42 = arith.addf %38, %41 : f32
      %43 = arith.subf %42, %36 : f32
      %44 = arith.mulf %43, %27 : f32
      %45 = arith.addf %36, %44 : f32
      %46 = arith.addi %15, %c1 : index
      %47 = memref.load %cube[%46, %18, %21] : !cube
      %48 = memref.load %cube[%46, %18, %32] : !cube
      %49 = arith.subf %48, %47 : f32
      %50 = arith.mulf %49, %30 : f32
      %51 = arith.addf %47, %50 : f32
      %52 = memref.load %cube[%46, %37, %21] : !cube
      %53 = memref.load %cube[%46, %37, %32] : !cube
      %54 = arith.subf %53, %52 : f32
      %55 = arith.mulf %54, %30 : f32
      %56 = arith.addf %52, %55 : f32
      %57 = arith.subf %56, %51 : f32
      %58 = arith.mulf %57, %27 : f32
      %59 = arith.addf %51, %58 : f32
      %60 = arith.subf %59, %45 : f32
      %61 = arith.mulf %60, %24 : f32
      %62 = arith.addf %45, %61 : f32
      memref.store %62, %out[%bx, %11] : !out
    }
    gpu.return
  }
}
