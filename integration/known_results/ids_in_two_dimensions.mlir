// Rows x and y differ, so these two loads are not neighbours. Each element starts as its own offset.
// RESULT: 1 65 129 193 257 321 385 449 65 129
!tile = memref<8x64xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 4, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<64xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 8, 8, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %t = affine.apply affine_map<(x, y) -> (y * 8 + x)>(%x, %y)
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 64 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %a = memref.load %tile[%x, %c0] : !tile
    %b = memref.load %tile[%y, %c1] : !tile
    %result = arith.addi %a, %b : i32
    memref.store %result, %out[%t] : memref<64xi32>
    gpu.return
  }
}
