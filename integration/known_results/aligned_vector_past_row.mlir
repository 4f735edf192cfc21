// Rows have 6 elements, so a vector of 4 from column 4 ends in the next row although its offset is a multiple of 4.
// Each element starts as its own offset.
// RESULT: 7 19 31 43 7 19
!tile = memref<8x6xi32, #swz.padded<[6:+2]>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<6xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 6, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c4 = arith.constant 4 : index
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 6 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %row = affine.apply affine_map<(t) -> (t mod 4 * 2)>(%t)
    %four = vector.load %tile[%row, %c4] : !tile, vector<4xi32>
    %result = vector.extract %four[3] : i32 from vector<4xi32>
    memref.store %result, %out[%t] : memref<6xi32>
    gpu.return
  }
}
