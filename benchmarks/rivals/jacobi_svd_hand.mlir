// Two sweeps of one-sided Jacobi rotations on sixteen 16x16 matrices; eight threads take the column pairs of a round-robin.
// By hand: columns are kept in 16-byte pieces, and move in each round to the seat that they have in the next.
!in = memref<4096x16x16x16xf32>
!out = memref<4096x16x16x16xf32>
!a = memref<16x4x17x4xf32, #gpu.address_space<workgroup>>
!left = memref<16xf32>
!right = memref<16xf32>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @jacobi_svd(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%a: !a) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c2 = arith.constant 2 : index
    %c6 = arith.constant 6 : index
    %c15 = arith.constant 15 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %cm1_i32 = arith.constant -1 : i32
    %c0_5_f32 = arith.constant 0.5 : f32
    %c1_0em12_f32 = arith.constant 1.0e-12 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %left = memref.alloca() : !left
    %right = memref.alloca() : !right
    scf.for %i = %c0 to %c16 step %c2 {
      %1 = arith.shrui %tx, %c6 : index
      %2 = arith.addi %i, %1 : index
      %3 = arith.shrui %tx, %c2 : index
      %4 = arith.andi %3, %c15 : index
      %5 = arith.andi %tx, %c3 : index
      %6 = arith.muli %5, %c4 : index
      %7 = vector.load %in[%bx, %2, %4, %6] {alignment = 16} : !in, vector<4xf32>
      scf.for %e = %c0 to %c4 step %c1 {
        %8 = vector.extract %7[%e] : f32 from vector<4xf32>
        %9 = arith.addi %6, %e : index
        %10 = arith.shrui %4, %c2 : index
        %11 = arith.cmpi eq, %9, %c15 : index
        %12 = arith.cmpi ult, %9, %c7 : index
        %13 = arith.addi %9, %c1 : index
        %14 = arith.select %12, %9, %13 : index
        %15 = arith.select %11, %c7, %14 : index
        %16 = arith.andi %4, %c3 : index
        memref.store %8, %a[%2, %10, %15, %16] : !a
      } {loop_annotation = #unrolled}
    } {loop_annotation = #unrolled}
    gpu.barrier
    %17 = arith.shrui %tx, %c3 : index
    %18 = arith.andi %tx, %c7 : index
    %19 = arith.cmpi eq, %18, %c0 : index
    %20 = arith.cmpi ult, %18, %c7 : index
    %21 = arith.select %20, %18, %c8 : index
    %22 = arith.select %19, %c7, %21 : index
    %23 = arith.subi %c16, %18 : index
    %24 = arith.select %19, %c0, %23 : index
    %25 = arith.subi %18, %c1 : index
    %26 = arith.select %19, %c7, %25 : index
    %27 = arith.subi %c15, %18 : index
    scf.for %sweep = %c0 to %c2 step %c1 {
      scf.for %round = %c0 to %c15 step %c1 {
        scf.for %i_2 = %c0 to %c4 step %c1 {
          %28 = vector.load %a[%17, %i_2, %22, %c0] {alignment = 16} : !a, vector<4xf32>
          %29 = arith.muli %i_2, %c4 : index
          vector.store %28, %left[%29] : !left, vector<4xf32>
          %30 = vector.load %a[%17, %i_2, %24, %c0] {alignment = 16} : !a, vector<4xf32>
          vector.store %30, %right[%29] : !right, vector<4xf32>
        } {loop_annotation = #unrolled}
        nvvm.bar.warp.sync %cm1_i32 : i32
        %r:3 = scf.for %i_3 = %c0 to %c16 step %c1 iter_args(%pp = %c0_0_f32, %qq = %c0_0_f32, %pq = %c0_0_f32) -> (f32, f32, f32) {
          %31 = memref.load %left[%i_3] : !left
          %32 = memref.load %right[%i_3] : !right
          %33 = math.fma %31, %31, %pp : f32
          %34 = math.fma %32, %32, %qq : f32
          %35 = math.fma %31, %32, %pq : f32
          scf.yield %33, %34, %35 : f32, f32, f32
        } {loop_annotation = #unrolled}
        %36 = arith.subf %r#1, %r#0 : f32
        %37 = arith.mulf %36, %c0_5_f32 : f32
        %38 = math.fma %r#2, %r#2, %c1_0em12_f32 : f32
        %39 = math.fma %37, %37, %38 : f32
        %40 = math.rsqrt %39 : f32
        %41 = math.absf %37 : f32
        %42 = math.fma %39, %40, %41 : f32
        %43 = arith.cmpf olt, %37, %c0_0_f32 : f32
        %44 = arith.negf %r#2 : f32
        %45 = arith.select %43, %44, %r#2 : f32
        %46 = arith.mulf %45, %45 : f32
        %47 = math.fma %42, %42, %46 : f32
        %48 = math.rsqrt %47 : f32
        %49 = arith.mulf %42, %48 : f32
        %50 = arith.mulf %45, %48 : f32
        %51 = arith.negf %50 : f32
        %52 = vector.broadcast %49 : f32 to vector<4xf32>
        %53 = vector.broadcast %50 : f32 to vector<4xf32>
        %54 = vector.broadcast %51 : f32 to vector<4xf32>
        scf.for %i_4 = %c0 to %c4 step %c1 {
          %55 = arith.muli %i_4, %c4 : index
          %56 = vector.load %left[%55] : !left, vector<4xf32>
          %57 = vector.load %right[%55] : !right, vector<4xf32>
          %58 = arith.mulf %57, %54 : vector<4xf32>
          %59 = vector.fma %56, %52, %58 : vector<4xf32>
          vector.store %59, %a[%17, %i_4, %26, %c0] {alignment = 16} : !a, vector<4xf32>
          %60 = arith.mulf %56, %53 : vector<4xf32>
          %61 = vector.fma %57, %52, %60 : vector<4xf32>
          vector.store %61, %a[%17, %i_4, %27, %c0] {alignment = 16} : !a, vector<4xf32>
        } {loop_annotation = #unrolled}
        nvvm.bar.warp.sync %cm1_i32 : i32
      }
    }
    gpu.barrier
    scf.for %i_5 = %c0 to %c16 step %c2 {
      %62 = arith.shrui %tx, %c6 : index
      %63 = arith.addi %i_5, %62 : index
      %64 = arith.shrui %tx, %c2 : index
      %65 = arith.andi %64, %c15 : index
      %66 = arith.andi %tx, %c3 : index
      %67 = arith.muli %66, %c4 : index
      %68 = arith.shrui %65, %c2 : index
      %69 = arith.cmpi eq, %67, %c15 : index
      %70 = arith.cmpi ult, %67, %c7 : index
      %71 = arith.addi %67, %c1 : index
      %72 = arith.select %70, %67, %71 : index
      %73 = arith.select %69, %c7, %72 : index
      %74 = arith.andi %65, %c3 : index
      %75 = memref.load %a[%63, %68, %73, %74] : !a
      %76 = arith.cmpi eq, %71, %c15 : index
      %77 = arith.cmpi ult, %71, %c7 : index
      %78 = arith.addi %71, %c1 : index
      %79 = arith.select %77, %71, %78 : index
      %80 = arith.select %76, %c7, %79 : index
      %81 = memref.load %a[%63, %68, %80, %74] : !a
      %82 = arith.addi %67, %c2 : index
      %83 = arith.cmpi eq, %82, %c15 : index
      %84 = arith.cmpi ult, %82, %c7 : index
      %85 = arith.addi %82, %c1 : index
      %86 = arith.select %84, %82, %85 : index
      %87 = arith.select %83, %c7, %86 : index
      %88 = memref.load %a[%63, %68, %87, %74] : !a
      %89 = arith.addi %67, %c3 : index
      %90 = arith.cmpi eq, %89, %c15 : index
      %91 = arith.cmpi ult, %89, %c7 : index
      %92 = arith.addi %89, %c1 : index
      %93 = arith.select %91, %89, %92 : index
      %94 = arith.select %90, %c7, %93 : index
      %95 = memref.load %a[%63, %68, %94, %74] : !a
      %96 = vector.from_elements %75, %81, %88, %95 : vector<4xf32>
      vector.store %96, %out[%bx, %63, %65, %67] {alignment = 16} : !out, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
