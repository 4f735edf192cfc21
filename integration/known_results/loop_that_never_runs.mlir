// In even threads the loop has no iteration, so the column stays 1 and the vector spans two chunks. Each element starts
// as its own offset.
// RESULT: 36 39 36 39 36 39
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %count = arith.remui %t, %c2 : index
    %col = scf.for %i = %c0 to %count step %c1 iter_args(%before = %c1) -> index {
      %aligned = affine.apply affine_map<(i) -> (i * 4 + 4)>(%i)
      scf.yield %aligned : index
    }
    %four = vector.load %tile[%c1, %col] : !tile, vector<4xi32>
    %result = vector.extract %four[3] : i32 from vector<4xi32>
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
