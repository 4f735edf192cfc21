// Matrix times vector with vector-quantized weights: each byte picks eight f16 weights from a codebook, and a warp has a row.
!codes = memref<65536x1024xi8>
!codebook = memref<256x8xf16>
!x = memref<8192xf16>
!out = memref<65536xf32>
!book = memref<256x8xf16, #gpu.address_space<workgroup>>
!input = memref<8192xf16, #gpu.address_space<workgroup>>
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
    %c31 = arith.constant 31 : index
    %c16 = arith.constant 16 : index
    %c5 = arith.constant 5 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c512 = arith.constant 512 : index
    %c0_0_f16 = arith.constant dense<0.0> : vector<8xf16>
    %c32 = arith.constant 32 : index
    %c128 = arith.constant 128 : index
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
      vector.store %6, %input[%5] {alignment = 16} : !input, vector<8xf16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %7 = arith.andi %tx, %c31 : index
    %8 = arith.muli %bx, %c16 : index
    %9 = arith.shrui %tx, %c5 : index
    %10 = arith.addi %8, %9 : index
    %r = scf.for %half = %c0 to %c2 step %c1 iter_args(%sum = %c0_0_f32) -> (f32) {
      %11 = arith.muli %half, %c512 : index
      %12 = arith.muli %7, %c16 : index
      %13 = arith.addi %11, %12 : index
      %14 = vector.load %codes[%10, %13] {alignment = 16} : !codes, vector<16xi8>
      %r_2 = scf.for %k = %c0 to %c16 step %c1 iter_args(%part = %c0_0_f16) -> (vector<8xf16>) {
        %15 = vector.extract %14[%k] : i8 from vector<16xi8>
        %16 = arith.extui %15 : i8 to i32
        %17 = arith.index_castui %16 : i32 to index
        %18 = vector.load %book[%17, %c0] {alignment = 16} : !book, vector<8xf16>
        %19 = arith.muli %half, %c32 : index
        %20 = arith.addi %19, %7 : index
        %21 = arith.muli %20, %c128 : index
        %22 = arith.muli %k, %c8 : index
        %23 = arith.addi %21, %22 : index
        %24 = vector.load %input[%23] {alignment = 16} : !input, vector<8xf16>
        %25 = vector.fma %18, %24, %part : vector<8xf16>
        scf.yield %25 : vector<8xf16>
      } {loop_annotation = #unrolled}
      %26 = arith.extf %r_2 : vector<8xf16> to vector<8xf32>
      %r_3 = scf.for %k_2 = %c0 to %c8 step %c1 iter_args(%sum_2 = %sum) -> (f32) {
        %27 = vector.extract %26[%k_2] : f32 from vector<8xf32>
        %28 = arith.addf %sum_2, %27 : f32
        scf.yield %28 : f32
      } {loop_annotation = #unrolled}
      scf.yield %r_3 : f32
    }
    %r_4 = scf.for %k_3 = %c0 to %c5 step %c1 iter_args(%sum_3 = %r) -> (f32) {
      %29 = arith.shli %c1, %k_3 : index
      %30 = arith.index_castui %29 : index to i32
      %31, %valid = gpu.shuffle xor %sum_3, %30, %c32_i32 : f32
      %32 = arith.addf %sum_3, %31 : f32
      scf.yield %32 : f32
    } {loop_annotation = #unrolled}
    %33 = arith.cmpi eq, %7, %c0 : index
    scf.if %33 {
      memref.store %r_4, %out[%10] : !out
    }
    gpu.return
  }
}
