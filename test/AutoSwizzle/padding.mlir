// No swizzle fits 31 rows of 33 elements, so only padding cures their antidiagonal.
// RUN: swz-opt %s --swz-auto-swizzle=max-padding-bytes=124 2>&1 | FileCheck %s
// RUN: swz-opt %s --swz-auto-swizzle=max-padding-bytes=123 2>&1 | FileCheck %s --check-prefix=SHORT
// CHECK: remark: chose rows of 34
// CHECK: %[[WIDE:.*]] = memref.alloc() : memref<31x34xf32, 3>
// CHECK: memref.subview %[[WIDE]][0, 0] [31, 33] [1, 1]
// SHORT: memref.alloc() : memref<31x33xf32

!tile = memref<31x33xf32, 3>
gpu.module @kernels {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 31, 1, 1>} {
    %x = gpu.thread_id x
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    affine.store %v, %t[%x, 31 - %x] : !tile
    gpu.return
  }
}
