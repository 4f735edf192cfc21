// Cascadic multigrid for a screened Poisson equation on a periodic 64x64 grid: red-black sweeps at spacings 4, 2 and 1, in place.
// By hand: each row holds its even columns and then its odd ones.
!in = memref<8192x64x64xf32>
!out = memref<8192x64x64xf32>
!u = memref<64x2x32xf32, #gpu.address_space<workgroup>>
!f = memref<64x2x32xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @multigrid(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%u: !u, %f: !f) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c4 = arith.constant 4 : index
    %c15 = arith.constant 15 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %k5 = arith.constant 0.0 : f32
    %c3 = arith.constant 3 : index
    %k7 = arith.constant 0.0625 : f32
    %k8 = arith.constant 4.0 : f32
    %k9 = arith.constant 1.0 : f32
    %c6 = arith.constant 6 : index
    %c2 = arith.constant 2 : index
    %c128 = arith.constant 128 : index
    %c255 = arith.constant 255 : index
    %c8 = arith.constant 8 : index
    %c64 = arith.constant 64 : index
    %c63 = arith.constant 63 : index
    %c7 = arith.constant 7 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = arith.shrui %tx, %c4 : index
    %2 = arith.andi %tx, %c15 : index
    %3 = arith.muli %2, %c4 : index
    scf.for %i4 = %c0 to %c4 step %c1 {
      %6 = arith.muli %i4, %c16 : index
      %7 = arith.addi %6, %1 : index
      %8 = vector.load %in[%bx, %7, %3] {alignment = 16} : !in, vector<4xf32>
      %9 = vector.shuffle %8, %8 [0, 2] : vector<4xf32>, vector<4xf32>
      %10 = arith.shrui %3, %c1 : index
      vector.store %9, %f[%7, %c0, %10] {alignment = 8} : !f, vector<2xf32>
      %11 = vector.shuffle %8, %8 [1, 3] : vector<4xf32>, vector<4xf32>
      vector.store %11, %f[%7, %c1, %10] {alignment = 8} : !f, vector<2xf32>
    } {loop_annotation = #unrolled}
    %12 = arith.muli %1, %c4 : index
    %13 = arith.andi %3, %c1 : index
    %14 = arith.shrui %3, %c1 : index
    memref.store %k5, %u[%12, %13, %14] : !u
    gpu.barrier
    scf.for %i15 = %c0 to %c3 step %c1 {
      %17 = arith.shrui %c4, %i15 : index
      %18 = arith.addi %i15, %c3 : index
      %19 = arith.muli %17, %17 : index
      %20 = arith.index_castui %19 : index to i32
      %21 = arith.uitofp %20 : i32 to f32
      %22 = arith.mulf %21, %k7 : f32
      %23 = arith.addf %22, %k8 : f32
      %24 = arith.divf %k9, %23 : f32
      scf.for %i25 = %c0 to %c6 step %c1 {
        %27 = arith.muli %i15, %c2 : index
        %28 = arith.shli %c128, %27 : index
        %29 = arith.addi %28, %c255 : index
        %30 = arith.shrui %29, %c8 : index
        scf.for %i31 = %c0 to %30 step %c1 {
          %33 = arith.cmpi ult, %tx, %28 : index
          scf.if %33 {
            %34 = arith.shrui %tx, %18 : index
            %35 = arith.subi %c8, %18 : index
            %36 = arith.shli %i31, %35 : index
            %37 = arith.addi %34, %36 : index
            %38 = arith.muli %37, %17 : index
            %39 = arith.shli %c1, %18 : index
            %40 = arith.subi %39, %c1 : index
            %41 = arith.andi %tx, %40 : index
            %42 = arith.muli %41, %c2 : index
            %43 = arith.addi %34, %i25 : index
            %44 = arith.andi %43, %c1 : index
            %45 = arith.addi %42, %44 : index
            %46 = arith.muli %45, %17 : index
            %47 = arith.addi %46, %c64 : index
            %48 = arith.subi %47, %17 : index
            %49 = arith.andi %48, %c63 : index
            %50 = arith.andi %49, %c1 : index
            %51 = arith.shrui %49, %c1 : index
            %52 = memref.load %u[%38, %50, %51] : !u
            %53 = arith.addi %46, %17 : index
            %54 = arith.andi %53, %c63 : index
            %55 = arith.andi %54, %c1 : index
            %56 = arith.shrui %54, %c1 : index
            %57 = memref.load %u[%38, %55, %56] : !u
            %58 = arith.addf %52, %57 : f32
            %59 = arith.addi %38, %c64 : index
            %60 = arith.subi %59, %17 : index
            %61 = arith.andi %60, %c63 : index
            %62 = arith.andi %46, %c1 : index
            %63 = arith.shrui %46, %c1 : index
            %64 = memref.load %u[%61, %62, %63] : !u
            %65 = arith.addf %58, %64 : f32
            %66 = arith.addi %38, %17 : index
            %67 = arith.andi %66, %c63 : index
            %68 = memref.load %u[%67, %62, %63] : !u
            %69 = arith.addf %65, %68 : f32
            %70 = memref.load %f[%38, %62, %63] : !f
            %71 = arith.mulf %21, %70 : f32
            %72 = arith.addf %69, %71 : f32
            %73 = arith.mulf %72, %24 : f32
            memref.store %73, %u[%38, %62, %63] : !u
          }
        } {loop_annotation = #unrolled}
        gpu.barrier
      }
      %74 = arith.cmpi ult, %i15, %c2 : index
      scf.if %74 {
        %75 = arith.muli %i15, %c2 : index
        %76 = arith.shli %c1, %75 : index
        scf.for %i77 = %c0 to %76 step %c1 {
          %79 = arith.addi %18, %c1 : index
          %80 = arith.shrui %tx, %79 : index
          %81 = arith.subi %c7, %18 : index
          %82 = arith.shli %i77, %81 : index
          %83 = arith.addi %80, %82 : index
          %84 = arith.muli %83, %17 : index
          %85 = arith.shli %c2, %18 : index
          %86 = arith.subi %85, %c1 : index
          %87 = arith.andi %tx, %86 : index
          %88 = arith.muli %87, %17 : index
          %89 = arith.shrui %17, %c1 : index
          %90 = arith.andi %88, %c1 : index
          %91 = arith.shrui %88, %c1 : index
          %92 = memref.load %u[%84, %90, %91] : !u
          %93 = arith.addi %88, %89 : index
          %94 = arith.andi %93, %c1 : index
          %95 = arith.shrui %93, %c1 : index
          memref.store %92, %u[%84, %94, %95] : !u
          %96 = arith.addi %84, %89 : index
          memref.store %92, %u[%96, %90, %91] : !u
          memref.store %92, %u[%96, %94, %95] : !u
        } {loop_annotation = #unrolled}
      }
      gpu.barrier
    } {loop_annotation = #unrolled}
    scf.for %i97 = %c0 to %c4 step %c1 {
      %99 = arith.muli %i97, %c16 : index
      %100 = arith.addi %99, %1 : index
      %101 = vector.load %u[%100, %c0, %14] {alignment = 8} : !u, vector<2xf32>
      %102 = vector.load %u[%100, %c1, %14] {alignment = 8} : !u, vector<2xf32>
      %103 = vector.shuffle %101, %102 [0, 2, 1, 3] : vector<2xf32>, vector<2xf32>
      vector.store %103, %out[%bx, %100, %3] {alignment = 16} : !out, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
