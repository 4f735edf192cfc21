// Cascadic multigrid for a screened Poisson equation on a periodic 64x64 grid: red-black sweeps at spacings 4, 2 and 1, in place.
!in = memref<8192x64x64xf32>
!out = memref<8192x64x64xf32>
!u = memref<64x64xf32, #gpu.address_space<workgroup>>
!f = memref<64x64xf32, #gpu.address_space<workgroup>>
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
      scf.for %i9 = %c0 to %c4 step %c1 {
        %11 = vector.extract %8[%i9] : f32 from vector<4xf32>
        %12 = arith.addi %3, %i9 : index
        memref.store %11, %f[%7, %12] : !f
      } {loop_annotation = #unrolled}
    } {loop_annotation = #unrolled}
    %13 = arith.muli %1, %c4 : index
    memref.store %k5, %u[%13, %3] : !u
    gpu.barrier
    scf.for %i14 = %c0 to %c3 step %c1 {
      %16 = arith.shrui %c4, %i14 : index
      %17 = arith.addi %i14, %c3 : index
      %18 = arith.muli %16, %16 : index
      %19 = arith.index_castui %18 : index to i32
      %20 = arith.uitofp %19 : i32 to f32
      %21 = arith.mulf %20, %k7 : f32
      %22 = arith.addf %21, %k8 : f32
      %23 = arith.divf %k9, %22 : f32
      scf.for %i24 = %c0 to %c6 step %c1 {
        %26 = arith.muli %i14, %c2 : index
        %27 = arith.shli %c128, %26 : index
        %28 = arith.addi %27, %c255 : index
        %29 = arith.shrui %28, %c8 : index
        scf.for %i30 = %c0 to %29 step %c1 {
          %32 = arith.cmpi ult, %tx, %27 : index
          scf.if %32 {
            %33 = arith.shrui %tx, %17 : index
            %34 = arith.subi %c8, %17 : index
            %35 = arith.shli %i30, %34 : index
            %36 = arith.addi %33, %35 : index
            %37 = arith.muli %36, %16 : index
            %38 = arith.shli %c1, %17 : index
            %39 = arith.subi %38, %c1 : index
            %40 = arith.andi %tx, %39 : index
            %41 = arith.muli %40, %c2 : index
            %42 = arith.addi %33, %i24 : index
            %43 = arith.andi %42, %c1 : index
            %44 = arith.addi %41, %43 : index
            %45 = arith.muli %44, %16 : index
            %46 = arith.addi %45, %c64 : index
            %47 = arith.subi %46, %16 : index
            %48 = arith.andi %47, %c63 : index
            %49 = memref.load %u[%37, %48] : !u
            %50 = arith.addi %45, %16 : index
            %51 = arith.andi %50, %c63 : index
            %52 = memref.load %u[%37, %51] : !u
            %53 = arith.addf %49, %52 : f32
            %54 = arith.addi %37, %c64 : index
            %55 = arith.subi %54, %16 : index
            %56 = arith.andi %55, %c63 : index
            %57 = memref.load %u[%56, %45] : !u
            %58 = arith.addf %53, %57 : f32
            %59 = arith.addi %37, %16 : index
            %60 = arith.andi %59, %c63 : index
            %61 = memref.load %u[%60, %45] : !u
            %62 = arith.addf %58, %61 : f32
            %63 = memref.load %f[%37, %45] : !f
            %64 = arith.mulf %20, %63 : f32
            %65 = arith.addf %62, %64 : f32
            %66 = arith.mulf %65, %23 : f32
            memref.store %66, %u[%37, %45] : !u
          }
        } {loop_annotation = #unrolled}
        gpu.barrier
      }
      %67 = arith.cmpi ult, %i14, %c2 : index
      scf.if %67 {
        %68 = arith.muli %i14, %c2 : index
        %69 = arith.shli %c1, %68 : index
        scf.for %i70 = %c0 to %69 step %c1 {
          %72 = arith.addi %17, %c1 : index
          %73 = arith.shrui %tx, %72 : index
          %74 = arith.subi %c7, %17 : index
          %75 = arith.shli %i70, %74 : index
          %76 = arith.addi %73, %75 : index
          %77 = arith.muli %76, %16 : index
          %78 = arith.shli %c2, %17 : index
          %79 = arith.subi %78, %c1 : index
          %80 = arith.andi %tx, %79 : index
          %81 = arith.muli %80, %16 : index
          %82 = arith.shrui %16, %c1 : index
          %83 = memref.load %u[%77, %81] : !u
          %84 = arith.addi %81, %82 : index
          memref.store %83, %u[%77, %84] : !u
          %85 = arith.addi %77, %82 : index
          memref.store %83, %u[%85, %81] : !u
          memref.store %83, %u[%85, %84] : !u
        } {loop_annotation = #unrolled}
      }
      gpu.barrier
    } {loop_annotation = #unrolled}
    scf.for %i86 = %c0 to %c4 step %c1 {
      %88 = arith.muli %i86, %c16 : index
      %89 = arith.addi %88, %1 : index
      %90 = memref.load %u[%89, %3] : !u
      %91 = arith.addi %3, %c1 : index
      %92 = memref.load %u[%89, %91] : !u
      %93 = arith.addi %3, %c2 : index
      %94 = memref.load %u[%89, %93] : !u
      %95 = arith.addi %3, %c3 : index
      %96 = memref.load %u[%89, %95] : !u
      %97 = vector.from_elements %90, %92, %94, %96 : vector<4xf32>
      vector.store %97, %out[%bx, %89, %3] {alignment = 16} : !out, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
