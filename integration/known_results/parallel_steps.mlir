// Each induction variable of a parallel loop has its own step: the row is a multiple of 4, and the column is not. Each
// element starts as its own offset.
// RESULT: 548 548 548 548 548 548
!tile = memref<8x32xi32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    affine.for %r = 0 to 8 {
      %offset = affine.apply affine_map<(r, t) -> (r * 32 + t)>(%r, %t)
      %own = arith.index_cast %offset : index to i32
      memref.store %own, %tile[%r, %t] : !tile
    }
    gpu.barrier
    %result = scf.parallel (%row, %col) = (%c0, %c0) to (%c8, %c4) step (%c4, %c1) init (%zero) -> i32 {
      %four = vector.load %tile[%row, %col] : !tile, vector<4xi32>
      %v = vector.extract %four[3] : i32 from vector<4xi32>
      scf.reduce(%v : i32) {
      ^bb0(%a: i32, %b: i32):
        %sum = arith.addi %a, %b : i32
        scf.reduce.return %sum : i32
      }
    }
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
