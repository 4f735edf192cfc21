// The pair at columns 1 and 2 lies in no aligned pair with column 0. Each element starts as its own offset.
// RESULT: 2 66 130 194 258 322
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %row = arith.remui %t, %c8 : index
    %a = memref.load %tile[%row, %c0] : !tile
    %pair = vector.load %tile[%row, %c1] : !tile, vector<2xi32>
    %b = vector.extract %pair[1] : i32 from vector<2xi32>
    %result = arith.addi %a, %b : i32
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
