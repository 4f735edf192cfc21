// Colour to grey through a 17x17x17 lookup table with trilinear interpolation: sixteen pixels for each thread.
// By hand: the table stays as it is, since the lookups are random, and is filled through flat indices.
!in = memref<8192x4096x4xi8>
!table = memref<4913xf32>
!out = memref<8192x4096xf32>
!cube = memref<4913xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @colour_cube(%in: !in {llvm.noalias}, %table: !table {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%cube: !cube) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c4913 = arith.constant 4913 : index
    %c256 = arith.constant 256 : index
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %k6 = arith.constant 15 : i8
    %k7 = arith.constant 0.0625 : f32
    %c289 = arith.constant 289 : index
    %c17 = arith.constant 17 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %tx to %c4913 step %c256 {
      %3 = memref.load %table[%i1] : !table
      memref.store %3, %cube[%i1] : !cube
    }
    gpu.barrier
    scf.for %i4 = %c0 to %c16 step %c1 {
      %6 = arith.muli %i4, %c256 : index
      %7 = arith.addi %6, %tx : index
      %8 = vector.load %in[%bx, %7, %c0] {alignment = 4} : !in, vector<4xi8>
      %9 = vector.extract %8[0] : i8 from vector<4xi8>
      %10 = arith.index_castui %9 : i8 to index
      %11 = arith.shrui %10, %c4 : index
      %12 = vector.extract %8[1] : i8 from vector<4xi8>
      %13 = arith.index_castui %12 : i8 to index
      %14 = arith.shrui %13, %c4 : index
      %15 = vector.extract %8[2] : i8 from vector<4xi8>
      %16 = arith.index_castui %15 : i8 to index
      %17 = arith.shrui %16, %c4 : index
      %18 = arith.andi %9, %k6 : i8
      %19 = arith.uitofp %18 : i8 to f32
      %20 = arith.mulf %19, %k7 : f32
      %21 = arith.andi %12, %k6 : i8
      %22 = arith.uitofp %21 : i8 to f32
      %23 = arith.mulf %22, %k7 : f32
      %24 = arith.andi %15, %k6 : i8
      %25 = arith.uitofp %24 : i8 to f32
      %26 = arith.mulf %25, %k7 : f32
      %27 = arith.muli %11, %c289 : index
      %28 = arith.muli %14, %c17 : index
      %29 = arith.addi %27, %28 : index
      %30 = arith.addi %29, %17 : index
      %31 = memref.load %cube[%30] : !cube
      %32 = arith.addi %17, %c1 : index
      %33 = arith.addi %29, %32 : index
      %34 = memref.load %cube[%33] : !cube
      %35 = arith.subf %34, %31 : f32
      %36 = arith.mulf %35, %26 : f32
      %37 = arith.addf %31, %36 : f32
      %38 = arith.addi %14, %c1 : index
      %39 = arith.muli %38, %c17 : index
      %40 = arith.addi %27, %39 : index
      %41 = arith.addi %40, %17 : index
      %42 = memref.load %cube[%41] : !cube
      %43 = arith.addi %40, %32 : index
      %44 = memref.load %cube[%43] : !cube
      %45 = arith.subf %44, %42 : f32
      %46 = arith.mulf %45, %26 : f32
      %47 = arith.addf %42, %46 : f32
      %48 = arith.subf %47, %37 : f32
      %49 = arith.mulf %48, %23 : f32
      %50 = arith.addf %37, %49 : f32
      %51 = arith.addi %11, %c1 : index
      %52 = arith.muli %51, %c289 : index
      %53 = arith.addi %52, %28 : index
      %54 = arith.addi %53, %17 : index
      %55 = memref.load %cube[%54] : !cube
      %56 = arith.addi %53, %32 : index
      %57 = memref.load %cube[%56] : !cube
      %58 = arith.subf %57, %55 : f32
      %59 = arith.mulf %58, %26 : f32
      %60 = arith.addf %55, %59 : f32
      %61 = arith.addi %52, %39 : index
      %62 = arith.addi %61, %17 : index
      %63 = memref.load %cube[%62] : !cube
      %64 = arith.addi %61, %32 : index
      %65 = memref.load %cube[%64] : !cube
      %66 = arith.subf %65, %63 : f32
      %67 = arith.mulf %66, %26 : f32
      %68 = arith.addf %63, %67 : f32
      %69 = arith.subf %68, %60 : f32
      %70 = arith.mulf %69, %23 : f32
      %71 = arith.addf %60, %70 : f32
      %72 = arith.subf %71, %50 : f32
      %73 = arith.mulf %72, %20 : f32
      %74 = arith.addf %50, %73 : f32
      memref.store %74, %out[%bx, %7] : !out
    }
    gpu.return
  }
}
