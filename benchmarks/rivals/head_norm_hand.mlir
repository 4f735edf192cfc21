// Layer normalisation of attention heads of 64 bf16 channels, a head for each thread, staged for whole-line global accesses.
// By hand: rows of 72 channels, read and written 16 bytes at a time.
!in = memref<10240x128x64xbf16>
!gain = memref<64xf32>
!out = memref<10240x128x64xbf16>
!heads = memref<128x72xbf16, #gpu.address_space<workgroup>>
!gains = memref<64xf32, #gpu.address_space<workgroup>>
!row = memref<64xf32>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @head_norm(%in: !in {llvm.noalias}, %gain: !gain {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%heads: !heads, %gains: !gains) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 10240, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %c16 = arith.constant 16 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %c64 = arith.constant 64 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c1 = arith.constant 1 : index
    %c0_015625_f32 = arith.constant 0.015625 : f32
    %c1_0em05_f32 = arith.constant 1.0e-05 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %row = memref.alloca() : !row
    scf.for %i = %c0 to %c128 step %c16 {
      %1 = arith.shrui %tx, %c3 : index
      %2 = arith.addi %i, %1 : index
      %3 = arith.andi %tx, %c7 : index
      %4 = arith.muli %3, %c8 : index
      %5 = vector.load %in[%bx, %2, %4] {alignment = 16} : !in, vector<8xbf16>
      vector.store %5, %heads[%2, %4] {alignment = 16} : !heads, vector<8xbf16>
    } {loop_annotation = #unrolled}
    %6 = arith.cmpi ult, %tx, %c64 : index
    scf.if %6 {
      %7 = memref.load %gain[%tx] : !gain
      memref.store %7, %gains[%tx] : !gains
    }
    gpu.barrier
    scf.for %c = %c0 to %c64 step %c8 {
      %8 = vector.load %heads[%tx, %c] {alignment = 16} : !heads, vector<8xbf16>
      %9 = arith.extf %8 : vector<8xbf16> to vector<8xf32>
      vector.store %9, %row[%c] : !row, vector<8xf32>
    } {loop_annotation = #unrolled}
    %r = scf.for %c_2 = %c0 to %c64 step %c1 iter_args(%sum = %c0_0_f32) -> (f32) {
      %10 = memref.load %row[%c_2] : !row
      %11 = arith.addf %sum, %10 : f32
      scf.yield %11 : f32
    } {loop_annotation = #unrolled}
    %12 = arith.mulf %r, %c0_015625_f32 : f32
    %r_2 = scf.for %c_3 = %c0 to %c64 step %c1 iter_args(%squares = %c0_0_f32) -> (f32) {
      %13 = memref.load %row[%c_3] : !row
      %14 = arith.subf %13, %12 : f32
      memref.store %14, %row[%c_3] : !row
      %15 = math.fma %14, %14, %squares : f32
      scf.yield %15 : f32
    } {loop_annotation = #unrolled}
    %16 = math.fma %r_2, %c0_015625_f32, %c1_0em05_f32 : f32
    %17 = math.rsqrt %16 : f32
    scf.for %c_4 = %c0 to %c64 step %c8 {
      %18 = vector.load %row[%c_4] : !row, vector<8xf32>
      %19 = vector.broadcast %17 : f32 to vector<8xf32>
      %20 = arith.mulf %18, %19 : vector<8xf32>
      %21 = vector.load %gains[%c_4] {alignment = 16} : !gains, vector<8xf32>
      %22 = arith.mulf %20, %21 : vector<8xf32>
      %23 = arith.truncf %22 : vector<8xf32> to vector<8xbf16>
      vector.store %23, %heads[%tx, %c_4] {alignment = 16} : !heads, vector<8xbf16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %i_2 = %c0 to %c128 step %c16 {
      %24 = arith.shrui %tx, %c3 : index
      %25 = arith.addi %i_2, %24 : index
      %26 = arith.andi %tx, %c7 : index
      %27 = arith.muli %26, %c8 : index
      %28 = vector.load %heads[%25, %27] {alignment = 16} : !heads, vector<8xbf16>
      vector.store %28, %out[%bx, %25, %27] {alignment = 16} : !out, vector<8xbf16>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
