// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-count-shared-memory))' | FileCheck %s

gpu.module @m {
  llvm.mlir.global internal @barrier() {addr_space = 3 : i32, alignment = 8 : i64} : !llvm.array<1 x i64>
  llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 128 : i64} : !llvm.array<1024 x i8>
  llvm.mlir.global internal @unused() {addr_space = 3 : i32} : !llvm.array<4096 x i8>
  // CHECK: \22staticSharedBytes\22:{{ ?}}1152
  llvm.func @k() attributes {nvvm.kernel, swz.kernel_info = "{\22version\22: 1, \22arch\22: \22\22, \22kernels\22: [{\22name\22: \22k\22, \22staticSharedBytes\22: 0, \22arguments\22: []}]}"} {
    %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    llvm.return
  }
}

// -----

gpu.module @m {
  llvm.mlir.global internal @barrier() {addr_space = 3 : i32, alignment = 8 : i64} : !llvm.array<1 x i64>
  llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 128 : i64} : !llvm.array<49152 x i8>
  llvm.mlir.global internal @unused() {addr_space = 3 : i32} : !llvm.array<4096 x i8>
  // expected-error @+1 {{@k has 49280 bytes of static shared memory}}
  llvm.func @k() attributes {nvvm.kernel, swz.kernel_info = "{\22version\22: 1, \22arch\22: \22\22, \22kernels\22: [{\22name\22: \22k\22, \22staticSharedBytes\22: 0, \22arguments\22: []}]}"} {
    %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    llvm.return
  }
}
