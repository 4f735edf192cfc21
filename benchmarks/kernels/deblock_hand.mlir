// An H.264-style deblocking filter on a 64x64 tile of bytes: a thread walks the edges of a row, then those of a column.
// By hand: the words of a row are permuted by an XOR with half the row number, and a row is filtered a word at a time.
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
    %c30 = arith.constant 30 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c12 = arith.constant 12 : index
    %c7_i32 = arith.constant 7 : i32
    %c2_i32 = arith.constant 2 : i32
    %c160_i32 = arith.constant 160 : i32
    %c96_i32 = arith.constant 96 : i32
    %c4_i32 = arith.constant 4 : i32
    %c3_i32 = arith.constant 3 : i32
    %c0_i32 = arith.constant 0 : i32
    %c255_i32 = arith.constant 255 : i32
    %c60 = arith.constant 60 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i = %c0 to %c64 step %c16 {
      %1 = arith.shrui %tx, %c2 : index
      %2 = arith.addi %i, %1 : index
      %3 = arith.andi %tx, %c3 : index
      %4 = arith.muli %3, %c16 : index
      %5 = vector.load %in[%bx, %2, %4] {alignment = 16} : !in, vector<16xi8>
      %6 = vector.extract_strided_slice %5 {offsets = [0], sizes = [4], strides = [1]} : vector<16xi8> to vector<4xi8>
      %7 = arith.andi %2, %c30 : index
      %8 = arith.shli %7, %c1 : index
      %9 = arith.xori %4, %8 : index
      vector.store %6, %tile[%2, %9] {alignment = 4} : !tile, vector<4xi8>
      %10 = vector.extract_strided_slice %5 {offsets = [4], sizes = [4], strides = [1]} : vector<16xi8> to vector<4xi8>
      %11 = arith.addi %4, %c4 : index
      %12 = arith.xori %11, %8 : index
      vector.store %10, %tile[%2, %12] {alignment = 4} : !tile, vector<4xi8>
      %13 = vector.extract_strided_slice %5 {offsets = [8], sizes = [4], strides = [1]} : vector<16xi8> to vector<4xi8>
      %14 = arith.addi %4, %c8 : index
      %15 = arith.xori %14, %8 : index
      vector.store %13, %tile[%2, %15] {alignment = 4} : !tile, vector<4xi8>
      %16 = vector.extract_strided_slice %5 {offsets = [12], sizes = [4], strides = [1]} : vector<16xi8> to vector<4xi8>
      %17 = arith.addi %4, %c12 : index
      %18 = arith.xori %17, %8 : index
      vector.store %16, %tile[%2, %18] {alignment = 4} : !tile, vector<4xi8>
    } {loop_annotation = #unrolled}
    %19 = memref.load %strength[%bx] : !strength
    %20 = arith.andi %19, %c7_i32 : i32
    %21 = arith.addi %20, %c2_i32 : i32
    gpu.barrier
    %22 = arith.andi %tx, %c30 : index
    %23 = arith.shli %22, %c1 : index
    %24 = vector.load %tile[%tx, %23] {alignment = 4} : !tile, vector<4xi8>
    %r = scf.for %edge = %c4 to %c64 step %c4 iter_args(%left = %24) -> (vector<4xi8>) {
      %25 = arith.xori %edge, %23 : index
      %26 = vector.load %tile[%tx, %25] {alignment = 4} : !tile, vector<4xi8>
      %27 = vector.extract %left[2] : i8 from vector<4xi8>
      %28 = arith.extui %27 : i8 to i32
      %29 = vector.extract %left[3] : i8 from vector<4xi8>
      %30 = arith.extui %29 : i8 to i32
      %31 = vector.extract %26[0] : i8 from vector<4xi8>
      %32 = arith.extui %31 : i8 to i32
      %33 = vector.extract %26[1] : i8 from vector<4xi8>
      %34 = arith.extui %33 : i8 to i32
      %35 = arith.subi %30, %32 : i32
      %36 = math.absi %35 : i32
      %37 = arith.cmpi slt, %36, %c160_i32 : i32
      %38 = arith.subi %28, %30 : i32
      %39 = math.absi %38 : i32
      %40 = arith.cmpi slt, %39, %c96_i32 : i32
      %41 = arith.andi %37, %40 : i1
      %42 = arith.subi %34, %32 : i32
      %43 = math.absi %42 : i32
      %44 = arith.cmpi slt, %43, %c96_i32 : i32
      %45 = arith.andi %41, %44 : i1
      %46 = arith.subi %32, %30 : i32
      %47 = arith.muli %46, %c4_i32 : i32
      %48 = arith.subi %28, %34 : i32
      %49 = arith.addi %47, %48 : i32
      %50 = arith.addi %49, %c4_i32 : i32
      %51 = arith.shrsi %50, %c3_i32 : i32
      %52 = arith.minsi %51, %21 : i32
      %53 = arith.subi %c0_i32, %21 : i32
      %54 = arith.maxsi %52, %53 : i32
      %55 = arith.select %45, %54, %c0_i32 : i32
      %56 = arith.addi %30, %55 : i32
      %57 = arith.maxsi %56, %c0_i32 : i32
      %58 = arith.minsi %57, %c255_i32 : i32
      %59 = arith.trunci %58 : i32 to i8
      %60 = arith.subi %32, %55 : i32
      %61 = arith.maxsi %60, %c0_i32 : i32
      %62 = arith.minsi %61, %c255_i32 : i32
      %63 = arith.trunci %62 : i32 to i8
      %64 = vector.insert %59, %left[3] : i8 into vector<4xi8>
      %65 = arith.subi %edge, %c4 : index
      %66 = arith.xori %65, %23 : index
      vector.store %64, %tile[%tx, %66] {alignment = 4} : !tile, vector<4xi8>
      %67 = vector.insert %63, %26[0] : i8 into vector<4xi8>
      scf.yield %67 : vector<4xi8>
    } {loop_annotation = #unrolled}
    %68 = arith.xori %23, %c60 : index
    vector.store %r, %tile[%tx, %68] {alignment = 4} : !tile, vector<4xi8>
    gpu.barrier
    scf.for %edge_2 = %c4 to %c64 step %c4 {
      %69 = arith.subi %edge_2, %c2 : index
      %70 = arith.subi %edge_2, %c1 : index
      %71 = arith.addi %edge_2, %c1 : index
      %72 = arith.andi %69, %c30 : index
      %73 = arith.shli %72, %c1 : index
      %74 = arith.xori %tx, %73 : index
      %75 = memref.load %tile[%69, %74] : !tile
      %76 = arith.extui %75 : i8 to i32
      %77 = arith.andi %70, %c30 : index
      %78 = arith.shli %77, %c1 : index
      %79 = arith.xori %tx, %78 : index
      %80 = memref.load %tile[%70, %79] : !tile
      %81 = arith.extui %80 : i8 to i32
      %82 = arith.andi %edge_2, %c30 : index
      %83 = arith.shli %82, %c1 : index
      %84 = arith.xori %tx, %83 : index
      %85 = memref.load %tile[%edge_2, %84] : !tile
      %86 = arith.extui %85 : i8 to i32
      %87 = arith.andi %71, %c30 : index
      %88 = arith.shli %87, %c1 : index
      %89 = arith.xori %tx, %88 : index
      %90 = memref.load %tile[%71, %89] : !tile
      %91 = arith.extui %90 : i8 to i32
      %92 = arith.subi %81, %86 : i32
      %93 = math.absi %92 : i32
      %94 = arith.cmpi slt, %93, %c160_i32 : i32
      %95 = arith.subi %76, %81 : i32
      %96 = math.absi %95 : i32
      %97 = arith.cmpi slt, %96, %c96_i32 : i32
      %98 = arith.andi %94, %97 : i1
      %99 = arith.subi %91, %86 : i32
      %100 = math.absi %99 : i32
      %101 = arith.cmpi slt, %100, %c96_i32 : i32
      %102 = arith.andi %98, %101 : i1
      %103 = arith.subi %86, %81 : i32
      %104 = arith.muli %103, %c4_i32 : i32
      %105 = arith.subi %76, %91 : i32
      %106 = arith.addi %104, %105 : i32
      %107 = arith.addi %106, %c4_i32 : i32
      %108 = arith.shrsi %107, %c3_i32 : i32
      %109 = arith.minsi %108, %21 : i32
      %110 = arith.subi %c0_i32, %21 : i32
      %111 = arith.maxsi %109, %110 : i32
      %112 = arith.select %102, %111, %c0_i32 : i32
      %113 = arith.addi %81, %112 : i32
      %114 = arith.maxsi %113, %c0_i32 : i32
      %115 = arith.minsi %114, %c255_i32 : i32
      %116 = arith.trunci %115 : i32 to i8
      %117 = arith.subi %86, %112 : i32
      %118 = arith.maxsi %117, %c0_i32 : i32
      %119 = arith.minsi %118, %c255_i32 : i32
      %120 = arith.trunci %119 : i32 to i8
      memref.store %116, %tile[%70, %79] : !tile
      memref.store %120, %tile[%edge_2, %84] : !tile
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %i_2 = %c0 to %c64 step %c16 {
      %121 = arith.shrui %tx, %c2 : index
      %122 = arith.addi %i_2, %121 : index
      %123 = arith.andi %tx, %c3 : index
      %124 = arith.muli %123, %c16 : index
      %125 = arith.andi %122, %c30 : index
      %126 = arith.shli %125, %c1 : index
      %127 = arith.xori %124, %126 : index
      %128 = vector.load %tile[%122, %127] {alignment = 4} : !tile, vector<4xi8>
      %129 = arith.addi %124, %c4 : index
      %130 = arith.xori %129, %126 : index
      %131 = vector.load %tile[%122, %130] {alignment = 4} : !tile, vector<4xi8>
      %132 = vector.shuffle %128, %131 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi8>, vector<4xi8>
      %133 = arith.addi %124, %c8 : index
      %134 = arith.xori %133, %126 : index
      %135 = vector.load %tile[%122, %134] {alignment = 4} : !tile, vector<4xi8>
      %136 = arith.addi %133, %c4 : index
      %137 = arith.xori %136, %126 : index
      %138 = vector.load %tile[%122, %137] {alignment = 4} : !tile, vector<4xi8>
      %139 = vector.shuffle %135, %138 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi8>, vector<4xi8>
      %140 = vector.shuffle %132, %139 [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] : vector<8xi8>, vector<8xi8>
      vector.store %140, %out[%bx, %122, %124] {alignment = 16} : !out, vector<16xi8>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
