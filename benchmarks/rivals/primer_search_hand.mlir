// Shift-or search with one mismatch: each thread finds the longest prefix of its own 32-letter primer in its own read of 128 letters.
// By hand: the masks are stored letter by letter; the reads have rows of 144 and are loaded 16 at a time.
!reads = memref<8192x128x128xi8>
!primers = memref<8192x2x128x16xi8>
!out = memref<8192x128xi32>
!text = memref<128x144xi8, #gpu.address_space<workgroup>>
!masks = memref<16x128xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @primer_search(%reads: !reads {llvm.noalias}, %primers: !primers {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%text: !text, %masks: !masks) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %k6 = arith.constant -1 : i32
    %c2 = arith.constant 2 : index
    %c15 = arith.constant 15 : index
    %k9 = arith.constant 1 : i32
    %k10 = arith.constant 32 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %c0 to %c8 step %c1 {
      %3 = arith.muli %i1, %c16 : index
      %4 = arith.shrui %tx, %c3 : index
      %5 = arith.addi %3, %4 : index
      %6 = arith.andi %tx, %c7 : index
      %7 = arith.muli %6, %c16 : index
      %8 = vector.load %reads[%bx, %5, %7] {alignment = 16} : !reads, vector<16xi8>
      vector.store %8, %text[%5, %7] {alignment = 16} : !text, vector<16xi8>
    } {loop_annotation = #unrolled}
    scf.for %i9 = %c0 to %c16 step %c1 {
      memref.store %k6, %masks[%i9, %tx] : !masks
    } {loop_annotation = #unrolled}
    scf.for %i11 = %c0 to %c2 step %c1 {
      %13 = vector.load %primers[%bx, %i11, %tx, %c0] {alignment = 16} : !primers, vector<16xi8>
      scf.for %i14 = %c0 to %c16 step %c1 {
        %16 = vector.extract %13[%i14] : i8 from vector<16xi8>
        %17 = arith.index_castui %16 : i8 to index
        %18 = arith.andi %17, %c15 : index
        %19 = memref.load %masks[%18, %tx] : !masks
        %20 = arith.muli %i11, %c16 : index
        %21 = arith.addi %20, %i14 : index
        %22 = arith.index_castui %21 : index to i32
        %23 = arith.shli %k9, %22 : i32
        %24 = arith.xori %19, %23 : i32
        memref.store %24, %masks[%18, %tx] : !masks
      } {loop_annotation = #unrolled}
    }
    gpu.barrier
    %r29:3 = scf.for %i25 = %c0 to %c8 step %c1 iter_args(%a26 = %k6, %a27 = %k6, %a28 = %k6) -> (i32, i32, i32) {
      %30 = arith.muli %i25, %c16 : index
      %31 = vector.load %text[%tx, %30] {alignment = 16} : !text, vector<16xi8>
      %r36:3 = scf.for %i32 = %c0 to %c16 step %c1 iter_args(%a33 = %a26, %a34 = %a27, %a35 = %a28) -> (i32, i32, i32) {
        %37 = vector.extract %31[%i32] : i8 from vector<16xi8>
        %38 = arith.index_castui %37 : i8 to index
        %39 = arith.andi %38, %c15 : index
        %40 = memref.load %masks[%39, %tx] : !masks
        %41 = arith.shli %a34, %k9 : i32
        %42 = arith.ori %41, %40 : i32
        %43 = arith.shli %a33, %k9 : i32
        %44 = arith.andi %42, %43 : i32
        %45 = arith.ori %43, %40 : i32
        %46 = arith.andi %a35, %44 : i32
        scf.yield %45, %44, %46 : i32, i32, i32
      } {loop_annotation = #unrolled}
      scf.yield %r36#0, %r36#1, %r36#2 : i32, i32, i32
    }
    %47 = arith.xori %r29#2, %k6 : i32
    %48 = math.ctlz %47 : i32
    %49 = arith.subi %k10, %48 : i32
    memref.store %49, %out[%bx, %tx] : !out
    gpu.return
  }
}
