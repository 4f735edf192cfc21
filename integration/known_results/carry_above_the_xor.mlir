// Adding 8 to the column can carry out of the bits that the XOR changes. Each element starts as its own offset.
// RESULT: 8 74 140 206 272 338 404 470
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
    %column = affine.apply affine_map<(x) -> (x * 2 + 8)>(%x)
    %result = memref.load %tile[%x, %column] : !tile
    memref.store %result, %out[%t] : memref<64xi32>
    gpu.return
  }
}
