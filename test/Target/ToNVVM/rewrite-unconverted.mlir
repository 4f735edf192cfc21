// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-rewrite-unconverted))' | FileCheck %s

// CHECK: %[[SIZE:.*]] = arith.constant 32 : index
// CHECK-NOT: gpu.subgroup_reduce
// CHECK: gpu.shuffle
// CHECK: return %[[SIZE]]
gpu.module @m { func.func @f(%x: f32) -> (index, f32) {
  %size = gpu.subgroup_size : index
  %sum = gpu.subgroup_reduce add %x : (f32) -> f32
  return %size, %sum : index, f32
} }
