// A row is taken apart and put together again, so its offset and the column are different dynamic values. Each element
// starts as its own offset.
// RESULT: 32 65 98 131 164 197
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!row = memref<32xi32, strided<[1], offset: ?>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %which = affine.apply affine_map<(t) -> ((t + 1) mod 8)>(%t)
    %row = memref.subview %tile[%which, 0] [1, 32] [1, 1] : !tile to !row
    %base, %start, %size, %stride = memref.extract_strided_metadata %row : !row -> memref<i32, 3>, index, index, index
    %again = memref.reinterpret_cast %base to offset: [%start], sizes: [32], strides: [1] : memref<i32, 3> to !row
    %result = memref.load %again[%t] : !row
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
