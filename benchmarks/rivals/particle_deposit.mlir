// Particle-in-cell deposition: a thread adds the charge and current of the eight particles of its cell to the nodes, in fixed point.
!particles = memref<8192x8x256x8xi8>
!out = memref<8192x600x4xi32>
!nodes = memref<6x10x10x4xi32, #gpu.address_space<workgroup>>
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
    %c4_i32 = arith.constant 4 : i32
    %c8_i32 = arith.constant 8 : i32
    %c255_i32 = arith.constant 255 : i32
    %c2 = arith.constant 2 : index
    %c256_i32 = arith.constant 256 : i32
    %c12_i32 = arith.constant 12 : i32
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
          memref.store %c0_i32, %nodes[%9, %12, %14, %c] : !nodes
        } {loop_annotation = #unrolled}
      }
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %particle = %c0 to %c8 step %c1 {
      %15 = vector.load %particles[%bx, %particle, %4, %c0] {alignment = 8} : !particles, vector<8xi8>
      // A particle drifts a little first, so a few of them are in the next cell.
      %16 = vector.extract %15[0] : i8 from vector<8xi8>
      %17 = arith.extui %16 : i8 to i32
      %18 = vector.extract %15[3] : i8 from vector<8xi8>
      %19 = arith.extui %18 : i8 to i32
      %20 = arith.shrui %19, %c4_i32 : i32
      %21 = arith.addi %17, %20 : i32
      %22 = vector.extract %15[1] : i8 from vector<8xi8>
      %23 = arith.extui %22 : i8 to i32
      %24 = vector.extract %15[4] : i8 from vector<8xi8>
      %25 = arith.extui %24 : i8 to i32
      %26 = arith.shrui %25, %c4_i32 : i32
      %27 = arith.addi %23, %26 : i32
      %28 = vector.extract %15[2] : i8 from vector<8xi8>
      %29 = arith.extui %28 : i8 to i32
      %30 = vector.extract %15[5] : i8 from vector<8xi8>
      %31 = arith.extui %30 : i8 to i32
      %32 = arith.shrui %31, %c4_i32 : i32
      %33 = arith.addi %29, %32 : i32
      %34 = arith.shrui %21, %c8_i32 : i32
      %35 = arith.index_castui %34 : i32 to index
      %36 = arith.addi %tx, %35 : index
      %37 = arith.shrui %27, %c8_i32 : i32
      %38 = arith.index_castui %37 : i32 to index
      %39 = arith.addi %ty, %38 : index
      %40 = arith.shrui %33, %c8_i32 : i32
      %41 = arith.index_castui %40 : i32 to index
      %42 = arith.addi %tz, %41 : index
      %43 = arith.andi %21, %c255_i32 : i32
      %44 = arith.andi %27, %c255_i32 : i32
      %45 = arith.andi %33, %c255_i32 : i32
      %46 = vector.extract %15[6] : i8 from vector<8xi8>
      %47 = arith.extsi %46 : i8 to i32
      %48 = arith.extsi %18 : i8 to i32
      %49 = arith.extsi %24 : i8 to i32
      %50 = arith.extsi %30 : i8 to i32
      %51 = vector.from_elements %47, %48, %49, %50 : vector<4xi32>
      scf.for %corner = %c0 to %c8 step %c1 {
        %52 = arith.andi %corner, %c1 : index
        %53 = arith.shrui %corner, %c1 : index
        %54 = arith.andi %53, %c1 : index
        %55 = arith.shrui %corner, %c2 : index
        %56 = arith.cmpi eq, %52, %c0 : index
        %57 = arith.subi %c256_i32, %43 : i32
        %58 = arith.select %56, %57, %43 : i32
        %59 = arith.cmpi eq, %54, %c0 : index
        %60 = arith.subi %c256_i32, %44 : i32
        %61 = arith.select %59, %60, %44 : i32
        %62 = arith.cmpi eq, %55, %c0 : index
        %63 = arith.subi %c256_i32, %45 : i32
        %64 = arith.select %62, %63, %45 : i32
        %65 = arith.muli %58, %61 : i32
        %66 = arith.muli %65, %64 : i32
        %67 = arith.shrui %66, %c12_i32 : i32
        scf.for %c_2 = %c0 to %c4 step %c1 {
          %68 = vector.extract %51[%c_2] : i32 from vector<4xi32>
          %69 = arith.muli %67, %68 : i32
          %70 = arith.addi %42, %55 : index
          %71 = arith.addi %39, %54 : index
          %72 = arith.addi %36, %52 : index
          %73 = memref.atomic_rmw addi %69, %nodes[%70, %71, %72, %c_2] : (i32, !nodes) -> i32
        } {loop_annotation = #unrolled}
      } {loop_annotation = #unrolled}
    }
    gpu.barrier
    scf.for %i_2 = %c0 to %c600 step %c256 {
      %74 = arith.addi %i_2, %4 : index
      %75 = arith.cmpi ult, %74, %c600 : index
      scf.if %75 {
        %76 = arith.index_castui %74 : index to i32
        %77 = arith.divui %76, %c100_i32 : i32
        %78 = arith.index_castui %77 : i32 to index
        %79 = arith.divui %76, %c10_i32 : i32
        %80 = arith.remui %79, %c10_i32 : i32
        %81 = arith.index_castui %80 : i32 to index
        %82 = arith.remui %76, %c10_i32 : i32
        %83 = arith.index_castui %82 : i32 to index
        %84 = vector.load %nodes[%78, %81, %83, %c0] {alignment = 16} : !nodes, vector<4xi32>
        vector.store %84, %out[%bx, %74, %c0] {alignment = 16} : !out, vector<4xi32>
      }
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
