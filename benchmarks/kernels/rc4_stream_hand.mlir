// RC4 with a key for each thread: the key schedule, then a checksum of the first 128 bytes of the stream.
// By hand: the states are interleaved word by word, so each thread keeps to one bank.
!keys = memref<3072x128x16xi8>
!out = memref<3072x128xi32>
!state = memref<64x128x4xi8, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
#rolled = #llvm.loop_annotation<unroll = <disable = true>>
gpu.module @kernels {
  gpu.func @rc4_stream(%keys: !keys {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%state: !state) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 3072, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c256 = arith.constant 256 : index
    %c16 = arith.constant 16 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c16843009_i32 = arith.constant 16843009 : i32
    %c50462976_i32 = arith.constant 50462976 : i32
    %c2 = arith.constant 2 : index
    %c0_i32 = arith.constant 0 : i32
    %c3 = arith.constant 3 : index
    %c255_i32 = arith.constant 255 : i32
    %c128 = arith.constant 128 : index
    %c63 = arith.constant 63 : index
    %c31_i32 = arith.constant 31 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = vector.load %keys[%bx, %tx, %c0] {alignment = 16} : !keys, vector<16xi8>
    scf.for %c = %c0 to %c256 step %c16 {
      scf.for %k = %c0 to %c4 step %c1 {
        %2 = arith.muli %k, %c4 : index
        %3 = arith.addi %c, %2 : index
        %4 = arith.index_castui %3 : index to i32
        %5 = arith.muli %4, %c16843009_i32 : i32
        %6 = arith.addi %5, %c50462976_i32 : i32
        %7 = vector.from_elements %6 : vector<1xi32>
        %8 = vector.bitcast %7 : vector<1xi32> to vector<4xi8>
        %9 = arith.shrui %c, %c2 : index
        %10 = arith.addi %9, %k : index
        vector.store %8, %state[%10, %tx, %c0] {alignment = 4} : !state, vector<4xi8>
      } {loop_annotation = #unrolled}
    }
    %r = scf.for %c_2 = %c0 to %c256 step %c16 iter_args(%j = %c0_i32) -> (i32) {
      %r_2 = scf.for %k_2 = %c0 to %c16 step %c1 iter_args(%j_2 = %j) -> (i32) {
        %11 = arith.shrui %c_2, %c2 : index
        %12 = arith.shrui %k_2, %c2 : index
        %13 = arith.addi %11, %12 : index
        %14 = arith.andi %k_2, %c3 : index
        %15 = memref.load %state[%13, %tx, %14] : !state
        %16 = arith.extui %15 : i8 to i32
        %17 = arith.addi %j_2, %16 : i32
        %18 = vector.extract %1[%k_2] : i8 from vector<16xi8>
        %19 = arith.extui %18 : i8 to i32
        %20 = arith.addi %17, %19 : i32
        %21 = arith.andi %20, %c255_i32 : i32
        %22 = arith.index_castui %21 : i32 to index
        %23 = arith.shrui %22, %c2 : index
        %24 = arith.andi %22, %c3 : index
        %25 = memref.load %state[%23, %tx, %24] : !state
        memref.store %25, %state[%13, %tx, %14] : !state
        memref.store %15, %state[%23, %tx, %24] : !state
        scf.yield %21 : i32
      } {loop_annotation = #unrolled}
      scf.yield %r_2 : i32
    } {loop_annotation = #rolled}
    %r_3:2 = scf.for %c_3 = %c0 to %c128 step %c16 iter_args(%j_3 = %c0_i32, %sum = %c0_i32) -> (i32, i32) {
      %r_4:2 = scf.for %k_3 = %c0 to %c16 step %c1 iter_args(%j_4 = %j_3, %sum_2 = %sum) -> (i32, i32) {
        %26 = arith.shrui %c_3, %c2 : index
        %27 = arith.addi %k_3, %c1 : index
        %28 = arith.shrui %27, %c2 : index
        %29 = arith.addi %26, %28 : index
        %30 = arith.andi %29, %c63 : index
        %31 = arith.andi %27, %c3 : index
        %32 = memref.load %state[%30, %tx, %31] : !state
        %33 = arith.extui %32 : i8 to i32
        %34 = arith.addi %j_4, %33 : i32
        %35 = arith.andi %34, %c255_i32 : i32
        %36 = arith.index_castui %35 : i32 to index
        %37 = arith.shrui %36, %c2 : index
        %38 = arith.andi %36, %c3 : index
        %39 = memref.load %state[%37, %tx, %38] : !state
        memref.store %39, %state[%30, %tx, %31] : !state
        memref.store %32, %state[%37, %tx, %38] : !state
        %40 = arith.muli %sum_2, %c31_i32 : i32
        %41 = arith.extui %39 : i8 to i32
        %42 = arith.addi %33, %41 : i32
        %43 = arith.andi %42, %c255_i32 : i32
        %44 = arith.index_castui %43 : i32 to index
        %45 = arith.shrui %44, %c2 : index
        %46 = arith.andi %44, %c3 : index
        %47 = memref.load %state[%45, %tx, %46] : !state
        %48 = arith.extui %47 : i8 to i32
        %49 = arith.addi %40, %48 : i32
        scf.yield %35, %49 : i32, i32
      } {loop_annotation = #unrolled}
      scf.yield %r_4#0, %r_4#1 : i32, i32
    } {loop_annotation = #rolled}
    memref.store %r_3#1, %out[%bx, %tx] : !out
    gpu.return
  }
}
