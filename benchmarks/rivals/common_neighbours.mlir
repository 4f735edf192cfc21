// Link prediction in graphs of 256 vertices, as bit matrices: of 64 candidates, the one with the most common neighbours.
!graphs = memref<4096x256x32xi8>
!candidates = memref<4096x4x256x16xi8>
!out = memref<4096x256xi32>
!edges = memref<256x8xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @common_neighbours(%graphs: !graphs {llvm.noalias}, %candidates: !candidates {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%edges: !edges) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c0_i32 = arith.constant 0 : i32
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c8 = arith.constant 8 : index
    %c256_i32 = arith.constant 256 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = vector.load %graphs[%bx, %tx, %c0] {alignment = 16} : !graphs, vector<32xi8>
    %2 = vector.bitcast %1 : vector<32xi8> to vector<8xi32>
    vector.store %2, %edges[%tx, %c0] {alignment = 16} : !edges, vector<8xi32>
    gpu.barrier
    %r = scf.for %chunk = %c0 to %c4 step %c1 iter_args(%best = %c0_i32) -> (i32) {
      %3 = vector.load %candidates[%bx, %chunk, %tx, %c0] {alignment = 16} : !candidates, vector<16xi8>
      %r_2 = scf.for %k = %c0 to %c16 step %c1 iter_args(%best_2 = %best) -> (i32) {
        %4 = vector.extract %3[%k] : i8 from vector<16xi8>
        %5 = arith.extui %4 : i8 to i32
        %r_3 = scf.for %w = %c0 to %c8 step %c1 iter_args(%common = %c0_i32) -> (i32) {
          %6 = vector.extract %2[%w] : i32 from vector<8xi32>
          %7 = arith.index_castui %5 : i32 to index
          %8 = memref.load %edges[%7, %w] : !edges
          %9 = arith.andi %6, %8 : i32
          %10 = math.ctpop %9 : i32
          %11 = arith.addi %common, %10 : i32
          scf.yield %11 : i32
        } {loop_annotation = #unrolled}
        %12 = arith.index_castui %5 : i32 to index
        %13 = arith.cmpi eq, %12, %tx : index
        %14 = arith.muli %r_3, %c256_i32 : i32
        %15 = arith.addi %14, %5 : i32
        %16 = arith.select %13, %c0_i32, %15 : i32
        %17 = arith.maxsi %best_2, %16 : i32
        scf.yield %17 : i32
      } {loop_annotation = #unrolled}
      scf.yield %r_2 : i32
    }
    memref.store %r, %out[%bx, %tx] : !out
    gpu.return
  }
}
