// An affine.for carries the row of a view, which goes 0, 3 and 6. Element (r, t) holds 8 r + t.
// RESULT: 72 75 78 81
!tile = memref<8x8xi32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!row = memref<8xi32, strided<[1], offset: ?>, 3>
!plain = memref<8x8xi32>
gpu.module @kernels {
  gpu.func @k(%out: !plain) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %n = affine.apply affine_map<(r)[t] -> (r * 8 + t)>(%r)[%t]
      %v = arith.index_cast %n : index to i32
      memref.store %v, %tile[%r, %t] : !tile
    }
    %end:2 = affine.for %i = 0 to 3 iter_args(%r = %c0, %sum = %zero) -> (index, i32) {
      %row = memref.subview %tile[%r, 0] [1, 8] [1, 1] : !tile to !row
      %v = memref.load %row[%t] : !row
      %more = arith.addi %sum, %v : i32
      %spare = memref.subview %out[%r, 0] [1, 8] [1, 1] : !plain to memref<8xi32, strided<[1], offset: ?>>
      memref.store %v, %spare[%t] : memref<8xi32, strided<[1], offset: ?>>
      %c3 = arith.constant 3 : index
      %next = arith.addi %r, %c3 : index
      affine.yield %next, %more : index, i32
    }
    memref.store %end#1, %out[%c0, %t] : !plain
    gpu.return
  }
}
