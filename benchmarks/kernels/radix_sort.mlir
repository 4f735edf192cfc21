// Block radix sort of 1024 keys on their low 16 bits, four bits a pass, with 16-bit counters for each thread.
!in = memref<16384x1024xi32>
!out = memref<16384x1024xi32>
!counts = memref<16x128xi16, #gpu.address_space<workgroup>>
!keys = memref<1024xi32, #gpu.address_space<workgroup>>
!totals = memref<4xi32, #gpu.address_space<workgroup>>
!key = memref<8xi32>
!rank = memref<8xi32>
!run = memref<16xi16>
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
    %c0_i16 = arith.constant 0 : i16
    %c1_i16 = arith.constant 1 : i16
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %c0_i32 = arith.constant 0 : i32
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c32_i32 = arith.constant 32 : i32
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
        memref.store %c0_i16, %counts[%d, %tx] : !counts
      } {loop_annotation = #unrolled}
      scf.for %j_2 = %c0 to %c8 step %c1 {
        %16 = memref.load %key[%j_2] : !key
        %17 = arith.index_castui %shift : index to i32
        %18 = arith.shrui %16, %17 : i32
        %19 = arith.andi %18, %c15_i32 : i32
        %20 = arith.index_castui %19 : i32 to index
        %21 = memref.load %counts[%20, %tx] : !counts
        %22 = arith.extui %21 : i16 to i32
        memref.store %22, %rank[%j_2] : !rank
        %23 = arith.addi %21, %c1_i16 : i16
        memref.store %23, %counts[%20, %tx] : !counts
      } {loop_annotation = #unrolled}
      gpu.barrier
      // Each thread scans sixteen neighbouring counters.
      %24 = arith.shrui %tx, %c3 : index
      %25 = arith.andi %tx, %c7 : index
      %26 = arith.muli %25, %c16 : index
      %27 = vector.load %counts[%24, %26] {alignment = 16} : !counts, vector<16xi16>
      %r = scf.for %j_3 = %c0 to %c16 step %c1 iter_args(%sum = %c0_i32) -> (i32) {
        %28 = vector.extract %27[%j_3] : i16 from vector<16xi16>
        %29 = arith.extui %28 : i16 to i32
        %30 = arith.addi %sum, %29 : i32
        scf.yield %30 : i32
      } {loop_annotation = #unrolled}
      %r_2 = scf.for %j_4 = %c0 to %c5 step %c1 iter_args(%upto = %r) -> (i32) {
        %31 = arith.shli %c1, %j_4 : index
        %32 = arith.andi %tx, %c31 : index
        %33 = arith.cmpi uge, %32, %31 : index
        %34 = arith.index_castui %31 : index to i32
        %35, %valid = gpu.shuffle up %upto, %34, %c32_i32 : i32
        %36 = arith.addi %upto, %35 : i32
        %37 = arith.select %33, %36, %upto : i32
        scf.yield %37 : i32
      } {loop_annotation = #unrolled}
      %38 = arith.andi %tx, %c31 : index
      %39 = arith.cmpi eq, %38, %c31 : index
      scf.if %39 {
        %40 = arith.shrui %tx, %c5 : index
        memref.store %r_2, %totals[%40] : !totals
      }
      gpu.barrier
      %41 = arith.subi %r_2, %r : i32
      %r_3 = scf.for %w = %c0 to %c3 step %c1 iter_args(%base = %41) -> (i32) {
        %42 = memref.load %totals[%w] : !totals
        %43 = arith.shrui %tx, %c5 : index
        %44 = arith.cmpi ult, %w, %43 : index
        %45 = arith.addi %base, %42 : i32
        %46 = arith.select %44, %45, %base : i32
        scf.yield %46 : i32
      } {loop_annotation = #unrolled}
      %r_4 = scf.for %j_5 = %c0 to %c16 step %c1 iter_args(%base_2 = %r_3) -> (i32) {
        %47 = arith.trunci %base_2 : i32 to i16
        memref.store %47, %run[%j_5] : !run
        %48 = vector.extract %27[%j_5] : i16 from vector<16xi16>
        %49 = arith.extui %48 : i16 to i32
        %50 = arith.addi %base_2, %49 : i32
        scf.yield %50 : i32
      } {loop_annotation = #unrolled}
      %51 = vector.load %run[%c0] : !run, vector<16xi16>
      vector.store %51, %counts[%24, %26] {alignment = 16} : !counts, vector<16xi16>
      gpu.barrier
      scf.for %j_6 = %c0 to %c8 step %c1 {
        %52 = memref.load %key[%j_6] : !key
        %53 = memref.load %rank[%j_6] : !rank
        %54 = memref.load %key[%j_6] : !key
        %55 = arith.index_castui %shift : index to i32
        %56 = arith.shrui %54, %55 : i32
        %57 = arith.andi %56, %c15_i32 : i32
        %58 = arith.index_castui %57 : i32 to index
        %59 = memref.load %counts[%58, %tx] : !counts
        %60 = arith.extui %59 : i16 to i32
        %61 = arith.addi %53, %60 : i32
        %62 = arith.index_castui %61 : i32 to index
        memref.store %52, %keys[%62] : !keys
      } {loop_annotation = #unrolled}
      gpu.barrier
      %63 = vector.load %keys[%1] {alignment = 16} : !keys, vector<8xi32>
      vector.store %63, %key[%c0] : !key, vector<8xi32>
    }
    %64 = vector.load %key[%c0] : !key, vector<8xi32>
    vector.store %64, %out[%bx, %1] {alignment = 16} : !out, vector<8xi32>
    gpu.return
  }
}
