// Eight Richardson steps with the mass matrix of 6x6x6 finite elements, by sum factorisation; eight elements a block.
// By hand: in each buffer the axis that the next stage sums over is outermost, in planes of 289 and 294 numbers.
!rhs = memref<4096x6x288xf64>
!weights = memref<4096x6x288xf64>
!out = memref<4096x6x288xf64>
!first = memref<6x289xf64, #gpu.address_space<workgroup>>
!second = memref<6x294xf64, #gpu.address_space<workgroup>>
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
    %c36 = arith.constant 36 : index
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
        %17 = arith.muli %3, %c36 : index
        %18 = arith.muli %6, %c6 : index
        %19 = arith.addi %17, %18 : index
        %20 = arith.addi %19, %o : index
        memref.store %r_2, %first[%8, %20] : !first
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_3 = %c0 to %c6 step %c1 {
        %21 = arith.muli %3, %c36 : index
        %22 = arith.muli %6, %c6 : index
        %23 = arith.addi %21, %22 : index
        %24 = arith.addi %23, %8 : index
        %25 = memref.load %first[%i_3, %24] : !first
        memref.store %25, %line[%i_3] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_2 = %c0 to %c6 step %c1 {
        %r_3 = scf.for %i_4 = %c0 to %c6 step %c1 iter_args(%sum_2 = %c0_0_f64) -> (f64) {
          %26 = memref.load %line[%i_4] : !line
          %27 = arith.muli %o_2, %c6 : index
          %28 = arith.addi %27, %i_4 : index
          %29 = vector.extract %basis[%28] : f64 from vector<36xf64>
          %30 = math.fma %26, %29, %sum_2 : f64
          scf.yield %30 : f64
        } {loop_annotation = #unrolled}
        %31 = arith.muli %3, %c36 : index
        %32 = arith.muli %o_2, %c6 : index
        %33 = arith.addi %31, %32 : index
        %34 = arith.addi %33, %8 : index
        memref.store %r_3, %second[%6, %34] : !second
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_5 = %c0 to %c6 step %c1 {
        %35 = arith.muli %3, %c36 : index
        %36 = arith.muli %6, %c6 : index
        %37 = arith.addi %35, %36 : index
        %38 = arith.addi %37, %8 : index
        %39 = memref.load %second[%i_5, %38] : !second
        memref.store %39, %line[%i_5] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_3 = %c0 to %c6 step %c1 {
        %r_4 = scf.for %i_6 = %c0 to %c6 step %c1 iter_args(%sum_3 = %c0_0_f64) -> (f64) {
          %40 = memref.load %line[%i_6] : !line
          %41 = arith.muli %o_3, %c6 : index
          %42 = arith.addi %41, %i_6 : index
          %43 = vector.extract %basis[%42] : f64 from vector<36xf64>
          %44 = math.fma %40, %43, %sum_3 : f64
          scf.yield %44 : f64
        } {loop_annotation = #unrolled}
        %45 = memref.load %w[%o_3] : !w
        %46 = arith.mulf %r_4, %45 : f64
        memref.store %46, %points[%o_3] : !points
      } {loop_annotation = #unrolled}
      scf.for %o_4 = %c0 to %c6 step %c1 {
        %r_5 = scf.for %i_7 = %c0 to %c6 step %c1 iter_args(%sum_4 = %c0_0_f64) -> (f64) {
          %47 = memref.load %points[%i_7] : !points
          %48 = arith.muli %i_7, %c6 : index
          %49 = arith.addi %48, %o_4 : index
          %50 = vector.extract %basis[%49] : f64 from vector<36xf64>
          %51 = math.fma %47, %50, %sum_4 : f64
          scf.yield %51 : f64
        } {loop_annotation = #unrolled}
        %52 = arith.muli %3, %c36 : index
        %53 = arith.muli %6, %c6 : index
        %54 = arith.addi %52, %53 : index
        %55 = arith.addi %54, %8 : index
        memref.store %r_5, %second[%o_4, %55] : !second
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_8 = %c0 to %c6 step %c1 {
        %56 = arith.muli %3, %c36 : index
        %57 = arith.muli %i_8, %c6 : index
        %58 = arith.addi %56, %57 : index
        %59 = arith.addi %58, %8 : index
        %60 = memref.load %second[%6, %59] : !second
        memref.store %60, %line[%i_8] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_5 = %c0 to %c6 step %c1 {
        %r_6 = scf.for %i_9 = %c0 to %c6 step %c1 iter_args(%sum_5 = %c0_0_f64) -> (f64) {
          %61 = memref.load %line[%i_9] : !line
          %62 = arith.muli %i_9, %c6 : index
          %63 = arith.addi %62, %o_5 : index
          %64 = vector.extract %basis[%63] : f64 from vector<36xf64>
          %65 = math.fma %61, %64, %sum_5 : f64
          scf.yield %65 : f64
        } {loop_annotation = #unrolled}
        %66 = arith.muli %3, %c36 : index
        %67 = arith.muli %6, %c6 : index
        %68 = arith.addi %66, %67 : index
        %69 = arith.addi %68, %8 : index
        memref.store %r_6, %first[%o_5, %69] : !first
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %i_10 = %c0 to %c6 step %c1 {
        %70 = arith.muli %3, %c36 : index
        %71 = arith.muli %6, %c6 : index
        %72 = arith.addi %70, %71 : index
        %73 = arith.addi %72, %i_10 : index
        %74 = memref.load %first[%8, %73] : !first
        memref.store %74, %line[%i_10] : !line
      } {loop_annotation = #unrolled}
      scf.for %o_6 = %c0 to %c6 step %c1 {
        %r_7 = scf.for %i_11 = %c0 to %c6 step %c1 iter_args(%sum_6 = %c0_0_f64) -> (f64) {
          %75 = memref.load %line[%i_11] : !line
          %76 = arith.muli %i_11, %c6 : index
          %77 = arith.addi %76, %o_6 : index
          %78 = vector.extract %basis[%77] : f64 from vector<36xf64>
          %79 = math.fma %75, %78, %sum_6 : f64
          scf.yield %79 : f64
        } {loop_annotation = #unrolled}
        %80 = memref.load %u[%o_6] : !u
        %81 = memref.load %r[%o_6] : !r
        %82 = arith.subf %81, %r_7 : f64
        %83 = arith.addf %80, %82 : f64
        memref.store %83, %u[%o_6] : !u
      } {loop_annotation = #unrolled}
    }
    scf.for %i_12 = %c0 to %c6 step %c1 {
      %84 = memref.load %u[%i_12] : !u
      memref.store %84, %out[%bx, %i_12, %tx] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
