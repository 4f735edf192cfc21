// The column goes up by 4 in even threads and by 1 in odd ones, so a vector from there can span two chunks. Each
// element starts as its own offset.
// RESULT: 117 108 117 108 117 108
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %parity = arith.andi %t, %c1 : index
    %even = arith.cmpi eq, %parity, %c0 : index
    %result, %end = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %zero, %col = %c0) -> (i32, index) {
      %four = vector.load %tile[%c1, %col] : !tile, vector<4xi32>
      %v = vector.extract %four[3] : i32 from vector<4xi32>
      %more = arith.addi %sum, %v : i32
      %far = arith.addi %col, %c4 : index
      %near = arith.addi %col, %c1 : index
      %next = arith.select %even, %far, %near : index
      scf.yield %more, %next : i32, index
    }
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
