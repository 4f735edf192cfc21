// The two stores merge below the first load, so the last load, which must see a zero, cannot merge with that one. Each
// element starts as its own offset.
// RESULT: 5 70 133 198 261 326
!tile = memref<32x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 32 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %other = affine.apply affine_map<(t) -> (t mod 2 + 4)>(%t)
    memref.store %zero, %tile[%t, %c0] : !tile
    %a = memref.load %tile[%t, %c1] : !tile
    memref.store %zero, %tile[%t, %c1] : !tile
    %b = memref.load %tile[%t, %other] : !tile
    %c = memref.load %tile[%t, %c0] : !tile
    %ab = arith.addi %a, %b : i32
    %result = arith.addi %ab, %c : i32
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
