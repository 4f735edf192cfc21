// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(swz-extract-kernels)' | FileCheck %s

// CHECK-NOT: func.func
// CHECK: gpu.module
// CHECK-NEXT: gpu.func @k()
// CHECK-NOT: gpu.module
// CHECK: gpu.func @k_{{[0-9]+}}(%{{.*}}: i32)
// CHECK-NOT: func.func
gpu.module @a { gpu.func @k() kernel { gpu.return } }
gpu.module @b { gpu.func @k(%n: i32) kernel { gpu.return } }
func.func @host() { return }
