// The 31 nearest of 128 points for each query: a thread keeps a binary max-heap of distances and of point numbers.
!queries = memref<4096x64x4xi32>
!points = memref<4096x128x4xi32>
!distances = memref<4096x31x64xi32>
!numbers = memref<4096x31x64xi32>
!far = memref<64x32xi32, #gpu.address_space<workgroup>>
!which = memref<64x32xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @nearest_heap(%queries: !queries {llvm.noalias}, %points: !points {llvm.noalias}, %distances: !distances {llvm.noalias}, %numbers: !numbers {llvm.noalias})
      workgroup(%far: !far, %which: !which) kernel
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
      memref.store %c1073741824_i32, %far[%tx, %slot] : !far
      memref.store %cm1_i32, %which[%tx, %slot] : !which
    } {loop_annotation = #unrolled}
    %1 = vector.load %queries[%bx, %tx, %c0] {alignment = 16} : !queries, vector<4xi32>
    scf.for %n = %c0 to %c128 step %c1 {
      %2 = vector.load %points[%bx, %n, %c0] {alignment = 16} : !points, vector<4xi32>
      %3 = arith.subi %2, %1 : vector<4xi32>
      %4 = arith.muli %3, %3 : vector<4xi32>
      %5 = vector.extract %4[0] : i32 from vector<4xi32>
      %6 = vector.extract %4[1] : i32 from vector<4xi32>
      %7 = arith.addi %5, %6 : i32
      %8 = vector.extract %4[2] : i32 from vector<4xi32>
      %9 = arith.addi %7, %8 : i32
      %10 = vector.extract %4[3] : i32 from vector<4xi32>
      %11 = arith.addi %9, %10 : i32
      %12 = memref.load %far[%tx, %c1] : !far
      %13 = arith.cmpi slt, %11, %12 : i32
      scf.if %13 {
        %14 = arith.cmpi eq, %c1, %c1 : index
        %r:2 = scf.for %level = %c0 to %c4 step %c1 iter_args(%hole = %c1, %sinking = %14) -> (index, i1) {
          %r_2:2 = scf.if %sinking -> (index, i1) {
            %15 = arith.muli %hole, %c2 : index
            %16 = memref.load %far[%tx, %15] : !far
            %17 = arith.addi %15, %c1 : index
            %18 = memref.load %far[%tx, %17] : !far
            %19 = arith.cmpi sgt, %18, %16 : i32
            %20 = arith.maxsi %16, %18 : i32
            %21 = arith.select %19, %17, %15 : index
            %22 = arith.cmpi sgt, %20, %11 : i32
            scf.if %22 {
              %23 = memref.load %which[%tx, %21] : !which
              memref.store %20, %far[%tx, %hole] : !far
              memref.store %23, %which[%tx, %hole] : !which
            }
            %24 = arith.select %22, %21, %hole : index
            scf.yield %24, %22 : index, i1
          } else {
            scf.yield %hole, %sinking : index, i1
          }
          scf.yield %r_2#0, %r_2#1 : index, i1
        } {loop_annotation = #unrolled}
        %25 = arith.index_castui %n : index to i32
        memref.store %11, %far[%tx, %r#0] : !far
        memref.store %25, %which[%tx, %r#0] : !which
      }
    }
    scf.for %slot_2 = %c0 to %c31 step %c1 {
      %26 = arith.addi %slot_2, %c1 : index
      %27 = memref.load %far[%tx, %26] : !far
      memref.store %27, %distances[%bx, %slot_2, %tx] : !distances
      %28 = memref.load %which[%tx, %26] : !which
      memref.store %28, %numbers[%bx, %slot_2, %tx] : !numbers
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
