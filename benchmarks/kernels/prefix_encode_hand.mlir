// Prefix coding of bytes: each thread packs the codes of 64 symbols into a slot of 16 words, and the slots are copied out.
// By hand: a code and its length share a word; the slots are columns, in rows of 130 words.
!in = memref<16384x4x128x16xi8>
!book = memref<2x256xi8>
!out = memref<16384x2048xi32>
!sizes = memref<16384x128xi32>
!entries = memref<256xi32, #gpu.address_space<workgroup>>
!slots = memref<16x130xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @prefix_encode(%in: !in {llvm.noalias}, %book: !book {llvm.noalias}, %out: !out {llvm.noalias}, %sizes: !sizes {llvm.noalias})
      workgroup(%entries: !entries, %slots: !slots) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 16384, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c256 = arith.constant 256 : index
    %c128 = arith.constant 128 : index
    %c1 = arith.constant 1 : index
    %c6_i32 = arith.constant 6 : i32
    %c3_i32 = arith.constant 3 : i32
    %c1_i32 = arith.constant 1 : i32
    %c16_i32 = arith.constant 16 : i32
    %c16 = arith.constant 16 : index
    %c0_i32 = arith.constant 0 : i32
    %c0_i64 = arith.constant 0 : i64
    %c4 = arith.constant 4 : index
    %c65535_i32 = arith.constant 65535 : i32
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
      %11 = arith.shli %5, %c16_i32 : i32
      %12 = arith.ori %10, %11 : i32
      memref.store %12, %entries[%1] : !entries
    } {loop_annotation = #unrolled}
    scf.for %w = %c0 to %c16 step %c1 {
      memref.store %c0_i32, %slots[%w, %tx] : !slots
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
          %18 = memref.load %entries[%17] : !entries
          %19 = arith.andi %18, %c65535_i32 : i32
          %20 = arith.shrui %18, %c16_i32 : i32
          %21 = arith.extui %20 : i32 to i64
          %22 = arith.shli %bits_3, %21 : i64
          %23 = arith.extui %19 : i32 to i64
          %24 = arith.ori %22, %23 : i64
          %25 = arith.addi %used_3, %20 : i32
          scf.yield %24, %25 : i64, i32
        } {loop_annotation = #unrolled}
        %26 = arith.shrui %r_3#1, %c5_i32 : i32
        %27 = arith.shrui %used_2, %c5_i32 : i32
        %28 = arith.cmpi ne, %26, %27 : i32
        scf.if %28 {
          %29 = arith.andi %r_3#1, %c31_i32 : i32
          %30 = arith.extui %29 : i32 to i64
          %31 = arith.shrui %r_3#0, %30 : i64
          %32 = arith.trunci %31 : i64 to i32
          %33 = arith.index_castui %27 : i32 to index
          memref.store %32, %slots[%33, %tx] : !slots
        }
        scf.yield %r_3#0, %r_3#1 : i64, i32
      } {loop_annotation = #unrolled}
      scf.yield %r_2#0, %r_2#1 : i64, i32
    }
    %34 = arith.andi %r#1, %c31_i32 : i32
    %35 = arith.cmpi ne, %34, %c0_i32 : i32
    scf.if %35 {
      %36 = arith.trunci %r#0 : i64 to i32
      %37 = arith.subi %c32_i32, %34 : i32
      %38 = arith.shli %36, %37 : i32
      %39 = arith.shrui %r#1, %c5_i32 : i32
      %40 = arith.index_castui %39 : i32 to index
      memref.store %38, %slots[%40, %tx] : !slots
    }
    memref.store %r#1, %sizes[%bx, %tx] : !sizes
    gpu.barrier
    scf.for %i_2 = %c0 to %c4 step %c1 {
      %41 = arith.muli %i_2, %c32 : index
      %42 = arith.shrui %tx, %c2 : index
      %43 = arith.addi %41, %42 : index
      %44 = arith.andi %tx, %c3 : index
      %45 = arith.muli %44, %c4 : index
      %46 = memref.load %slots[%45, %43] : !slots
      %47 = arith.addi %45, %c1 : index
      %48 = memref.load %slots[%47, %43] : !slots
      %49 = arith.addi %45, %c2 : index
      %50 = memref.load %slots[%49, %43] : !slots
      %51 = arith.addi %45, %c3 : index
      %52 = memref.load %slots[%51, %43] : !slots
      %53 = vector.from_elements %46, %48, %50, %52 : vector<4xi32>
      %54 = arith.muli %i_2, %c512 : index
      %55 = arith.muli %tx, %c4 : index
      %56 = arith.addi %54, %55 : index
      vector.store %53, %out[%bx, %56] {alignment = 16} : !out, vector<4xi32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
