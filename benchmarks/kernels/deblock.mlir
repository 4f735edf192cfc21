// An H.264-style deblocking filter on a 64x64 tile of bytes: a thread walks the edges of a row, then those of a column.
!in = memref<32768x64x64xi8>
!strength = memref<32768xi32>
!out = memref<32768x64x64xi8>
!tile = memref<64x64xi8, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @deblock(%in: !in {llvm.noalias}, %strength: !strength {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 32768, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %c16 = arith.constant 16 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c7_i32 = arith.constant 7 : i32
    %c2_i32 = arith.constant 2 : i32
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c160_i32 = arith.constant 160 : i32
    %c96_i32 = arith.constant 96 : i32
    %c4_i32 = arith.constant 4 : i32
    %c3_i32 = arith.constant 3 : i32
    %c0_i32 = arith.constant 0 : i32
    %c255_i32 = arith.constant 255 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i = %c0 to %c64 step %c16 {
      %1 = arith.shrui %tx, %c2 : index
      %2 = arith.addi %i, %1 : index
      %3 = arith.andi %tx, %c3 : index
      %4 = arith.muli %3, %c16 : index
      %5 = vector.load %in[%bx, %2, %4] {alignment = 16} : !in, vector<16xi8>
      vector.store %5, %tile[%2, %4] {alignment = 16} : !tile, vector<16xi8>
    } {loop_annotation = #unrolled}
    %6 = memref.load %strength[%bx] : !strength
    %7 = arith.andi %6, %c7_i32 : i32
    %8 = arith.addi %7, %c2_i32 : i32
    gpu.barrier
    scf.for %edge = %c4 to %c64 step %c4 {
      %9 = arith.subi %edge, %c2 : index
      %10 = arith.subi %edge, %c1 : index
      %11 = arith.addi %edge, %c1 : index
      %12 = memref.load %tile[%tx, %9] : !tile
      %13 = arith.extui %12 : i8 to i32
      %14 = memref.load %tile[%tx, %10] : !tile
      %15 = arith.extui %14 : i8 to i32
      %16 = memref.load %tile[%tx, %edge] : !tile
      %17 = arith.extui %16 : i8 to i32
      %18 = memref.load %tile[%tx, %11] : !tile
      %19 = arith.extui %18 : i8 to i32
      %20 = arith.subi %15, %17 : i32
      %21 = math.absi %20 : i32
      %22 = arith.cmpi slt, %21, %c160_i32 : i32
      %23 = arith.subi %13, %15 : i32
      %24 = math.absi %23 : i32
      %25 = arith.cmpi slt, %24, %c96_i32 : i32
      %26 = arith.andi %22, %25 : i1
      %27 = arith.subi %19, %17 : i32
      %28 = math.absi %27 : i32
      %29 = arith.cmpi slt, %28, %c96_i32 : i32
      %30 = arith.andi %26, %29 : i1
      %31 = arith.subi %17, %15 : i32
      %32 = arith.muli %31, %c4_i32 : i32
      %33 = arith.subi %13, %19 : i32
      %34 = arith.addi %32, %33 : i32
      %35 = arith.addi %34, %c4_i32 : i32
      %36 = arith.shrsi %35, %c3_i32 : i32
      %37 = arith.minsi %36, %8 : i32
      %38 = arith.subi %c0_i32, %8 : i32
      %39 = arith.maxsi %37, %38 : i32
      %40 = arith.select %30, %39, %c0_i32 : i32
      %41 = arith.addi %15, %40 : i32
      %42 = arith.maxsi %41, %c0_i32 : i32
      %43 = arith.minsi %42, %c255_i32 : i32
      %44 = arith.trunci %43 : i32 to i8
      %45 = arith.subi %17, %40 : i32
      %46 = arith.maxsi %45, %c0_i32 : i32
      %47 = arith.minsi %46, %c255_i32 : i32
      %48 = arith.trunci %47 : i32 to i8
      memref.store %44, %tile[%tx, %10] : !tile
      memref.store %48, %tile[%tx, %edge] : !tile
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %edge_2 = %c4 to %c64 step %c4 {
      %49 = arith.subi %edge_2, %c2 : index
      %50 = arith.subi %edge_2, %c1 : index
      %51 = arith.addi %edge_2, %c1 : index
      %52 = memref.load %tile[%49, %tx] : !tile
      %53 = arith.extui %52 : i8 to i32
      %54 = memref.load %tile[%50, %tx] : !tile
      %55 = arith.extui %54 : i8 to i32
      %56 = memref.load %tile[%edge_2, %tx] : !tile
      %57 = arith.extui %56 : i8 to i32
      %58 = memref.load %tile[%51, %tx] : !tile
      %59 = arith.extui %58 : i8 to i32
      %60 = arith.subi %55, %57 : i32
      %61 = math.absi %60 : i32
      %62 = arith.cmpi slt, %61, %c160_i32 : i32
      %63 = arith.subi %53, %55 : i32
      %64 = math.absi %63 : i32
      %65 = arith.cmpi slt, %64, %c96_i32 : i32
      %66 = arith.andi %62, %65 : i1
      %67 = arith.subi %59, %57 : i32
      %68 = math.absi %67 : i32
      %69 = arith.cmpi slt, %68, %c96_i32 : i32
      %70 = arith.andi %66, %69 : i1
      %71 = arith.subi %57, %55 : i32
      %72 = arith.muli %71, %c4_i32 : i32
      %73 = arith.subi %53, %59 : i32
      %74 = arith.addi %72, %73 : i32
      %75 = arith.addi %74, %c4_i32 : i32
      %76 = arith.shrsi %75, %c3_i32 : i32
      %77 = arith.minsi %76, %8 : i32
      %78 = arith.subi %c0_i32, %8 : i32
      %79 = arith.maxsi %77, %78 : i32
      %80 = arith.select %70, %79, %c0_i32 : i32
      %81 = arith.addi %55, %80 : i32
      %82 = arith.maxsi %81, %c0_i32 : i32
      %83 = arith.minsi %82, %c255_i32 : i32
      %84 = arith.trunci %83 : i32 to i8
      %85 = arith.subi %57, %80 : i32
      %86 = arith.maxsi %85, %c0_i32 : i32
      %87 = arith.minsi %86, %c255_i32 : i32
      %88 = arith.trunci %87 : i32 to i8
      memref.store %84, %tile[%50, %tx] : !tile
      memref.store %88, %tile[%edge_2, %tx] : !tile
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %i_2 = %c0 to %c64 step %c16 {
      %89 = arith.shrui %tx, %c2 : index
      %90 = arith.addi %i_2, %89 : index
      %91 = arith.andi %tx, %c3 : index
      %92 = arith.muli %91, %c16 : index
      %93 = vector.load %tile[%90, %92] {alignment = 16} : !tile, vector<16xi8>
      vector.store %93, %out[%bx, %90, %92] {alignment = 16} : !out, vector<16xi8>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
