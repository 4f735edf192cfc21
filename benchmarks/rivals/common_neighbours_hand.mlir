// Link prediction in graphs of 256 vertices, as bit matrices: of 64 candidates, the one with the most common neighbours.
// By hand: the two halves of the rows are two planes, read 16 bytes at a time.
!graphs = memref<4096x256x32xi8>
!candidates = memref<4096x4x256x16xi8>
!out = memref<4096x256xi32>
!edges = memref<2x256x4xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @common_neighbours(%graphs: !graphs {llvm.noalias}, %candidates: !candidates {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%edges: !edges) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c0_i32 = arith.constant 0 : i32
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %c8 = arith.constant 8 : index
    %c256_i32 = arith.constant 256 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = vector.load %graphs[%bx, %tx, %c0] {alignment = 16} : !graphs, vector<32xi8>
    %2 = vector.bitcast %1 : vector<32xi8> to vector<8xi32>
    %3 = vector.extract_strided_slice %2 {offsets = [0], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>
    vector.store %3, %edges[%c0, %tx, %c0] {alignment = 16} : !edges, vector<4xi32>
    %4 = vector.extract_strided_slice %2 {offsets = [4], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>
    vector.store %4, %edges[%c1, %tx, %c0] {alignment = 16} : !edges, vector<4xi32>
    gpu.barrier
    %r = scf.for %chunk = %c0 to %c4 step %c1 iter_args(%best = %c0_i32) -> (i32) {
      %5 = vector.load %candidates[%bx, %chunk, %tx, %c0] {alignment = 16} : !candidates, vector<16xi8>
      %r_2 = scf.for %k = %c0 to %c16 step %c1 iter_args(%best_2 = %best) -> (i32) {
        %6 = vector.extract %5[%k] : i8 from vector<16xi8>
        %7 = arith.extui %6 : i8 to i32
        %8 = arith.index_castui %7 : i32 to index
        %9 = vector.load %edges[%c0, %8, %c0] {alignment = 16} : !edges, vector<4xi32>
        %10 = vector.load %edges[%c1, %8, %c0] {alignment = 16} : !edges, vector<4xi32>
        %11 = vector.shuffle %9, %10 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi32>, vector<4xi32>
        %r_3 = scf.for %w = %c0 to %c8 step %c1 iter_args(%common = %c0_i32) -> (i32) {
          %12 = vector.extract %2[%w] : i32 from vector<8xi32>
          %13 = vector.extract %11[%w] : i32 from vector<8xi32>
          %14 = arith.andi %12, %13 : i32
          %15 = math.ctpop %14 : i32
          %16 = arith.addi %common, %15 : i32
          scf.yield %16 : i32
        } {loop_annotation = #unrolled}
        %17 = arith.cmpi eq, %8, %tx : index
        %18 = arith.muli %r_3, %c256_i32 : i32
        %19 = arith.addi %18, %7 : i32
        %20 = arith.select %17, %c0_i32, %19 : i32
        %21 = arith.maxsi %best_2, %20 : i32
        scf.yield %21 : i32
      } {loop_annotation = #unrolled}
      scf.yield %r_2 : i32
    }
    memref.store %r, %out[%bx, %tx] : !out
    gpu.return
  }
}
