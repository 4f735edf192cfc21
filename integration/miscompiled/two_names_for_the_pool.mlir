// A store through one name of dynamic shared memory lies between a store and a load through another.
// RESULT: 100 101 102 103
// FLAGS: --dynamic-shared-bytes=128
!flat = memref<32xi32, 3>
gpu.module @kernels {
  memref.global @first : memref<0xi32, 3>
  memref.global @second : memref<0xi32, 3>
  gpu.func @k(%out: memref<32xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %v = arith.index_cast %t : index to i32
    %hundred = arith.constant 100 : i32
    %more = arith.addi %v, %hundred : i32
    %first = memref.get_global @first : memref<0xi32, 3>
    %second = memref.get_global @second : memref<0xi32, 3>
    %a = memref.reinterpret_cast %first to offset: [0], sizes: [32], strides: [1] : memref<0xi32, 3> to !flat
    %b = memref.reinterpret_cast %second to offset: [0], sizes: [32], strides: [1] : memref<0xi32, 3> to !flat
    memref.store %v, %a[%t] : !flat
    memref.store %more, %b[%t] : !flat
    %last = memref.load %a[%t] : !flat
    memref.store %last, %out[%t] : memref<32xi32>
    gpu.return
  }
}
