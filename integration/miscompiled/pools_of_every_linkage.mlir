// Shared globals of no bytes all name dynamic shared memory, whatever their linkage, and miss the static array.
// RESULT: 100 102 104 106
// FLAGS: --dynamic-shared-bytes=128
!flat = memref<32xi32, 3>
!out = memref<32xi32>
gpu.module @kernels {
  memref.global "private" @private : memref<0xi32, 3> = uninitialized
  llvm.mlir.global internal @internal() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>
  memref.global "private" @side : !flat = uninitialized
  gpu.func @k(%out: !out) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %v = arith.index_cast %t : index to i32
    %hundred = arith.constant 100 : i32
    %more = arith.addi %v, %hundred : i32
    %start = memref.get_global @private : memref<0xi32, 3>
    %flat = memref.reinterpret_cast %start to offset: [0], sizes: [32], strides: [1] : memref<0xi32, 3> to !flat
    %side = memref.get_global @side : !flat
    memref.store %v, %flat[%t] : !flat
    memref.store %more, %side[%t] : !flat
    gpu.barrier
    %base = llvm.mlir.addressof @internal : !llvm.ptr<3>
    %at = llvm.getelementptr %base[%v] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
    %a = llvm.load %at : !llvm.ptr<3> -> i32
    %b = memref.load %side[%t] : !flat
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %out[%t] : !out
    gpu.return
  }
}
