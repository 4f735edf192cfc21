// The lower of two neighbouring loads gets its index from the upper one, so it cannot move above that.
// RESULT: 5 9
!row = memref<4xi32, #gpu.address_space<workgroup>>
!out = memref<32xi32>
gpu.module @kernels {
  gpu.func @k(%out: !out) workgroup(%row: !row) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %values = arith.constant dense<[5, 9, 0, 0]> : vector<4xi32>
    vector.store %values, %row[%c0] : !row, vector<4xi32>
    gpu.barrier
    %upper = memref.load %row[%c1] : !row
    %index = arith.index_cast %upper : i32 to index
    %none = arith.subi %index, %index : index
    %lower = memref.load %row[%none] : !row
    memref.store %lower, %out[%c0] : !out
    memref.store %upper, %out[%c1] : !out
    gpu.return
  }
}
