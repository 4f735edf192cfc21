// No swizzle fits 31 rows of 33 elements, so only padding cures their antidiagonal.
// RUN: swz-opt %s --swz-auto-swizzle=max-padding-bytes=124 2>&1 | FileCheck %s
// RUN: swz-opt %s --swz-auto-swizzle=max-padding-bytes=123 2>&1 | FileCheck %s --check-prefix=SHORT
// CHECK: remark: chose rows of 34
// Padding takes a kernel neither past 48 KiB, nor off an alignment that it promises.
// CHECK-COUNT-2: remark: chose #swz.shared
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
  gpu.func @full(%v: f32) workgroup(%rest: memref<45000xi8, 3>) kernel
      attributes {known_block_size = array<i32: 31, 1, 1>} {
    %x = gpu.thread_id x
    %t = memref.alloc() : !tile
    affine.store %v, %t[%x, 31 - %x] : !tile
    gpu.return
  }
  gpu.func @promised(%v: f32) kernel attributes {known_block_size = array<i32: 31, 1, 1>} {
    %x = gpu.thread_id x
    %column = affine.apply affine_map<(x) -> (32 - x)>(%x)
    %t = memref.alloc() : !tile
    memref.store %v, %t[%x, %column] {alignment = 128} : !tile
    gpu.return
  }
}
