// A store through a generic pointer replaces what was stored through the memref.
// RESULT: 0 1 2 3 4 5
// FLAGS: --dynamic-shared-bytes=128
!pool = memref<?xi8, #gpu.address_space<workgroup>>
!row = memref<32xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  llvm.mlir.global external @smem() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>
  gpu.func @k(%out: memref<32xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %pool = gpu.dynamic_shared_memory : !pool
    %row = memref.view %pool[%c0][] : !pool to !row
    %v = arith.index_cast %t : index to i32
    %shared = llvm.mlir.addressof @smem : !llvm.ptr<3>
    %generic = llvm.addrspacecast %shared : !llvm.ptr<3> to !llvm.ptr
    %at = llvm.getelementptr %generic[%v] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    memref.store %zero, %row[%t] : !row
    llvm.store %v, %at : i32, !llvm.ptr
    %result = memref.load %row[%t] : !row
    memref.store %result, %out[%t] : memref<32xi32>
    gpu.return
  }
}
