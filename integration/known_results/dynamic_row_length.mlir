// Rows of a dynamic length, here 5, start at any alignment, however many there are. Thread t stores t twice in row t,
// and adds up the next row.
// RESULT: 2 4 6 8 10 12
// FLAGS: --dynamic-shared-bytes=640
!pool = memref<?xi8, #gpu.address_space<workgroup>>
!rows = memref<32x?xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %t = gpu.thread_id x
    %block = gpu.block_id x
    %length = arith.addi %block, %c5 : index
    %pool = gpu.dynamic_shared_memory : !pool
    %rows = memref.view %pool[%c0][%length] : !pool to !rows
    %v = arith.index_cast %t : index to i32
    memref.store %v, %rows[%t, %c0] : !rows
    memref.store %v, %rows[%t, %c1] : !rows
    gpu.barrier
    %next = affine.apply affine_map<(t) -> ((t + 1) mod 32)>(%t)
    %a = memref.load %rows[%next, %c0] : !rows
    %b = memref.load %rows[%next, %c1] : !rows
    %result = arith.addi %a, %b : i32
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
