// The 31 nearest of 128 points for each query: a thread keeps a binary max-heap of distances and of point numbers.
// By hand: a heap is a column of 8-byte records of a distance and a number.
!queries = memref<4096x64x4xi32>
!points = memref<4096x128x4xi32>
!distances = memref<4096x31x64xi32>
!numbers = memref<4096x31x64xi32>
!heap = memref<32x64x2xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @nearest_heap(%queries: !queries {llvm.noalias}, %points: !points {llvm.noalias}, %distances: !distances {llvm.noalias}, %numbers: !numbers {llvm.noalias})
      workgroup(%heap: !heap) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %c1073741824_i32 = arith.constant 1073741824 : i32
    %cm1_i32 = arith.constant -1 : i32
    %c0 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %c4 = arith.constant 4 : index
    %c2 = arith.constant 2 : index
    %c31 = arith.constant 31 : index
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %slot = %c1 to %c32 step %c1 {
      %1 = vector.from_elements %c1073741824_i32, %cm1_i32 : vector<2xi32>
      vector.store %1, %heap[%slot, %tx, %c0] {alignment = 8} : !heap, vector<2xi32>
    } {loop_annotation = #unrolled}
    %2 = vector.load %queries[%bx, %tx, %c0] {alignment = 16} : !queries, vector<4xi32>
    scf.for %n = %c0 to %c128 step %c1 {
      %3 = vector.load %points[%bx, %n, %c0] {alignment = 16} : !points, vector<4xi32>
      %4 = arith.subi %3, %2 : vector<4xi32>
      %5 = arith.muli %4, %4 : vector<4xi32>
      %6 = vector.extract %5[0] : i32 from vector<4xi32>
      %7 = vector.extract %5[1] : i32 from vector<4xi32>
      %8 = arith.addi %6, %7 : i32
      %9 = vector.extract %5[2] : i32 from vector<4xi32>
      %10 = arith.addi %8, %9 : i32
      %11 = vector.extract %5[3] : i32 from vector<4xi32>
      %12 = arith.addi %10, %11 : i32
      %13 = memref.load %heap[%c1, %tx, %c0] : !heap
      %14 = arith.cmpi slt, %12, %13 : i32
      scf.if %14 {
        %15 = arith.cmpi eq, %c1, %c1 : index
        %r:2 = scf.for %level = %c0 to %c4 step %c1 iter_args(%hole = %c1, %sinking = %15) -> (index, i1) {
          %r_2:2 = scf.if %sinking -> (index, i1) {
            %16 = arith.muli %hole, %c2 : index
            %17 = vector.load %heap[%16, %tx, %c0] {alignment = 8} : !heap, vector<2xi32>
            %18 = arith.addi %16, %c1 : index
            %19 = vector.load %heap[%18, %tx, %c0] {alignment = 8} : !heap, vector<2xi32>
            %20 = vector.extract %17[0] : i32 from vector<2xi32>
            %21 = vector.extract %19[0] : i32 from vector<2xi32>
            %22 = arith.cmpi sgt, %21, %20 : i32
            %23 = arith.maxsi %20, %21 : i32
            %24 = arith.select %22, %18, %16 : index
            %25 = arith.cmpi sgt, %23, %12 : i32
            scf.if %25 {
              %26 = vector.extract %19[1] : i32 from vector<2xi32>
              %27 = vector.extract %17[1] : i32 from vector<2xi32>
              %28 = arith.select %22, %26, %27 : i32
              %29 = vector.from_elements %23, %28 : vector<2xi32>
              vector.store %29, %heap[%hole, %tx, %c0] {alignment = 8} : !heap, vector<2xi32>
            }
            %30 = arith.select %25, %24, %hole : index
            scf.yield %30, %25 : index, i1
          } else {
            scf.yield %hole, %sinking : index, i1
          }
          scf.yield %r_2#0, %r_2#1 : index, i1
        } {loop_annotation = #unrolled}
        %31 = arith.index_castui %n : index to i32
        %32 = vector.from_elements %12, %31 : vector<2xi32>
        vector.store %32, %heap[%r#0, %tx, %c0] {alignment = 8} : !heap, vector<2xi32>
      }
    }
    scf.for %slot_2 = %c0 to %c31 step %c1 {
      %33 = arith.addi %slot_2, %c1 : index
      %34 = vector.load %heap[%33, %tx, %c0] {alignment = 8} : !heap, vector<2xi32>
      %35 = vector.extract %34[0] : i32 from vector<2xi32>
      memref.store %35, %distances[%bx, %slot_2, %tx] : !distances
      %36 = vector.extract %34[1] : i32 from vector<2xi32>
      memref.store %36, %numbers[%bx, %slot_2, %tx] : !numbers
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
