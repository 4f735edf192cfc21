// The price of an American put on a binomial tree of 254 steps, an option for each block and a node for each thread.
// By hand: rows of 288 values.
!options = memref<8192x2xf32>
!out = memref<8192xf32>
!values = memref<2x288xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @binomial_put(%options: !options {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%values: !values) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c100_0_f32 = arith.constant 100.0 : f32
    %c0 = arith.constant 0 : index
    %c127_0_f32 = arith.constant 127.0 : f32
    %c0_04_f32 = arith.constant 0.04 : f32
    %c0_0_f32 = arith.constant 0.0 : f32
    %c254 = arith.constant 254 : index
    %c2 = arith.constant 2 : index
    %c1_0139595_f32 = arith.constant 1.0139595 : f32
    %c0_5019_f32 = arith.constant 0.5019 : f32
    %c0_4979_f32 = arith.constant 0.4979 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = memref.load %options[%bx, %c1] : !options
    %2 = arith.addf %1, %c100_0_f32 : f32
    %3 = memref.load %options[%bx, %c0] : !options
    %4 = arith.addf %3, %c100_0_f32 : f32
    %5 = arith.index_castui %tx : index to i32
    %6 = arith.sitofp %5 : i32 to f32
    %7 = arith.subf %6, %c127_0_f32 : f32
    %8 = arith.mulf %7, %c0_04_f32 : f32
    %9 = math.exp2 %8 : f32
    %10 = arith.mulf %4, %9 : f32
    %11 = arith.subf %2, %10 : f32
    %12 = arith.maxnumf %11, %c0_0_f32 : f32
    memref.store %12, %values[%c0, %tx] : !values
    gpu.barrier
    %r = scf.for %n = %c0 to %c254 step %c2 iter_args(%spot = %10) -> (f32) {
      %r_2 = scf.for %p = %c0 to %c2 step %c1 iter_args(%spot_2 = %spot) -> (f32) {
        %13 = arith.mulf %spot_2, %c1_0139595_f32 : f32
        %14 = arith.addi %tx, %n : index
        %15 = arith.addi %14, %p : index
        %16 = arith.cmpi ult, %15, %c254 : index
        scf.if %16 {
          %17 = memref.load %values[%p, %tx] : !values
          %18 = arith.addi %tx, %c1 : index
          %19 = memref.load %values[%p, %18] : !values
          %20 = arith.mulf %19, %c0_5019_f32 : f32
          %21 = math.fma %17, %c0_4979_f32, %20 : f32
          %22 = arith.subf %2, %13 : f32
          %23 = arith.maxnumf %21, %22 : f32
          %24 = arith.subi %c1, %p : index
          memref.store %23, %values[%24, %tx] : !values
        }
        gpu.barrier
        scf.yield %13 : f32
      } {loop_annotation = #unrolled}
      scf.yield %r_2 : f32
    }
    %25 = arith.cmpi eq, %tx, %c0 : index
    scf.if %25 {
      %26 = memref.load %values[%c0, %c0] : !values
      memref.store %26, %out[%bx] : !out
    }
    gpu.return
  }
}
