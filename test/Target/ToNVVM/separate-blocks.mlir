// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-separate-blocks,canonicalize{region-simplify=aggressive}))' | FileCheck %s
// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(canonicalize{region-simplify=aggressive}))' | FileCheck %s --check-prefix=MERGED

// CHECK-COUNT-2: memref.store
// MERGED: memref.store
// MERGED-NOT: memref.store
gpu.module @m { func.func @f(%flag: i1, %m: memref<i32>, %a: i32, %b: i32) {
  cf.cond_br %flag, ^left, ^right
^left:
  memref.store %a, %m[] : memref<i32>
  return
^right:
  memref.store %b, %m[] : memref<i32>
  return
} }
