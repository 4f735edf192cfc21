// Eight Richardson steps with the mass matrix of 6x6x6 finite elements, by sum factorisation; eight elements a block.
!rhs = memref<4096x6x288xf64>
!weights = memref<4096x6x288xf64>
!out = memref<4096x6x288xf64>
!first = memref<8x6x6x6xf64, #gpu.address_space<workgroup>>
!second = memref<8x6x6x6xf64, #gpu.address_space<workgroup>>
!u = memref<6xf64>
!r = memref<6xf64>
!w = memref<6xf64>
!line = memref<6xf64>
!points = memref<6xf64>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @element_mass(%rhs: !rhs {llvm.noalias}, %weights: !weights {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%first: !first, %second: !second) kernel
      attributes {known_block_size = array<i32: 288, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %basis = arith.constant dense<[0.5681, 0.546, -0.171, 0.0909, -0.0538, 0.0199, -0.1149, 0.8933, 0.2987, -0.1187, 0.065, -0.0234,
        0.021, -0.0723, 0.9884, 0.0879, -0.0379, 0.0129, 0.0129, -0.0379, 0.0879, 0.9884, -0.0723, 0.021,
        -0.0234, 0.065, -0.1187, 0.2987, 0.8933, -0.1149, 0.0199, -0.0538, 0.0909, -0.171, 0.546, 0.5681]> : vector<36xf64>
    %c36_i32 = arith.constant 36 : i32
    %c6_i32 = arith.constant 6 : i32
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    %c1 = arith.constant 1 : index
    %c0_01_f64 = arith.constant 0.01 : f64
    %c0_5_f64 = arith.constant 0.5 : f64
    %c8 = arith.constant 8 : index
    %c0_0_f64 = arith.constant 0.0 : f64
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %u = memref.alloca() : !u
    %r = memref.alloca() : !r
    %w = memref.alloca() : !w
    %line = memref.alloca() : !line
    %points = memref.alloca() : !points
    %1 = arith.index_castui %tx : index to i32
    %2 = arith.divui %1, %c36_i32 : i32
    %3 = arith.index_castui %2 : i32 to index
    %4 = arith.divui %1, %c6_i32 : i32
    %5 = arith.remui %4, %c6_i32 : i32
    %6 = arith.index_castui %5 : i32 to index
    %7 = arith.remui %1, %c6_i32 : i32
    %8 = arith.index_castui %7 : i32 to index
    scf.for %i = %c0 to %c6 step %c1 {
      %9 = memref.load %rhs[%bx, %i, %tx] : !rhs
      memref.store %9, %r[%i] : !r
      memref.store %9, %u[%i] : !u
      %10 = memref.load %weights[%bx, %i, %tx] : !weights
      %11 = math.fma %10, %c0_01_f64, %c0_5_f64 : f64
      memref.store %11, %w[%i] : !w
    } {loop_annotation = #unrolled}
    scf.for %step = %c0 to %c8 step %c1 {
      scf.for %o = %c0 to %c6 step %c1 {
        %r_2 = scf.for %i_2 = %c0 to %c6 step %c1 iter_args(%sum = %c0_0_f64) -> (f64) {
          %12 = memref.load %u[%i_2] : !u
          %13 = arith.muli %o, %c6 : index
          %14 = arith.addi %13, %i_2 : index
          %15 = vector.extract %basis[%14] : f64 from vector<36xf64>
          %16 = math.fma %12, %15, %sum : f64
          scf.yield %16 : f64
        } {loop_annotation = #unrolled}
        memref.store %r_2, %first[%3, %6, %8, %o] : !first
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_3 = %c0 to %c6 step %c1 {
        %17 = memref.load %first[%3, %6, %i_3, %8] : !first
        memref.store %17, %line[%i_3] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_2 = %c0 to %c6 step %c1 {
        %r_3 = scf.for %i_4 = %c0 to %c6 step %c1 iter_args(%sum_2 = %c0_0_f64) -> (f64) {
          %18 = memref.load %line[%i_4] : !line
          %19 = arith.muli %o_2, %c6 : index
          %20 = arith.addi %19, %i_4 : index
          %21 = vector.extract %basis[%20] : f64 from vector<36xf64>
          %22 = math.fma %18, %21, %sum_2 : f64
          scf.yield %22 : f64
        } {loop_annotation = #unrolled}
        memref.store %r_3, %second[%3, %6, %o_2, %8] : !second
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_5 = %c0 to %c6 step %c1 {
        %23 = memref.load %second[%3, %i_5, %6, %8] : !second
        memref.store %23, %line[%i_5] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_3 = %c0 to %c6 step %c1 {
        %r_4 = scf.for %i_6 = %c0 to %c6 step %c1 iter_args(%sum_3 = %c0_0_f64) -> (f64) {
          %24 = memref.load %line[%i_6] : !line
          %25 = arith.muli %o_3, %c6 : index
          %26 = arith.addi %25, %i_6 : index
          %27 = vector.extract %basis[%26] : f64 from vector<36xf64>
          %28 = math.fma %24, %27, %sum_3 : f64
          scf.yield %28 : f64
        } {loop_annotation = #unrolled}
        %29 = memref.load %w[%o_3] : !w
        %30 = arith.mulf %r_4, %29 : f64
        memref.store %30, %points[%o_3] : !points
      } {loop_annotation = #unrolled}
      scf.for %o_4 = %c0 to %c6 step %c1 {
        %r_5 = scf.for %i_7 = %c0 to %c6 step %c1 iter_args(%sum_4 = %c0_0_f64) -> (f64) {
          %31 = memref.load %points[%i_7] : !points
          %32 = arith.muli %i_7, %c6 : index
          %33 = arith.addi %32, %o_4 : index
          %34 = vector.extract %basis[%33] : f64 from vector<36xf64>
          %35 = math.fma %31, %34, %sum_4 : f64
          scf.yield %35 : f64
        } {loop_annotation = #unrolled}
        memref.store %r_5, %second[%3, %o_4, %6, %8] : !second
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_8 = %c0 to %c6 step %c1 {
        %36 = memref.load %second[%3, %6, %i_8, %8] : !second
        memref.store %36, %line[%i_8] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_5 = %c0 to %c6 step %c1 {
        %r_6 = scf.for %i_9 = %c0 to %c6 step %c1 iter_args(%sum_5 = %c0_0_f64) -> (f64) {
          %37 = memref.load %line[%i_9] : !line
          %38 = arith.muli %i_9, %c6 : index
          %39 = arith.addi %38, %o_5 : index
          %40 = vector.extract %basis[%39] : f64 from vector<36xf64>
          %41 = math.fma %37, %40, %sum_5 : f64
          scf.yield %41 : f64
        } {loop_annotation = #unrolled}
        memref.store %r_6, %first[%3, %6, %o_5, %8] : !first
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_10 = %c0 to %c6 step %c1 {
        %42 = memref.load %first[%3, %6, %8, %i_10] : !first
        memref.store %42, %line[%i_10] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_6 = %c0 to %c6 step %c1 {
        %r_7 = scf.for %i_11 = %c0 to %c6 step %c1 iter_args(%sum_6 = %c0_0_f64) -> (f64) {
          %43 = memref.load %line[%i_11] : !line
          %44 = arith.muli %i_11, %c6 : index
          %45 = arith.addi %44, %o_6 : index
          %46 = vector.extract %basis[%45] : f64 from vector<36xf64>
          %47 = math.fma %43, %46, %sum_6 : f64
          scf.yield %47 : f64
        } {loop_annotation = #unrolled}
        %48 = memref.load %u[%o_6] : !u
        %49 = memref.load %r[%o_6] : !r
        %50 = arith.subf %49, %r_7 : f64
        %51 = arith.addf %48, %50 : f64
        memref.store %51, %u[%o_6] : !u
      } {loop_annotation = #unrolled}
    }
    scf.for %i_12 = %c0 to %c6 step %c1 {
      %52 = memref.load %u[%i_12] : !u
      memref.store %52, %out[%bx, %i_12, %tx] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
