// RUN: swz-opt %s --swz-auto-swizzle=max-padding-bytes=4096 2>&1 | FileCheck %s --implicit-check-not="chose rows"

// Only padding would cure the antidiagonal, but the vector runs from one row into the next.
// CHECK: memref.alloc() : memref<31x33xf32
!tile = memref<31x33xf32, 3>
gpu.module @kernels {
  gpu.func @crossing(%v: f32) kernel attributes {known_block_size = array<i32: 31, 1, 1>} {
    %x = gpu.thread_id x
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    affine.store %v, %t[%x, 31 - %x] : !tile
    %across = affine.vector_load %t[0, 32] : !tile, vector<2xf32>
    gpu.return
  }

  // CHECK: workgroup(%{{.*}} : memref<i32, 3>)
  gpu.func @rank_0(%v: i32) workgroup(%counter: memref<i32, 3>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %old = memref.atomic_rmw addi %v, %counter[] : (i32, memref<i32, 3>) -> i32
    gpu.return
  }
}
