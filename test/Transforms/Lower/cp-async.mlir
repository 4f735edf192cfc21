// RUN: swz-opt %s --swz-lower --canonicalize | FileCheck %s

// Element (r, c) of this tile is at offset 32 * r + (c ^ 4 * (r % 8)).
!tile = memref<8x32xf32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>

// Only the destination changes, to 32 * 5 + (12 ^ 20) = 184. A copy of 16 bytes needs that alignment.
// CHECK-LABEL: @swizzled(
// CHECK: %[[OFFSET:.*]] = arith.constant 184 : index
// CHECK: %[[TILE:.*]] = memref.alloca() {alignment = 16 : i64} : memref<8x32xf32, 3>
// CHECK: %[[FLAT:.*]] = memref.reinterpret_cast %[[TILE]] to offset: [0], sizes: [256], strides: [1]
// CHECK: nvgpu.device_async_copy %arg0[%arg1, %arg2], %[[FLAT]][%[[OFFSET]]], 4, %arg3 {bypassL1}
func.func @swizzled(%global: memref<64x64xf32>, %i: index, %j: index, %valid: index) -> !nvgpu.device.async.token {
  %tile = memref.alloca() : !tile
  %c5 = arith.constant 5 : index
  %c12 = arith.constant 12 : index
  %token = nvgpu.device_async_copy %global[%i, %j], %tile[%c5, %c12], 4, %valid {bypassL1} : memref<64x64xf32> to !tile
  return %token : !nvgpu.device.async.token
}

!padded = memref<8x32xf32, #swz.padded<[32:+4]>, 3>
// Padded rows keep their indices, and get a stride of 36. The last needs no padding: 7 * 36 + 32 = 284.
// CHECK-LABEL: @padded(
// CHECK: %[[TILE:.*]] = memref.alloca() {alignment = 16 : i64} : memref<284xf32, 3>
// CHECK: %[[ROWS:.*]] = memref.reinterpret_cast %[[TILE]] to offset: [0], sizes: [8, 32], strides: [36, 1]
// CHECK: nvgpu.device_async_copy %arg0[%arg1, %arg2], %[[ROWS]][%c5, %c12], 4 :
func.func @padded(%global: memref<64x64xf32>, %i: index, %j: index) -> !nvgpu.device.async.token {
  %tile = memref.alloca() : !padded
  %c5 = arith.constant 5 : index
  %c12 = arith.constant 12 : index
  %token = nvgpu.device_async_copy %global[%i, %j], %tile[%c5, %c12], 4 : memref<64x64xf32> to !padded
  return %token : !nvgpu.device.async.token
}
