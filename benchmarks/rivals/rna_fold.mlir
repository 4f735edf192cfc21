// Nussinov folding of an RNA of 64 bases: the most base pairs of each span, from the best of all its splits.
!in = memref<8192x64xi8>
!out = memref<8192x64xi16>
!pairs = memref<64x64xi16, #gpu.address_space<workgroup>>
!bases = memref<64xi8, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @rna_fold(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%pairs: !pairs, %bases: !bases) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c3_i8 = arith.constant 3 : i8
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c0_i16 = arith.constant 0 : i16
    %c63 = arith.constant 63 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = memref.load %in[%bx, %tx] : !in
    %2 = arith.andi %1, %c3_i8 : i8
    memref.store %2, %bases[%tx] : !bases
    scf.for %span = %c0 to %c4 step %c1 {
      %3 = arith.addi %tx, %span : index
      %4 = arith.cmpi ult, %3, %c64 : index
      scf.if %4 {
        memref.store %c0_i16, %pairs[%tx, %3] : !pairs
      }
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %span_2 = %c4 to %c64 step %c1 {
      %5 = arith.addi %tx, %span_2 : index
      %6 = arith.cmpi ult, %5, %c64 : index
      scf.if %6 {
        %7 = arith.addi %tx, %c1 : index
        %8 = arith.subi %5, %c1 : index
        %9 = memref.load %pairs[%7, %8] : !pairs
        %10 = arith.extui %9 : i16 to i32
        %11 = memref.load %bases[%5] : !bases
        %12 = arith.addi %2, %11 : i8
        %13 = arith.cmpi eq, %12, %c3_i8 : i8
        %14 = arith.extui %13 : i1 to i32
        %15 = arith.addi %10, %14 : i32
        %r = scf.for %split = %c0 to %span_2 step %c1 iter_args(%best = %15) -> (i32) {
          %16 = arith.addi %tx, %split : index
          %17 = memref.load %pairs[%tx, %16] : !pairs
          %18 = arith.extui %17 : i16 to i32
          %19 = arith.addi %16, %c1 : index
          %20 = memref.load %pairs[%19, %5] : !pairs
          %21 = arith.extui %20 : i16 to i32
          %22 = arith.addi %18, %21 : i32
          %23 = arith.maxsi %best, %22 : i32
          scf.yield %23 : i32
        }
        %24 = arith.trunci %r : i32 to i16
        memref.store %24, %pairs[%tx, %5] : !pairs
      }
      gpu.barrier
    }
    %25 = memref.load %pairs[%tx, %c63] : !pairs
    memref.store %25, %out[%bx, %tx] : !out
    gpu.return
  }
}
