// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-unify-pools))' | FileCheck %s --implicit-check-not=@first

gpu.module @m {
  // CHECK: @second() {{.*}} alignment = 1024
  // CHECK: @static
  llvm.mlir.global external @first() {addr_space = 3 : i32, alignment = 1024 : i64} : !llvm.array<0 x i8>
  llvm.mlir.global external @second() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x f32>
  llvm.mlir.global internal @static() {addr_space = 3 : i32} : !llvm.array<4 x f32>
  // CHECK: llvm.mlir.addressof @second
  llvm.func @start() -> !llvm.ptr<3> {
    %start = llvm.mlir.addressof @first : !llvm.ptr<3>
    llvm.return %start : !llvm.ptr<3>
  }
}
