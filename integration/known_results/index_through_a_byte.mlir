// An index that went through an i8 has lost its high bits: the two loads are 256 elements apart from thread 2 on. Each
// element starts as its own offset.
// RESULT: 0 0 256 256 256 256
!tile = memref<16x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c254 = arith.constant 254 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 16 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %col = arith.addi %t, %c254 : index
    %byte = arith.index_cast %col : index to i8
    %low = arith.index_castui %byte : i8 to index
    %a = memref.load %tile[%c0, %col] : !tile
    %b = memref.load %tile[%c0, %low] : !tile
    %result = arith.subi %a, %b : i32
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
