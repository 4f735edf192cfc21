// (8 t + 1) / 2 rounded up is 4 t + 1, so a vector from there spans two chunks. Each element starts as its own offset.
// RESULT: 36 40 44 48 36 40
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %odd = affine.apply affine_map<(t) -> (t mod 4 * 8 + 1)>(%t)
    %col = arith.ceildivui %odd, %c2 : index
    %four = vector.load %tile[%c1, %col] : !tile, vector<4xi32>
    %result = vector.extract %four[3] : i32 from vector<4xi32>
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
