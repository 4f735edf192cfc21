// Particle-in-cell deposition: a thread adds the charge and current of the eight particles of its cell to the nodes, in fixed point.
// By hand: the four quantities are rows within each line of nodes, which makes lines of 40 words, in planes of 416.
!particles = memref<8192x8x256x8xi8>
!out = memref<8192x600x4xi32>
!nodes = memref<6x416xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @particle_deposit(%particles: !particles {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%nodes: !nodes) kernel
      attributes {known_block_size = array<i32: 8, 8, 4>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c64 = arith.constant 64 : index
    %c8 = arith.constant 8 : index
    %c0 = arith.constant 0 : index
    %c600 = arith.constant 600 : index
    %c256 = arith.constant 256 : index
    %c100_i32 = arith.constant 100 : i32
    %c10_i32 = arith.constant 10 : i32
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c0_i32 = arith.constant 0 : i32
    %c40 = arith.constant 40 : index
    %c10 = arith.constant 10 : index
    %c4_i32 = arith.constant 4 : i32
    %c8_i32 = arith.constant 8 : i32
    %c255_i32 = arith.constant 255 : i32
    %c2 = arith.constant 2 : index
    %c256_i32 = arith.constant 256 : i32
    %c12_i32 = arith.constant 12 : i32
    %c20 = arith.constant 20 : index
    %c30 = arith.constant 30 : index
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %tz = gpu.thread_id z
    %bx = gpu.block_id x
    %1 = arith.muli %tz, %c64 : index
    %2 = arith.muli %ty, %c8 : index
    %3 = arith.addi %1, %2 : index
    %4 = arith.addi %3, %tx : index
    scf.for %i = %c0 to %c600 step %c256 {
      %5 = arith.addi %i, %4 : index
      %6 = arith.cmpi ult, %5, %c600 : index
      scf.if %6 {
        %7 = arith.index_castui %5 : index to i32
        %8 = arith.divui %7, %c100_i32 : i32
        %9 = arith.index_castui %8 : i32 to index
        %10 = arith.divui %7, %c10_i32 : i32
        %11 = arith.remui %10, %c10_i32 : i32
        %12 = arith.index_castui %11 : i32 to index
        %13 = arith.remui %7, %c10_i32 : i32
        %14 = arith.index_castui %13 : i32 to index
        scf.for %c = %c0 to %c4 step %c1 {
          %15 = arith.muli %12, %c40 : index
          %16 = arith.addi %15, %14 : index
          %17 = arith.muli %c, %c10 : index
          %18 = arith.addi %16, %17 : index
          memref.store %c0_i32, %nodes[%9, %18] : !nodes
        } {loop_annotation = #unrolled}
      }
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %particle = %c0 to %c8 step %c1 {
      %19 = vector.load %particles[%bx, %particle, %4, %c0] {alignment = 8} : !particles, vector<8xi8>
      // A particle drifts a little first, so a few of them are in the next cell.
      %20 = vector.extract %19[0] : i8 from vector<8xi8>
      %21 = arith.extui %20 : i8 to i32
      %22 = vector.extract %19[3] : i8 from vector<8xi8>
      %23 = arith.extui %22 : i8 to i32
      %24 = arith.shrui %23, %c4_i32 : i32
      %25 = arith.addi %21, %24 : i32
      %26 = vector.extract %19[1] : i8 from vector<8xi8>
      %27 = arith.extui %26 : i8 to i32
      %28 = vector.extract %19[4] : i8 from vector<8xi8>
      %29 = arith.extui %28 : i8 to i32
      %30 = arith.shrui %29, %c4_i32 : i32
      %31 = arith.addi %27, %30 : i32
      %32 = vector.extract %19[2] : i8 from vector<8xi8>
      %33 = arith.extui %32 : i8 to i32
      %34 = vector.extract %19[5] : i8 from vector<8xi8>
      %35 = arith.extui %34 : i8 to i32
      %36 = arith.shrui %35, %c4_i32 : i32
      %37 = arith.addi %33, %36 : i32
      %38 = arith.shrui %25, %c8_i32 : i32
      %39 = arith.index_castui %38 : i32 to index
      %40 = arith.addi %tx, %39 : index
      %41 = arith.shrui %31, %c8_i32 : i32
      %42 = arith.index_castui %41 : i32 to index
      %43 = arith.addi %ty, %42 : index
      %44 = arith.shrui %37, %c8_i32 : i32
      %45 = arith.index_castui %44 : i32 to index
      %46 = arith.addi %tz, %45 : index
      %47 = arith.andi %25, %c255_i32 : i32
      %48 = arith.andi %31, %c255_i32 : i32
      %49 = arith.andi %37, %c255_i32 : i32
      %50 = vector.extract %19[6] : i8 from vector<8xi8>
      %51 = arith.extsi %50 : i8 to i32
      %52 = arith.extsi %22 : i8 to i32
      %53 = arith.extsi %28 : i8 to i32
      %54 = arith.extsi %34 : i8 to i32
      %55 = vector.from_elements %51, %52, %53, %54 : vector<4xi32>
      scf.for %corner = %c0 to %c8 step %c1 {
        %56 = arith.andi %corner, %c1 : index
        %57 = arith.shrui %corner, %c1 : index
        %58 = arith.andi %57, %c1 : index
        %59 = arith.shrui %corner, %c2 : index
        %60 = arith.cmpi eq, %56, %c0 : index
        %61 = arith.subi %c256_i32, %47 : i32
        %62 = arith.select %60, %61, %47 : i32
        %63 = arith.cmpi eq, %58, %c0 : index
        %64 = arith.subi %c256_i32, %48 : i32
        %65 = arith.select %63, %64, %48 : i32
        %66 = arith.cmpi eq, %59, %c0 : index
        %67 = arith.subi %c256_i32, %49 : i32
        %68 = arith.select %66, %67, %49 : i32
        %69 = arith.muli %62, %65 : i32
        %70 = arith.muli %69, %68 : i32
        %71 = arith.shrui %70, %c12_i32 : i32
        scf.for %c_2 = %c0 to %c4 step %c1 {
          %72 = vector.extract %55[%c_2] : i32 from vector<4xi32>
          %73 = arith.muli %71, %72 : i32
          %74 = arith.addi %46, %59 : index
          %75 = arith.addi %43, %58 : index
          %76 = arith.addi %40, %56 : index
          %77 = arith.muli %75, %c40 : index
          %78 = arith.addi %77, %76 : index
          %79 = arith.muli %c_2, %c10 : index
          %80 = arith.addi %78, %79 : index
          %81 = memref.atomic_rmw addi %73, %nodes[%74, %80] : (i32, !nodes) -> i32
        } {loop_annotation = #unrolled}
      } {loop_annotation = #unrolled}
    }
    gpu.barrier
    scf.for %i_2 = %c0 to %c600 step %c256 {
      %82 = arith.addi %i_2, %4 : index
      %83 = arith.cmpi ult, %82, %c600 : index
      scf.if %83 {
        %84 = arith.index_castui %82 : index to i32
        %85 = arith.divui %84, %c100_i32 : i32
        %86 = arith.index_castui %85 : i32 to index
        %87 = arith.divui %84, %c10_i32 : i32
        %88 = arith.remui %87, %c10_i32 : i32
        %89 = arith.index_castui %88 : i32 to index
        %90 = arith.remui %84, %c10_i32 : i32
        %91 = arith.index_castui %90 : i32 to index
        %92 = arith.muli %89, %c40 : index
        %93 = arith.addi %92, %91 : index
        %94 = memref.load %nodes[%86, %93] : !nodes
        %95 = arith.addi %93, %c10 : index
        %96 = memref.load %nodes[%86, %95] : !nodes
        %97 = arith.addi %93, %c20 : index
        %98 = memref.load %nodes[%86, %97] : !nodes
        %99 = arith.addi %93, %c30 : index
        %100 = memref.load %nodes[%86, %99] : !nodes
        %101 = vector.from_elements %94, %96, %98, %100 : vector<4xi32>
        vector.store %101, %out[%bx, %82, %c0] {alignment = 16} : !out, vector<4xi32>
      }
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
