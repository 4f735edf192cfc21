// Padding pushes the last row of the tile past its first 1024 bytes, to where the other view starts.
// RESULT: 0 1 2 3 4 5
// FLAGS: --dynamic-shared-bytes=1280
!pool = memref<?xi8, #gpu.address_space<workgroup>>
!plain = memref<312xi32, #gpu.address_space<workgroup>>
!tile = memref<8x32xi32, #swz.padded<[32:+8]>, #gpu.address_space<workgroup>>
!row = memref<32xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @k(%out: memref<32xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    %c1120 = arith.constant 1120 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %pool = gpu.dynamic_shared_memory : !pool
    %plain = memref.view %pool[%c0][] : !pool to !plain
    %tile = swz.view %plain : !plain to !tile
    %alias = memref.view %pool[%c1120][] : !pool to !row
    %v = arith.index_cast %t : index to i32
    memref.store %zero, %tile[%c7, %t] : !tile
    memref.store %v, %alias[%t] : !row
    %result = memref.load %tile[%c7, %t] : !tile
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
