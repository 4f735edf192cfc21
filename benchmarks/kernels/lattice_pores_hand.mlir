// 24 steps of D2Q9 lattice Boltzmann flow in a periodic 16x16 sample of rock, with bounce-back at solid cells.
// By hand: a plane for each direction; four planes are rolled along their direction, so a bounce and a move share a bank.
!in = memref<4096x9x16x16xf32>
!rock = memref<4096x16x16xi8>
!out = memref<4096x9x16x16xf32>
!cells = memref<8x16x16xf32, #gpu.address_space<workgroup>>
!f = memref<9xf32>
!wall = memref<8xi8>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @lattice_pores(%in: !in {llvm.noalias}, %rock: !rock {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%cells: !cells) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %step_x = arith.constant dense<[1, 0, 1, 15, 15, 0, 15, 1]> : vector<8xindex>
    %step_y = arith.constant dense<[0, 1, 1, 1, 0, 15, 15, 15]> : vector<8xindex>
    %unit_x = arith.constant dense<[1.0, 0.0, 1.0, -1.0]> : vector<4xf32>
    %unit_y = arith.constant dense<[0.0, 1.0, 1.0, 1.0]> : vector<4xf32>
    %weight = arith.constant dense<[0.11111111, 0.11111111, 0.02777778, 0.02777778, 0.11111111, 0.11111111, 0.02777778, 0.02777778, 0.44444444]> : vector<9xf32>
    %c0 = arith.constant 0 : index
    %c9 = arith.constant 9 : index
    %c1 = arith.constant 1 : index
    %c0_01_f32 = arith.constant 0.01 : f32
    %c1_0_f32 = arith.constant 1.0 : f32
    %c8 = arith.constant 8 : index
    %c15 = arith.constant 15 : index
    %c24 = arith.constant 24 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c2 = arith.constant 2 : index
    %c6 = arith.constant 6 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %cm1_5_f32 = arith.constant -1.5 : f32
    %c1_25_f32 = arith.constant 1.25 : f32
    %c0_44444444_f32 = arith.constant 0.44444444 : f32
    %cm0_25_f32 = arith.constant -0.25 : f32
    %c4_5_f32 = arith.constant 4.5 : f32
    %c3_0_f32 = arith.constant 3.0 : f32
    %cm3_0_f32 = arith.constant -3.0 : f32
    %c63_i8 = arith.constant 63 : i8
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %bx = gpu.block_id x
    %f = memref.alloca() : !f
    %wall = memref.alloca() : !wall
    scf.for %q = %c0 to %c9 step %c1 {
      %1 = memref.load %in[%bx, %q, %ty, %tx] : !in
      %2 = math.fma %1, %c0_01_f32, %c1_0_f32 : f32
      %3 = vector.extract %weight[%q] : f32 from vector<9xf32>
      %4 = arith.mulf %2, %3 : f32
      memref.store %4, %f[%q] : !f
    } {loop_annotation = #unrolled}
    scf.for %q_2 = %c0 to %c8 step %c1 {
      %5 = vector.extract %step_y[%q_2] : index from vector<8xindex>
      %6 = arith.subi %ty, %5 : index
      %7 = arith.andi %6, %c15 : index
      %8 = vector.extract %step_x[%q_2] : index from vector<8xindex>
      %9 = arith.subi %tx, %8 : index
      %10 = arith.andi %9, %c15 : index
      %11 = memref.load %rock[%bx, %7, %10] : !rock
      memref.store %11, %wall[%q_2] : !wall
    } {loop_annotation = #unrolled}
    scf.for %step = %c0 to %c24 step %c1 {
      %12 = memref.load %f[%c8] : !f
      %r = scf.for %q_3 = %c0 to %c8 step %c1 iter_args(%rho = %12) -> (f32) {
        %13 = memref.load %f[%q_3] : !f
        %14 = arith.addf %rho, %13 : f32
        scf.yield %14 : f32
      } {loop_annotation = #unrolled}
      %15 = memref.load %f[%c0] : !f
      %16 = memref.load %f[%c4] : !f
      %17 = arith.subf %15, %16 : f32
      %18 = memref.load %f[%c1] : !f
      %19 = memref.load %f[%c5] : !f
      %20 = arith.subf %18, %19 : f32
      %21 = memref.load %f[%c2] : !f
      %22 = memref.load %f[%c6] : !f
      %23 = arith.subf %21, %22 : f32
      %24 = memref.load %f[%c3] : !f
      %25 = memref.load %f[%c7] : !f
      %26 = arith.subf %24, %25 : f32
      %27 = arith.divf %c1_0_f32, %r : f32
      %28 = arith.addf %17, %23 : f32
      %29 = arith.subf %28, %26 : f32
      %30 = arith.mulf %29, %27 : f32
      %31 = arith.addf %20, %23 : f32
      %32 = arith.addf %31, %26 : f32
      %33 = arith.mulf %32, %27 : f32
      %34 = arith.mulf %33, %33 : f32
      %35 = math.fma %30, %30, %34 : f32
      %36 = math.fma %35, %cm1_5_f32, %c1_0_f32 : f32
      %37 = arith.mulf %r, %c1_25_f32 : f32
      %38 = memref.load %f[%c8] : !f
      %39 = arith.mulf %37, %c0_44444444_f32 : f32
      %40 = arith.mulf %39, %36 : f32
      %41 = math.fma %38, %cm0_25_f32, %40 : f32
      memref.store %41, %f[%c8] : !f
      scf.for %q_4 = %c0 to %c4 step %c1 {
        %42 = vector.extract %unit_x[%q_4] : f32 from vector<4xf32>
        %43 = vector.extract %unit_y[%q_4] : f32 from vector<4xf32>
        %44 = arith.mulf %33, %43 : f32
        %45 = math.fma %30, %42, %44 : f32
        %46 = arith.mulf %45, %c4_5_f32 : f32
        %47 = math.fma %46, %45, %36 : f32
        %48 = vector.extract %weight[%q_4] : f32 from vector<9xf32>
        %49 = arith.mulf %37, %48 : f32
        %50 = memref.load %f[%q_4] : !f
        %51 = math.fma %45, %c3_0_f32, %47 : f32
        %52 = arith.mulf %49, %51 : f32
        %53 = math.fma %50, %cm0_25_f32, %52 : f32
        %54 = arith.addi %q_4, %c4 : index
        %55 = memref.load %f[%54] : !f
        %56 = math.fma %45, %cm3_0_f32, %47 : f32
        %57 = arith.mulf %49, %56 : f32
        %58 = math.fma %55, %cm0_25_f32, %57 : f32
        %59 = vector.extract %step_y[%q_4] : index from vector<8xindex>
        %60 = arith.addi %ty, %59 : index
        %61 = arith.andi %60, %c15 : index
        %62 = vector.extract %step_x[%q_4] : index from vector<8xindex>
        %63 = arith.addi %tx, %62 : index
        %64 = arith.andi %63, %c15 : index
        memref.store %53, %cells[%q_4, %61, %64] : !cells
        memref.store %58, %cells[%54, %ty, %tx] : !cells
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.for %q_5 = %c0 to %c8 step %c1 {
        %65 = memref.load %wall[%q_5] : !wall
        %66 = arith.cmpi sgt, %65, %c63_i8 : i8
        %67 = vector.extract %step_y[%q_5] : index from vector<8xindex>
        %68 = arith.subi %ty, %67 : index
        %69 = arith.andi %68, %c15 : index
        %70 = vector.extract %step_x[%q_5] : index from vector<8xindex>
        %71 = arith.subi %tx, %70 : index
        %72 = arith.andi %71, %c15 : index
        %73 = arith.xori %q_5, %c4 : index
        %74 = arith.select %66, %73, %q_5 : index
        %75 = arith.cmpi ult, %q_5, %c4 : index
        %76 = arith.select %75, %ty, %69 : index
        %77 = arith.select %75, %tx, %72 : index
        %78 = memref.load %cells[%74, %76, %77] : !cells
        memref.store %78, %f[%q_5] : !f
      } {loop_annotation = #unrolled}
      gpu.barrier
    }
    scf.for %q_6 = %c0 to %c9 step %c1 {
      %79 = memref.load %f[%q_6] : !f
      memref.store %79, %out[%bx, %q_6, %ty, %tx] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
