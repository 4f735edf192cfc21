// RUN: swz-opt %s --swz-auto-swizzle='buffers=first,third remarks=false' | FileCheck %s

// All three buffers have conflicts, but only those that are named get a layout.
// CHECK:      memref.global "private" @third : memref<32x32xf32, #{{.*}}, 3>
// CHECK:      workgroup(%{{.*}} : memref<32x32xf32, #{{[a-z0-9]*}}, 3>, %{{.*}} : memref<32x32xf32, 3>)
!tile = memref<32x32xf32, 3>
gpu.module @kernels {
  memref.global "private" @third : !tile
  gpu.func @columns(%value: f32) workgroup(%a: !tile loc("first"), %b: !tile loc("second")) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %x = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c = memref.get_global @third : !tile
    memref.store %value, %a[%x, %c0] : !tile
    memref.store %value, %b[%x, %c0] : !tile
    memref.store %value, %c[%x, %c0] : !tile
    gpu.return
  }
}
