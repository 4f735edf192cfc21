// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-densify-buffers))' | FileCheck %s

!padded = memref<4x4xf32, strided<[9, 1]>>
!private = memref<4x4xf32, strided<[9, 1], offset: 2>, #gpu.address_space<private>>
// CHECK: gpu.func @k
// CHECK-SAME: private(%{{.*}} : memref<33xf32, #gpu.address_space<private>>
gpu.module @m { gpu.func @k(%i: index, %x: f32) private(%own: !private) kernel {
  // CHECK: %[[DENSE:.*]] = memref.alloca() : memref<31xf32>
  // CHECK: memref.reinterpret_cast %[[DENSE]] to offset: [0], sizes: [4, 4], strides: [9, 1]
  %m = memref.alloca() : !padded
  memref.store %x, %m[%i, %i] : !padded
  memref.store %x, %own[%i, %i] : !private
  gpu.return
} }
