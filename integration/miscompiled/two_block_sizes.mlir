// A kernel's result does not depend on the block size of another kernel in its module. Thread (x, y) gives y - 0.
// RESULT: 0 1 2 3 4 5 6 7
// FLAGS: --kernel=tile
!s = memref<8x32xi32, #gpu.address_space<workgroup>>
gpu.module @m {
  gpu.func @row(%out: memref<32xi32>) workgroup(%s: !s) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %v = arith.index_cast %x : index to i32
    memref.store %v, %s[%y, %x] : !s
    gpu.barrier
    %w = memref.load %s[%y, %x] : !s
    memref.store %w, %out[%x] : memref<32xi32>
    gpu.return
  }
  gpu.func @tile(%out: memref<32x8xi32>) workgroup(%s: !s) kernel
      attributes {known_block_size = array<i32: 32, 8, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %v = arith.index_cast %y : index to i32
    memref.store %v, %s[%y, %x] : !s
    gpu.barrier
    %own = memref.load %s[%y, %x] : !s
    %top = memref.load %s[%c0, %x] : !s
    %d = arith.subi %own, %top : i32
    memref.store %d, %out[%x, %y] : memref<32x8xi32>
    gpu.return
  }
}
