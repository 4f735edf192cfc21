// Matrix times vector with vector-quantized weights: each byte picks eight f16 weights from a codebook, and a warp has a row.
// By hand: the activations are ordered by piece and then by lane, in rows of 33 pieces.
!codes = memref<65536x1024xi8>
!codebook = memref<256x8xf16>
!x = memref<8192xf16>
!out = memref<65536xf32>
!book = memref<256x8xf16, #gpu.address_space<workgroup>>
!input = memref<2x16x33x8xf16, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @codebook_gemv(%codes: !codes {llvm.noalias}, %codebook: !codebook {llvm.noalias}, %x: !x {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%book: !book, %input: !input) kernel
      attributes {known_block_size = array<i32: 512, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c256 = arith.constant 256 : index
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %c4096 = arith.constant 4096 : index
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    %c4 = arith.constant 4 : index
    %c15 = arith.constant 15 : index
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c16 = arith.constant 16 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c512 = arith.constant 512 : index
    %c0_0_f16 = arith.constant dense<0.0> : vector<8xf16>
    %c32_i32 = arith.constant 32 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = arith.cmpi ult, %tx, %c256 : index
    scf.if %1 {
      %2 = vector.load %codebook[%tx, %c0] {alignment = 16} : !codebook, vector<8xf16>
      vector.store %2, %book[%tx, %c0] {alignment = 16} : !book, vector<8xf16>
    }
    scf.for %i = %c0 to %c2 step %c1 {
      %3 = arith.muli %i, %c4096 : index
      %4 = arith.muli %tx, %c8 : index
      %5 = arith.addi %3, %4 : index
      %6 = vector.load %x[%5] {alignment = 16} : !x, vector<8xf16>
      %7 = arith.muli %i, %c32 : index
      %8 = arith.shrui %tx, %c4 : index
      %9 = arith.addi %7, %8 : index
      %10 = arith.andi %tx, %c15 : index
      %11 = arith.shrui %9, %c5 : index
      %12 = arith.andi %9, %c31 : index
      vector.store %6, %input[%11, %10, %12, %c0] {alignment = 16} : !input, vector<8xf16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %13 = arith.andi %tx, %c31 : index
    %14 = arith.muli %bx, %c16 : index
    %15 = arith.shrui %tx, %c5 : index
    %16 = arith.addi %14, %15 : index
    %r = scf.for %half = %c0 to %c2 step %c1 iter_args(%sum = %c0_0_f32) -> (f32) {
      %17 = arith.muli %half, %c512 : index
      %18 = arith.muli %13, %c16 : index
      %19 = arith.addi %17, %18 : index
      %20 = vector.load %codes[%16, %19] {alignment = 16} : !codes, vector<16xi8>
      %r_2 = scf.for %k = %c0 to %c16 step %c1 iter_args(%part = %c0_0_f16) -> (vector<8xf16>) {
        %21 = vector.extract %20[%k] : i8 from vector<16xi8>
        %22 = arith.extui %21 : i8 to i32
        %23 = arith.index_castui %22 : i32 to index
        %24 = vector.load %book[%23, %c0] {alignment = 16} : !book, vector<8xf16>
        %25 = arith.muli %half, %c32 : index
        %26 = arith.addi %25, %13 : index
        %27 = arith.shrui %26, %c5 : index
        %28 = arith.andi %26, %c31 : index
        %29 = vector.load %input[%27, %k, %28, %c0] {alignment = 16} : !input, vector<8xf16>
        %30 = vector.fma %24, %29, %part : vector<8xf16>
        scf.yield %30 : vector<8xf16>
      } {loop_annotation = #unrolled}
      %31 = arith.extf %r_2 : vector<8xf16> to vector<8xf32>
      %r_3 = scf.for %k_2 = %c0 to %c8 step %c1 iter_args(%sum_2 = %sum) -> (f32) {
        %32 = vector.extract %31[%k_2] : f32 from vector<8xf32>
        %33 = arith.addf %sum_2, %32 : f32
        scf.yield %33 : f32
      } {loop_annotation = #unrolled}
      scf.yield %r_3 : f32
    }
    %r_4 = scf.for %k_3 = %c0 to %c5 step %c1 iter_args(%sum_3 = %r) -> (f32) {
      %34 = arith.shli %c1, %k_3 : index
      %35 = arith.index_castui %34 : index to i32
      %36, %valid = gpu.shuffle xor %sum_3, %35, %c32_i32 : f32
      %37 = arith.addf %sum_3, %36 : f32
      scf.yield %37 : f32
    } {loop_annotation = #unrolled}
    %38 = arith.cmpi eq, %13, %c0 : index
    scf.if %38 {
      memref.store %r_4, %out[%16] : !out
    }
    gpu.return
  }
}
