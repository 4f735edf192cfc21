// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-pad-shared-arrays))' | FileCheck %s

gpu.module @m {
  // CHECK: @nine({{.*}}swz.used_bytes = 9 : i64} : !llvm.array<16 x i8>
  llvm.mlir.global internal @nine() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<9 x i8>
  // CHECK: @whole() {{.*}} : !llvm.array<4 x f32>
  llvm.mlir.global internal @whole() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<4 x f32>
  // CHECK: @elsewhere() {{.*}} : !llvm.array<9 x i8>
  llvm.mlir.global internal @elsewhere() {addr_space = 1 : i32} : !llvm.array<9 x i8>
}
