// t - 3 as an i8 is extended with zeros, so the first three threads read the end of the tile. Each element starts as
// its own offset.
// RESULT: 253 254 255 0 1 2
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %difference = arith.subi %t, %c3 : index
    %byte = arith.index_cast %difference : index to i8
    %col = arith.index_castui %byte : i8 to index
    %result = memref.load %tile[%c0, %col] : !tile
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
