// RC4 with a key for each thread: the key schedule, then a checksum of the first 128 bytes of the stream.
!keys = memref<3072x128x16xi8>
!out = memref<3072x128xi32>
!state = memref<128x256xi8, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
#rolled = #llvm.loop_annotation<unroll = <disable = true>>
gpu.module @kernels {
  gpu.func @rc4_stream(%keys: !keys {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%state: !state) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 3072, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c256 = arith.constant 256 : index
    %c16 = arith.constant 16 : index
    %c1 = arith.constant 1 : index
    %c0_i32 = arith.constant 0 : i32
    %c255_i32 = arith.constant 255 : i32
    %c128 = arith.constant 128 : index
    %c255 = arith.constant 255 : index
    %c31_i32 = arith.constant 31 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = vector.load %keys[%bx, %tx, %c0] {alignment = 16} : !keys, vector<16xi8>
    scf.for %c = %c0 to %c256 step %c16 {
      scf.for %k = %c0 to %c16 step %c1 {
        %2 = arith.addi %c, %k : index
        %3 = arith.index_castui %2 : index to i8
        memref.store %3, %state[%tx, %2] : !state
      } {loop_annotation = #unrolled}
    }
    %r = scf.for %c_2 = %c0 to %c256 step %c16 iter_args(%j = %c0_i32) -> (i32) {
      %r_2 = scf.for %k_2 = %c0 to %c16 step %c1 iter_args(%j_2 = %j) -> (i32) {
        %4 = arith.addi %c_2, %k_2 : index
        %5 = memref.load %state[%tx, %4] : !state
        %6 = arith.extui %5 : i8 to i32
        %7 = arith.addi %j_2, %6 : i32
        %8 = vector.extract %1[%k_2] : i8 from vector<16xi8>
        %9 = arith.extui %8 : i8 to i32
        %10 = arith.addi %7, %9 : i32
        %11 = arith.andi %10, %c255_i32 : i32
        %12 = arith.index_castui %11 : i32 to index
        %13 = memref.load %state[%tx, %12] : !state
        memref.store %13, %state[%tx, %4] : !state
        memref.store %5, %state[%tx, %12] : !state
        scf.yield %11 : i32
      } {loop_annotation = #unrolled}
      scf.yield %r_2 : i32
    } {loop_annotation = #rolled}
    %r_3:2 = scf.for %c_3 = %c0 to %c128 step %c16 iter_args(%j_3 = %c0_i32, %sum = %c0_i32) -> (i32, i32) {
      %r_4:2 = scf.for %k_3 = %c0 to %c16 step %c1 iter_args(%j_4 = %j_3, %sum_2 = %sum) -> (i32, i32) {
        %14 = arith.addi %c_3, %k_3 : index
        %15 = arith.addi %14, %c1 : index
        %16 = arith.andi %15, %c255 : index
        %17 = memref.load %state[%tx, %16] : !state
        %18 = arith.extui %17 : i8 to i32
        %19 = arith.addi %j_4, %18 : i32
        %20 = arith.andi %19, %c255_i32 : i32
        %21 = arith.index_castui %20 : i32 to index
        %22 = memref.load %state[%tx, %21] : !state
        memref.store %22, %state[%tx, %16] : !state
        memref.store %17, %state[%tx, %21] : !state
        %23 = arith.muli %sum_2, %c31_i32 : i32
        %24 = arith.extui %22 : i8 to i32
        %25 = arith.addi %18, %24 : i32
        %26 = arith.andi %25, %c255_i32 : i32
        %27 = arith.index_castui %26 : i32 to index
        %28 = memref.load %state[%tx, %27] : !state
        %29 = arith.extui %28 : i8 to i32
        %30 = arith.addi %23, %29 : i32
        scf.yield %20, %30 : i32, i32
      } {loop_annotation = #unrolled}
      scf.yield %r_4#0, %r_4#1 : i32, i32
    } {loop_annotation = #rolled}
    memref.store %r_3#1, %out[%bx, %tx] : !out
    gpu.return
  }
}
