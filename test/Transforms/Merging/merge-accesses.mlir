// RUN: swz-opt %s -split-input-file --swz-merge-accesses | FileCheck %s

// CHECK-LABEL: @long_loop
// CHECK: memref.alloc() {alignment = 16 : i64}
// CHECK: affine.for {{.*}} = 0 to 32 step 4
// CHECK-NOT: memref.load
// CHECK: vector.load {{.*}} {alignment = 16 : i64} {{.*}} vector<4xf32>
// CHECK-NOT: load
func.func @long_loop(%t: index, %zero: f32) -> f32 {
  %tile = memref.alloc() : memref<32x32xf32, 3>
  %sum = affine.for %k = 0 to 32 iter_args(%s = %zero) -> f32 {
    %v = affine.load %tile[%t, %k] : memref<32x32xf32, 3>
    %next = arith.addf %s, %v : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// -----

// Rows of 33 are not aligned, so the loop stays as it is.
// CHECK-LABEL: @unaligned
// CHECK: affine.for {{.*}} = 0 to 4 {
// CHECK-NEXT: memref.store
func.func @unaligned(%t: index, %v: f32) {
  %tile = memref.alloc() : memref<32x33xf32, 3>
  affine.for %k = 0 to 4 {
    memref.store %v, %tile[%t, %k] : memref<32x33xf32, 3>
  }
  return
}

// -----

// A chunk of 2 is never crossed.
// CHECK-LABEL: @chunks
// CHECK-COUNT-2: vector.store {{.*}} vector<2xf32>
// CHECK-NOT: store
!tile = memref<32x32xf32, #swz.shared<{vec = 2, perPhase = 1, maxPhase = 16, order = [1, 0]}>, 3>
func.func @chunks(%t: index, %v: f32) {
  %tile = memref.alloc() : !tile
  affine.for %k = 0 to 4 {
    memref.store %v, %tile[%t, %k] : !tile
  }
  return
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @between
func.func @between(%t: index, %u: index, %v: f32, %unknown: !tile) -> (f32, f32, f32, f32, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !tile
  %b = memref.alloc() : !tile
  // Another buffer is no obstacle, and a load of what was stored takes that value.
  // CHECK: vector.load
  // CHECK-NOT: load
  // CHECK: gpu.barrier
  %0 = memref.load %a[%t, %c1] : !tile
  memref.store %v, %b[%u, %u] : !tile
  %1 = memref.load %a[%t, %c0] : !tile
  %2 = memref.load %b[%u, %u] : !tile
  gpu.barrier
  // A store that may hit the neighbour is one, in the same buffer or in any.
  // CHECK-COUNT-4: memref.load
  %3 = memref.load %a[%t, %c0] : !tile
  memref.store %v, %a[%u, %u] : !tile
  %4 = memref.load %a[%t, %c1] : !tile
  gpu.barrier
  %5 = memref.load %a[%t, %c0] : !tile
  memref.store %v, %unknown[%u, %u] : !tile
  %6 = memref.load %a[%t, %c1] : !tile
  return %0, %1, %2, %3, %4, %5, %6 : f32, f32, f32, f32, f32, f32, f32
}

// -----

// CHECK-LABEL: @invariant
// CHECK: memref.load
// CHECK-NEXT: affine.for
func.func @invariant(%t: index, %zero: f32) -> f32 {
  %tile = memref.alloc() : memref<32xf32, 3>
  %sum = affine.for %k = 0 to 1000 iter_args(%s = %zero) -> f32 {
    %v = memref.load %tile[%t] : memref<32xf32, 3>
    %next = arith.addf %s, %v : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
