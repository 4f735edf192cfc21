// RUN: swz-opt %s -split-input-file --swz-merge-accesses | FileCheck %s

// Callees that access the tile, or only stand between its accesses, are inlined.
// CHECK-NOT: func.func private
// CHECK-LABEL: @in_a_loop
// CHECK: affine.for {{.*}} = 0 to 32 step 4
// CHECK-NOT: call
// CHECK: vector.load {{.*}} vector<4xf32>
// CHECK-NOT: {{call|load}}
// CHECK: return
!tile = memref<32x32xf32, 3>
func.func private @load(%tile: !tile, %i: index, %j: index) -> f32 {
  %v = affine.load %tile[%i, %j] : !tile
  return %v : f32
}
func.func private @add(%a: f32, %b: f32) -> f32 {
  %sum = arith.addf %a, %b : f32
  return %sum : f32
}
func.func @in_a_loop(%t: index, %zero: f32) -> f32 {
  %tile = memref.alloc() : !tile
  %sum = affine.for %k = 0 to 32 iter_args(%s = %zero) -> f32 {
    %v = func.call @load(%tile, %t, %k) : (!tile, index, index) -> f32
    %next = func.call @add(%s, %v) : (f32, f32) -> f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// -----

// CHECK-LABEL: @stays_a_call
// CHECK: call @recurses
// CHECK: call @allocates
// CHECK: call @has_a_symbol
// CHECK: call @asks_to_stay
!tile = memref<32xf32, 3>
func.func private @recurses(%tile: !tile) {
  func.call @recurses(%tile) : (!tile) -> ()
  return
}
func.func private @allocates(%tile: !tile) {
  %own = memref.alloc() : !tile
  return
}
func.func private @has_a_symbol(%tile: !tile, %n: index, %v: f32) {
  affine.for %i = 0 to %n {
    affine.store %v, %tile[%i] : !tile
  }
  return
}
func.func private @asks_to_stay(%tile: !tile) attributes {no_inline} {
  return
}
func.func @stays_a_call(%n: index, %v: f32) {
  %tile = memref.alloc() : !tile
  func.call @recurses(%tile) : (!tile) -> ()
  func.call @allocates(%tile) : (!tile) -> ()
  func.call @has_a_symbol(%tile, %n, %v) : (!tile, index, f32) -> ()
  func.call @asks_to_stay(%tile) : (!tile) -> ()
  return
}
