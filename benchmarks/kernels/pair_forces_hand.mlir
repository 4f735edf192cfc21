// Lennard-Jones and Coulomb forces on 128 atoms, each with a list of 128 neighbours among 384 staged atoms.
// By hand: the position and the charge of an atom are one 16-byte record.
!atoms = memref<1048832x4xf32>
!lists = memref<8192x8x128x16xi8>
!forces = memref<8192x3x128xf32>
!staged = memref<384x4xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @pair_forces(%atoms: !atoms {llvm.noalias}, %lists: !lists {llvm.noalias}, %forces: !forces {llvm.noalias})
      workgroup(%staged: !staged) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c384 = arith.constant 384 : index
    %c128 = arith.constant 128 : index
    %c0_0_f32 = arith.constant 0.0 : f32
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c1_0_f32 = arith.constant 1.0 : f32
    %c48_0_f32 = arith.constant 48.0 : f32
    %cm24_0_f32 = arith.constant -24.0 : f32
    %c2 = arith.constant 2 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i = %c0 to %c384 step %c128 {
      %1 = arith.addi %i, %tx : index
      %2 = arith.muli %bx, %c128 : index
      %3 = arith.addi %2, %1 : index
      %4 = vector.load %atoms[%3, %c0] {alignment = 16} : !atoms, vector<4xf32>
      vector.store %4, %staged[%1, %c0] {alignment = 16} : !staged, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %5 = arith.addi %tx, %c128 : index
    %6 = vector.load %staged[%5, %c0] {alignment = 16} : !staged, vector<4xf32>
    %7 = vector.extract %6[0] : f32 from vector<4xf32>
    %8 = vector.extract %6[1] : f32 from vector<4xf32>
    %9 = vector.extract %6[2] : f32 from vector<4xf32>
    %10 = vector.extract %6[3] : f32 from vector<4xf32>
    %r:3 = scf.for %chunk = %c0 to %c8 step %c1 iter_args(%fx = %c0_0_f32, %fy = %c0_0_f32, %fz = %c0_0_f32) -> (f32, f32, f32) {
      %11 = vector.load %lists[%bx, %chunk, %tx, %c0] {alignment = 16} : !lists, vector<16xi8>
      %r_2:3 = scf.for %k = %c0 to %c16 step %c1 iter_args(%fx_2 = %fx, %fy_2 = %fy, %fz_2 = %fz) -> (f32, f32, f32) {
        %12 = vector.extract %11[%k] : i8 from vector<16xi8>
        %13 = arith.extui %12 : i8 to i32
        %14 = arith.index_castui %13 : i32 to index
        %15 = arith.addi %tx, %14 : index
        %16 = vector.load %staged[%15, %c0] {alignment = 16} : !staged, vector<4xf32>
        %17 = vector.extract %16[0] : f32 from vector<4xf32>
        %18 = vector.extract %16[1] : f32 from vector<4xf32>
        %19 = vector.extract %16[2] : f32 from vector<4xf32>
        %20 = vector.extract %16[3] : f32 from vector<4xf32>
        %21 = arith.subf %7, %17 : f32
        %22 = arith.subf %8, %18 : f32
        %23 = arith.subf %9, %19 : f32
        %24 = math.fma %23, %23, %c1_0_f32 : f32
        %25 = math.fma %22, %22, %24 : f32
        %26 = math.fma %21, %21, %25 : f32
        %27 = math.rsqrt %26 : f32
        %28 = arith.mulf %27, %27 : f32
        %29 = arith.mulf %28, %28 : f32
        %30 = arith.mulf %29, %28 : f32
        %31 = math.fma %30, %c48_0_f32, %cm24_0_f32 : f32
        %32 = arith.mulf %10, %20 : f32
        %33 = arith.mulf %32, %27 : f32
        %34 = math.fma %30, %31, %33 : f32
        %35 = arith.mulf %34, %28 : f32
        %36 = math.fma %35, %21, %fx_2 : f32
        %37 = math.fma %35, %22, %fy_2 : f32
        %38 = math.fma %35, %23, %fz_2 : f32
        scf.yield %36, %37, %38 : f32, f32, f32
      } {loop_annotation = #unrolled}
      scf.yield %r_2#0, %r_2#1, %r_2#2 : f32, f32, f32
    }
    memref.store %r#0, %forces[%bx, %c0, %tx] : !forces
    memref.store %r#1, %forces[%bx, %c1, %tx] : !forces
    memref.store %r#2, %forces[%bx, %c2, %tx] : !forces
    gpu.return
  }
}
