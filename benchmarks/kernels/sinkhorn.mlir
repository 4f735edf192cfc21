// Sinkhorn normalisation of eight 24x24 matrices: sixteen times, a thread scales a row to sum 1, and then a column.
!in = memref<4096x8x24x24xf32>
!out = memref<4096x8x24x24xf32>
!plans = memref<8x24x24xf32, #gpu.address_space<workgroup>>
!line = memref<24xf32>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @sinkhorn(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%plans: !plans) kernel
      attributes {known_block_size = array<i32: 192, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c24_i32 = arith.constant 24 : i32
    %c0 = arith.constant 0 : index
    %c24 = arith.constant 24 : index
    %c1 = arith.constant 1 : index
    %c0_25_f32 = arith.constant 0.25 : f32
    %c16 = arith.constant 16 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c1_0_f32 = arith.constant 1.0 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %line = memref.alloca() : !line
    %1 = arith.index_castui %tx : index to i32
    %2 = arith.divui %1, %c24_i32 : i32
    %3 = arith.index_castui %2 : i32 to index
    %4 = arith.remui %1, %c24_i32 : i32
    %5 = arith.index_castui %4 : i32 to index
    scf.for %r = %c0 to %c24 step %c1 {
      %6 = memref.load %in[%bx, %3, %r, %5] : !in
      %7 = arith.mulf %6, %c0_25_f32 : f32
      %8 = math.exp2 %7 : f32
      memref.store %8, %plans[%3, %r, %5] : !plans
    } {loop_annotation = #unrolled}
    scf.for %step = %c0 to %c16 step %c1 {
      gpu.barrier
      %r_2 = scf.for %i = %c0 to %c24 step %c1 iter_args(%sum = %c0_0_f32) -> (f32) {
        %9 = memref.load %plans[%3, %5, %i] : !plans
        memref.store %9, %line[%i] : !line
        %10 = arith.addf %sum, %9 : f32
        scf.yield %10 : f32
      } {loop_annotation = #unrolled}
      %11 = arith.divf %c1_0_f32, %r_2 : f32
      scf.for %i_2 = %c0 to %c24 step %c1 {
        %12 = memref.load %line[%i_2] : !line
        %13 = arith.mulf %12, %11 : f32
        memref.store %13, %plans[%3, %5, %i_2] : !plans
      } {loop_annotation = #unrolled}
      gpu.barrier
      %r_3 = scf.for %i_3 = %c0 to %c24 step %c1 iter_args(%sum_2 = %c0_0_f32) -> (f32) {
        %14 = memref.load %plans[%3, %i_3, %5] : !plans
        memref.store %14, %line[%i_3] : !line
        %15 = arith.addf %sum_2, %14 : f32
        scf.yield %15 : f32
      } {loop_annotation = #unrolled}
      %16 = arith.divf %c1_0_f32, %r_3 : f32
      scf.for %i_4 = %c0 to %c24 step %c1 {
        %17 = memref.load %line[%i_4] : !line
        %18 = arith.mulf %17, %16 : f32
        memref.store %18, %plans[%3, %i_4, %5] : !plans
      } {loop_annotation = #unrolled}
    }
    scf.for %r_4 = %c0 to %c24 step %c1 {
      %19 = memref.load %plans[%3, %r_4, %5] : !plans
      memref.store %19, %out[%bx, %3, %r_4, %5] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
