// An LLVM array of no bytes is dynamic shared memory too. The automatic choice keeps what the pointer reads: element (t, 0), which holds t.
// RESULT: 0 1 2 3
// FLAGS: --dynamic-shared-bytes=4096
!pool = memref<?xi8, #gpu.address_space<workgroup>>
!tile = memref<32x32xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  llvm.mlir.global external @smem() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>
  gpu.func @k(%out: memref<32xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %v = arith.index_cast %t : index to i32
    %pool = gpu.dynamic_shared_memory : !pool
    %tile = memref.view %pool[%c0][] : !pool to !tile
    memref.store %v, %tile[%t, %c0] : !tile
    gpu.barrier
    %base = llvm.mlir.addressof @smem : !llvm.ptr<3>
    %at = llvm.getelementptr %base[%v] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<32 x i32>
    %w = llvm.load %at : !llvm.ptr<3> -> i32
    memref.store %w, %out[%t] : memref<32xi32>
    gpu.return
  }
}
