// Signed division rounds towards zero, so x / 2 and (x + 1) / 2 differ for an even x below zero. Each element starts as
// its own offset.
// RESULT: 1 1 1 1 0 0
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %x = affine.apply affine_map<(t) -> (t * 2 - 8)>(%t)
    %y = arith.addi %x, %c1 : index
    %halfX = arith.divsi %x, %c2 : index
    %halfY = arith.divsi %y, %c2 : index
    %colX = arith.addi %halfX, %c4 : index
    %colY = arith.addi %halfY, %c4 : index
    %a = memref.load %tile[%c1, %colX] : !tile
    %b = memref.load %tile[%c1, %colY] : !tile
    %result = arith.subi %b, %a : i32
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
