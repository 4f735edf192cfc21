// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-pin-tensor-maps))' | FileCheck %s

// CHECK: llvm.func @k(%arg0: !llvm.ptr, %arg1: !llvm.ptr {llvm.align = 64 {{.*}}llvm.byval = !llvm.array<128 x i8>, nvvm.grid_constant})
// CHECK-NOT: swz.by_value
gpu.module @m {
  llvm.func @k(%data: !llvm.ptr, %map: !llvm.ptr) attributes {nvvm.kernel, swz.by_value = array<i32: 1>} { llvm.return }
}
