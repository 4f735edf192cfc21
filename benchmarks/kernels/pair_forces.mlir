// Lennard-Jones and Coulomb forces on 128 atoms, each with a list of 128 neighbours among 384 staged atoms.
!atoms = memref<1048832x4xf32>
!lists = memref<8192x8x128x16xi8>
!forces = memref<8192x3x128xf32>
!position = memref<384x3xf32, #gpu.address_space<workgroup>>
!charge = memref<384xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @pair_forces(%atoms: !atoms {llvm.noalias}, %lists: !lists {llvm.noalias}, %forces: !forces {llvm.noalias})
      workgroup(%position: !position, %charge: !charge) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c384 = arith.constant 384 : index
    %c128 = arith.constant 128 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %c1_0_f32 = arith.constant 1.0 : f32
    %c48_0_f32 = arith.constant 48.0 : f32
    %cm24_0_f32 = arith.constant -24.0 : f32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i = %c0 to %c384 step %c128 {
      %1 = arith.addi %i, %tx : index
      %2 = arith.muli %bx, %c128 : index
      %3 = arith.addi %2, %1 : index
      %4 = vector.load %atoms[%3, %c0] {alignment = 16} : !atoms, vector<4xf32>
      %5 = vector.extract %4[0] : f32 from vector<4xf32>
      memref.store %5, %position[%1, %c0] : !position
      %6 = vector.extract %4[1] : f32 from vector<4xf32>
      memref.store %6, %position[%1, %c1] : !position
      %7 = vector.extract %4[2] : f32 from vector<4xf32>
      memref.store %7, %position[%1, %c2] : !position
      %8 = vector.extract %4[3] : f32 from vector<4xf32>
      memref.store %8, %charge[%1] : !charge
    } {loop_annotation = #unrolled}
    gpu.barrier
    %9 = arith.addi %tx, %c128 : index
    %10 = memref.load %position[%9, %c0] : !position
    %11 = memref.load %position[%9, %c1] : !position
    %12 = memref.load %position[%9, %c2] : !position
    %13 = memref.load %charge[%9] : !charge
    %r:3 = scf.for %chunk = %c0 to %c8 step %c1 iter_args(%fx = %c0_0_f32, %fy = %c0_0_f32, %fz = %c0_0_f32) -> (f32, f32, f32) {
      %14 = vector.load %lists[%bx, %chunk, %tx, %c0] {alignment = 16} : !lists, vector<16xi8>
      %r_2:3 = scf.for %k = %c0 to %c16 step %c1 iter_args(%fx_2 = %fx, %fy_2 = %fy, %fz_2 = %fz) -> (f32, f32, f32) {
        %15 = vector.extract %14[%k] : i8 from vector<16xi8>
        %16 = arith.extui %15 : i8 to i32
        %17 = arith.index_castui %16 : i32 to index
        %18 = arith.addi %tx, %17 : index
        %19 = memref.load %position[%18, %c0] : !position
        %20 = memref.load %position[%18, %c1] : !position
        %21 = memref.load %position[%18, %c2] : !position
        %22 = memref.load %charge[%18] : !charge
        %23 = arith.subf %10, %19 : f32
        %24 = arith.subf %11, %20 : f32
        %25 = arith.subf %12, %21 : f32
        %26 = math.fma %25, %25, %c1_0_f32 : f32
        %27 = math.fma %24, %24, %26 : f32
        %28 = math.fma %23, %23, %27 : f32
        %29 = math.rsqrt %28 : f32
        %30 = arith.mulf %29, %29 : f32
        %31 = arith.mulf %30, %30 : f32
        %32 = arith.mulf %31, %30 : f32
        %33 = math.fma %32, %c48_0_f32, %cm24_0_f32 : f32
        %34 = arith.mulf %13, %22 : f32
        %35 = arith.mulf %34, %29 : f32
        %36 = math.fma %32, %33, %35 : f32
        %37 = arith.mulf %36, %30 : f32
        %38 = math.fma %37, %23, %fx_2 : f32
        %39 = math.fma %37, %24, %fy_2 : f32
        %40 = math.fma %37, %25, %fz_2 : f32
        scf.yield %38, %39, %40 : f32, f32, f32
      } {loop_annotation = #unrolled}
      scf.yield %r_2#0, %r_2#1, %r_2#2 : f32, f32, f32
    }
    memref.store %r#0, %forces[%bx, %c0, %tx] : !forces
    memref.store %r#1, %forces[%bx, %c1, %tx] : !forces
    memref.store %r#2, %forces[%bx, %c2, %tx] : !forces
    gpu.return
  }
}
