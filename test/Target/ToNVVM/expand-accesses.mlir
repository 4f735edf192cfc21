// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-expand-accesses))' | FileCheck %s

// CHECK-NOT: memref.copy
// CHECK: scf.for
// CHECK: {{memref|vector}}.load %arg0
// CHECK-NEXT: {{memref|vector}}.store %{{.*}}, %arg1
gpu.module @m { gpu.func @k(%a: memref<8x64xf32>, %b: memref<8x64xf32>) kernel {
  memref.copy %a, %b : memref<8x64xf32> to memref<8x64xf32>
  gpu.return
} }
