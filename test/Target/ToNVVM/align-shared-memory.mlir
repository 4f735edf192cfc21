// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-align-shared-memory))' | FileCheck %s

gpu.module @m { gpu.func @k(%i: index) kernel {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  // CHECK: memref.alloc() {alignment = 16 : i64}
  %tile = memref.alloc() : memref<8x8xf32, 3>
  // CHECK: vector.load {{.*}} {alignment = 16 : i64}
  %whole = vector.load %tile[%i, %c4] : memref<8x8xf32, 3>, vector<4xf32>
  // CHECK: vector.load {{.*}} {alignment = 8 : i64}
  %half = vector.load %tile[%i, %c2] : memref<8x8xf32, 3>, vector<4xf32>
  // CHECK: vector.load {{.*}} {alignment = 4 : i64}
  %any = vector.load %tile[%i, %i] : memref<8x8xf32, 3>, vector<4xf32>
  gpu.return
} }
