// Sinkhorn normalisation of eight 24x24 matrices: sixteen times, a thread scales a row to sum 1, and then a column.
// By hand: the matrices lie side by side, in rows of 196 numbers.
!in = memref<4096x8x24x24xf32>
!out = memref<4096x8x24x24xf32>
!plans = memref<24x196xf32, #gpu.address_space<workgroup>>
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
    %c4 = arith.constant 4 : index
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
      %9 = arith.muli %3, %c24 : index
      %10 = arith.addi %9, %5 : index
      memref.store %8, %plans[%r, %10] : !plans
    } {loop_annotation = #unrolled}
    scf.for %step = %c0 to %c16 step %c1 {
      gpu.barrier
      scf.for %i = %c0 to %c24 step %c4 {
        %11 = arith.muli %3, %c24 : index
        %12 = arith.addi %11, %i : index
        %13 = vector.load %plans[%5, %12] {alignment = 16} : !plans, vector<4xf32>
        vector.store %13, %line[%i] : !line, vector<4xf32>
      } {loop_annotation = #unrolled}
      %r_2 = scf.for %i_2 = %c0 to %c24 step %c1 iter_args(%sum = %c0_0_f32) -> (f32) {
        %14 = memref.load %line[%i_2] : !line
        %15 = arith.addf %sum, %14 : f32
        scf.yield %15 : f32
      } {loop_annotation = #unrolled}
      %16 = arith.divf %c1_0_f32, %r_2 : f32
      %17 = vector.broadcast %16 : f32 to vector<4xf32>
      scf.for %i_3 = %c0 to %c24 step %c4 {
        %18 = vector.load %line[%i_3] : !line, vector<4xf32>
        %19 = arith.mulf %18, %17 : vector<4xf32>
        %20 = arith.muli %3, %c24 : index
        %21 = arith.addi %20, %i_3 : index
        vector.store %19, %plans[%5, %21] {alignment = 16} : !plans, vector<4xf32>
      } {loop_annotation = #unrolled}
      gpu.barrier
      %r_3 = scf.for %i_4 = %c0 to %c24 step %c1 iter_args(%sum_2 = %c0_0_f32) -> (f32) {
        %22 = arith.muli %3, %c24 : index
        %23 = arith.addi %22, %5 : index
        %24 = memref.load %plans[%i_4, %23] : !plans
        memref.store %24, %line[%i_4] : !line
        %25 = arith.addf %sum_2, %24 : f32
        scf.yield %25 : f32
      } {loop_annotation = #unrolled}
      %26 = arith.divf %c1_0_f32, %r_3 : f32
      scf.for %i_5 = %c0 to %c24 step %c1 {
        %27 = memref.load %line[%i_5] : !line
        %28 = arith.mulf %27, %26 : f32
        %29 = arith.muli %3, %c24 : index
        %30 = arith.addi %29, %5 : index
        memref.store %28, %plans[%i_5, %30] : !plans
      } {loop_annotation = #unrolled}
    }
    scf.for %r_4 = %c0 to %c24 step %c1 {
      %31 = arith.muli %3, %c24 : index
      %32 = arith.addi %31, %5 : index
      %33 = memref.load %plans[%r_4, %32] : !plans
      memref.store %33, %out[%bx, %3, %r_4, %5] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
