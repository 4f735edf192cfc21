// Prefix coding of bytes: each thread packs the codes of 64 symbols into a slot of 16 words, and the slots are copied out.
!in = memref<16384x4x128x16xi8>
!book = memref<2x256xi8>
!out = memref<16384x2048xi32>
!sizes = memref<16384x128xi32>
!codes = memref<256xi16, #gpu.address_space<workgroup>>
!lengths = memref<256xi16, #gpu.address_space<workgroup>>
!slots = memref<128x16xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @prefix_encode(%in: !in {llvm.noalias}, %book: !book {llvm.noalias}, %out: !out {llvm.noalias}, %sizes: !sizes {llvm.noalias})
      workgroup(%codes: !codes, %lengths: !lengths, %slots: !slots) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 16384, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c256 = arith.constant 256 : index
    %c128 = arith.constant 128 : index
    %c1 = arith.constant 1 : index
    %c6_i32 = arith.constant 6 : i32
    %c3_i32 = arith.constant 3 : i32
    %c1_i32 = arith.constant 1 : i32
    %c16 = arith.constant 16 : index
    %c0_i32 = arith.constant 0 : i32
    %c0_i64 = arith.constant 0 : i64
    %c4 = arith.constant 4 : index
    %c5_i32 = arith.constant 5 : i32
    %c31_i32 = arith.constant 31 : i32
    %c32_i32 = arith.constant 32 : i32
    %c32 = arith.constant 32 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c512 = arith.constant 512 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i = %c0 to %c256 step %c128 {
      %1 = arith.addi %i, %tx : index
      %2 = memref.load %book[%c1, %1] : !book
      %3 = arith.extui %2 : i8 to i32
      %4 = arith.remui %3, %c6_i32 : i32
      %5 = arith.addi %4, %c3_i32 : i32
      %6 = memref.load %book[%c0, %1] : !book
      %7 = arith.extui %6 : i8 to i32
      %8 = arith.shli %c1_i32, %5 : i32
      %9 = arith.subi %8, %c1_i32 : i32
      %10 = arith.andi %7, %9 : i32
      %11 = arith.trunci %10 : i32 to i16
      memref.store %11, %codes[%1] : !codes
      %12 = arith.trunci %5 : i32 to i16
      memref.store %12, %lengths[%1] : !lengths
    } {loop_annotation = #unrolled}
    scf.for %w = %c0 to %c16 step %c1 {
      memref.store %c0_i32, %slots[%tx, %w] : !slots
    } {loop_annotation = #unrolled}
    gpu.barrier
    %r:2 = scf.for %chunk = %c0 to %c4 step %c1 iter_args(%bits = %c0_i64, %used = %c0_i32) -> (i64, i32) {
      %13 = vector.load %in[%bx, %chunk, %tx, %c0] {alignment = 16} : !in, vector<16xi8>
      %r_2:2 = scf.for %k = %c0 to %c16 step %c4 iter_args(%bits_2 = %bits, %used_2 = %used) -> (i64, i32) {
        %r_3:2 = scf.for %j = %c0 to %c4 step %c1 iter_args(%bits_3 = %bits_2, %used_3 = %used_2) -> (i64, i32) {
          %14 = arith.addi %k, %j : index
          %15 = vector.extract %13[%14] : i8 from vector<16xi8>
          %16 = arith.extui %15 : i8 to i32
          %17 = arith.index_castui %16 : i32 to index
          %18 = memref.load %codes[%17] : !codes
          %19 = arith.extui %18 : i16 to i32
          %20 = memref.load %lengths[%17] : !lengths
          %21 = arith.extui %20 : i16 to i32
          %22 = arith.extui %21 : i32 to i64
          %23 = arith.shli %bits_3, %22 : i64
          %24 = arith.extui %19 : i32 to i64
          %25 = arith.ori %23, %24 : i64
          %26 = arith.addi %used_3, %21 : i32
          scf.yield %25, %26 : i64, i32
        } {loop_annotation = #unrolled}
        %27 = arith.shrui %r_3#1, %c5_i32 : i32
        %28 = arith.shrui %used_2, %c5_i32 : i32
        %29 = arith.cmpi ne, %27, %28 : i32
        scf.if %29 {
          %30 = arith.andi %r_3#1, %c31_i32 : i32
          %31 = arith.extui %30 : i32 to i64
          %32 = arith.shrui %r_3#0, %31 : i64
          %33 = arith.trunci %32 : i64 to i32
          %34 = arith.index_castui %28 : i32 to index
          memref.store %33, %slots[%tx, %34] : !slots
        }
        scf.yield %r_3#0, %r_3#1 : i64, i32
      } {loop_annotation = #unrolled}
      scf.yield %r_2#0, %r_2#1 : i64, i32
    }
    %35 = arith.andi %r#1, %c31_i32 : i32
    %36 = arith.cmpi ne, %35, %c0_i32 : i32
    scf.if %36 {
      %37 = arith.trunci %r#0 : i64 to i32
      %38 = arith.subi %c32_i32, %35 : i32
      %39 = arith.shli %37, %38 : i32
      %40 = arith.shrui %r#1, %c5_i32 : i32
      %41 = arith.index_castui %40 : i32 to index
      memref.store %39, %slots[%tx, %41] : !slots
    }
    memref.store %r#1, %sizes[%bx, %tx] : !sizes
    gpu.barrier
    scf.for %i_2 = %c0 to %c4 step %c1 {
      %42 = arith.muli %i_2, %c32 : index
      %43 = arith.shrui %tx, %c2 : index
      %44 = arith.addi %42, %43 : index
      %45 = arith.andi %tx, %c3 : index
      %46 = arith.muli %45, %c4 : index
      %47 = vector.load %slots[%44, %46] {alignment = 16} : !slots, vector<4xi32>
      %48 = arith.muli %i_2, %c512 : index
      %49 = arith.muli %tx, %c4 : index
      %50 = arith.addi %48, %49 : index
      vector.store %47, %out[%bx, %50] {alignment = 16} : !out, vector<4xi32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
