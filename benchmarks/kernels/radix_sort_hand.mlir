// Block radix sort of 1024 keys on their low 16 bits, four bits a pass, with 16-bit counters for each thread.
// By hand: a whole word for each counter, and an XOR on the 16-byte pieces of both buffers.
!in = memref<16384x1024xi32>
!out = memref<16384x1024xi32>
!counts = memref<16x128xi32, #gpu.address_space<workgroup>>
!keys = memref<1024xi32, #gpu.address_space<workgroup>>
!totals = memref<4xi32, #gpu.address_space<workgroup>>
!key = memref<8xi32>
!rank = memref<8xi32>
!run = memref<16xi32>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @radix_sort(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%counts: !counts, %keys: !keys, %totals: !totals) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 16384, 1, 1>} {
    %c8 = arith.constant 8 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1024 = arith.constant 1024 : index
    %c17 = arith.constant 17 : index
    %cm1640531535_i32 = arith.constant -1640531535 : i32
    %c15_i32 = arith.constant 15 : i32
    %cm2048144789_i32 = arith.constant -2048144789 : i32
    %c13_i32 = arith.constant 13 : i32
    %c16 = arith.constant 16 : index
    %c4 = arith.constant 4 : index
    %c0_i32 = arith.constant 0 : i32
    %c5 = arith.constant 5 : index
    %c2 = arith.constant 2 : index
    %c1_i32 = arith.constant 1 : i32
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %c31 = arith.constant 31 : index
    %c32_i32 = arith.constant 32 : i32
    %c12 = arith.constant 12 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %key = memref.alloca() : !key
    %rank = memref.alloca() : !rank
    %run = memref.alloca() : !run
    %1 = arith.muli %tx, %c8 : index
    %2 = vector.load %in[%bx, %1] {alignment = 16} : !in, vector<8xi32>
    scf.for %j = %c0 to %c8 step %c1 {
      %3 = vector.extract %2[%j] : i32 from vector<8xi32>
      %4 = arith.muli %bx, %c1024 : index
      %5 = arith.addi %4, %1 : index
      %6 = arith.addi %5, %j : index
      %7 = arith.muli %6, %c17 : index
      %8 = arith.index_castui %7 : index to i32
      %9 = arith.addi %3, %8 : i32
      %10 = arith.muli %9, %cm1640531535_i32 : i32
      %11 = arith.shrui %10, %c15_i32 : i32
      %12 = arith.xori %10, %11 : i32
      %13 = arith.muli %12, %cm2048144789_i32 : i32
      %14 = arith.shrui %13, %c13_i32 : i32
      %15 = arith.xori %13, %14 : i32
      memref.store %15, %key[%j] : !key
    } {loop_annotation = #unrolled}
    scf.for %shift = %c0 to %c16 step %c4 {
      scf.for %d = %c0 to %c16 step %c1 {
        %16 = arith.shrui %tx, %c5 : index
        %17 = arith.shli %16, %c2 : index
        %18 = arith.xori %tx, %17 : index
        memref.store %c0_i32, %counts[%d, %18] : !counts
      } {loop_annotation = #unrolled}
      scf.for %j_2 = %c0 to %c8 step %c1 {
        %19 = memref.load %key[%j_2] : !key
        %20 = arith.index_castui %shift : index to i32
        %21 = arith.shrui %19, %20 : i32
        %22 = arith.andi %21, %c15_i32 : i32
        %23 = arith.index_castui %22 : i32 to index
        %24 = arith.shrui %tx, %c5 : index
        %25 = arith.shli %24, %c2 : index
        %26 = arith.xori %tx, %25 : index
        %27 = memref.load %counts[%23, %26] : !counts
        memref.store %27, %rank[%j_2] : !rank
        %28 = arith.addi %27, %c1_i32 : i32
        memref.store %28, %counts[%23, %26] : !counts
      } {loop_annotation = #unrolled}
      gpu.barrier
      // Each thread scans sixteen neighbouring counters.
      %29 = arith.shrui %tx, %c3 : index
      %30 = arith.andi %tx, %c7 : index
      %31 = arith.muli %30, %c16 : index
      %32 = arith.shrui %31, %c5 : index
      %33 = arith.shli %32, %c2 : index
      %34 = arith.xori %31, %33 : index
      %35 = vector.load %counts[%29, %34] {alignment = 16} : !counts, vector<4xi32>
      %36 = arith.addi %31, %c4 : index
      %37 = arith.shrui %36, %c5 : index
      %38 = arith.shli %37, %c2 : index
      %39 = arith.xori %36, %38 : index
      %40 = vector.load %counts[%29, %39] {alignment = 16} : !counts, vector<4xi32>
      %41 = vector.shuffle %35, %40 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi32>, vector<4xi32>
      %42 = arith.addi %31, %c8 : index
      %43 = arith.shrui %42, %c5 : index
      %44 = arith.shli %43, %c2 : index
      %45 = arith.xori %42, %44 : index
      %46 = vector.load %counts[%29, %45] {alignment = 16} : !counts, vector<4xi32>
      %47 = arith.addi %42, %c4 : index
      %48 = arith.shrui %47, %c5 : index
      %49 = arith.shli %48, %c2 : index
      %50 = arith.xori %47, %49 : index
      %51 = vector.load %counts[%29, %50] {alignment = 16} : !counts, vector<4xi32>
      %52 = vector.shuffle %46, %51 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi32>, vector<4xi32>
      %53 = vector.shuffle %41, %52 [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] : vector<8xi32>, vector<8xi32>
      %r = scf.for %j_3 = %c0 to %c16 step %c1 iter_args(%sum = %c0_i32) -> (i32) {
        %54 = vector.extract %53[%j_3] : i32 from vector<16xi32>
        %55 = arith.addi %sum, %54 : i32
        scf.yield %55 : i32
      } {loop_annotation = #unrolled}
      %r_2 = scf.for %j_4 = %c0 to %c5 step %c1 iter_args(%upto = %r) -> (i32) {
        %56 = arith.shli %c1, %j_4 : index
        %57 = arith.andi %tx, %c31 : index
        %58 = arith.cmpi uge, %57, %56 : index
        %59 = arith.index_castui %56 : index to i32
        %60, %valid = gpu.shuffle up %upto, %59, %c32_i32 : i32
        %61 = arith.addi %upto, %60 : i32
        %62 = arith.select %58, %61, %upto : i32
        scf.yield %62 : i32
      } {loop_annotation = #unrolled}
      %63 = arith.andi %tx, %c31 : index
      %64 = arith.cmpi eq, %63, %c31 : index
      scf.if %64 {
        %65 = arith.shrui %tx, %c5 : index
        memref.store %r_2, %totals[%65] : !totals
      }
      gpu.barrier
      %66 = arith.subi %r_2, %r : i32
      %r_3 = scf.for %w = %c0 to %c3 step %c1 iter_args(%base = %66) -> (i32) {
        %67 = memref.load %totals[%w] : !totals
        %68 = arith.shrui %tx, %c5 : index
        %69 = arith.cmpi ult, %w, %68 : index
        %70 = arith.addi %base, %67 : i32
        %71 = arith.select %69, %70, %base : i32
        scf.yield %71 : i32
      } {loop_annotation = #unrolled}
      %r_4 = scf.for %j_5 = %c0 to %c16 step %c1 iter_args(%base_2 = %r_3) -> (i32) {
        memref.store %base_2, %run[%j_5] : !run
        %72 = vector.extract %53[%j_5] : i32 from vector<16xi32>
        %73 = arith.addi %base_2, %72 : i32
        scf.yield %73 : i32
      } {loop_annotation = #unrolled}
      %74 = vector.load %run[%c0] : !run, vector<16xi32>
      %75 = vector.extract_strided_slice %74 {offsets = [0], sizes = [4], strides = [1]} : vector<16xi32> to vector<4xi32>
      vector.store %75, %counts[%29, %34] {alignment = 16} : !counts, vector<4xi32>
      %76 = vector.extract_strided_slice %74 {offsets = [4], sizes = [4], strides = [1]} : vector<16xi32> to vector<4xi32>
      vector.store %76, %counts[%29, %39] {alignment = 16} : !counts, vector<4xi32>
      %77 = vector.extract_strided_slice %74 {offsets = [8], sizes = [4], strides = [1]} : vector<16xi32> to vector<4xi32>
      vector.store %77, %counts[%29, %45] {alignment = 16} : !counts, vector<4xi32>
      %78 = vector.extract_strided_slice %74 {offsets = [12], sizes = [4], strides = [1]} : vector<16xi32> to vector<4xi32>
      %79 = arith.addi %31, %c12 : index
      %80 = arith.shrui %79, %c5 : index
      %81 = arith.shli %80, %c2 : index
      %82 = arith.xori %79, %81 : index
      vector.store %78, %counts[%29, %82] {alignment = 16} : !counts, vector<4xi32>
      gpu.barrier
      scf.for %j_6 = %c0 to %c8 step %c1 {
        %83 = memref.load %key[%j_6] : !key
        %84 = memref.load %rank[%j_6] : !rank
        %85 = memref.load %key[%j_6] : !key
        %86 = arith.index_castui %shift : index to i32
        %87 = arith.shrui %85, %86 : i32
        %88 = arith.andi %87, %c15_i32 : i32
        %89 = arith.index_castui %88 : i32 to index
        %90 = arith.shrui %tx, %c5 : index
        %91 = arith.shli %90, %c2 : index
        %92 = arith.xori %tx, %91 : index
        %93 = memref.load %counts[%89, %92] : !counts
        %94 = arith.addi %84, %93 : i32
        %95 = arith.index_castui %94 : i32 to index
        %96 = arith.shrui %95, %c3 : index
        %97 = arith.andi %96, %c4 : index
        %98 = arith.xori %95, %97 : index
        memref.store %83, %keys[%98] : !keys
      } {loop_annotation = #unrolled}
      gpu.barrier
      %99 = arith.shrui %1, %c3 : index
      %100 = arith.andi %99, %c4 : index
      %101 = arith.xori %1, %100 : index
      %102 = vector.load %keys[%101] {alignment = 16} : !keys, vector<4xi32>
      %103 = arith.addi %1, %c4 : index
      %104 = arith.shrui %103, %c3 : index
      %105 = arith.andi %104, %c4 : index
      %106 = arith.xori %103, %105 : index
      %107 = vector.load %keys[%106] {alignment = 16} : !keys, vector<4xi32>
      %108 = vector.shuffle %102, %107 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi32>, vector<4xi32>
      vector.store %108, %key[%c0] : !key, vector<8xi32>
    }
    %109 = vector.load %key[%c0] : !key, vector<8xi32>
    vector.store %109, %out[%bx, %1] {alignment = 16} : !out, vector<8xi32>
    gpu.return
  }
}
