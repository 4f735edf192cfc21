// RUN: swz-opt %s --swz-lower --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=swz.

// CHECK: memref.global @table : memref<5xi32> = dense<[1, 2, 1, 3, 4]>
memref.global @table : memref<2x2xi32, #swz.padded<[2:+1]>> = dense<[[1, 2], [3, 4]]>

// Padded rows become strides, in an allocation that has room for them.
!rows = memref<33x33xi32, #swz.padded<[33:+1]>>
// CHECK-LABEL: @rows
// CHECK: %[[ALL:.*]] = memref.alloc() : memref<1121xi32>
// CHECK: %[[ROWS:.*]] = memref.reinterpret_cast {{.*}} to memref<33x33xi32, strided<[34, 1]>>
// CHECK: memref.store %arg1, %[[ROWS]][%arg0, %{{.*}}]
// CHECK: memref.dealloc %[[ALL]]
func.func @rows(%r: index, %x: i32) {
  %c = gpu.lane_id
  %t = memref.alloc() : !rows
  memref.store %x, %t[%r, %c] : !rows
  memref.dealloc %t : !rows
  return
}

// Element 100 has three gaps of 2 and one of 5 before it.
!line = memref<128xf32, #swz.padded<[32:+2, 96:+5]>>
// CHECK-LABEL: @line
// CHECK: memref.load %{{.*}}[%c111] : memref<139xf32>
func.func @line(%bytes: memref<200xf32>) -> f32 {
  %t = swz.view %bytes : memref<200xf32> to !line
  %v = affine.load %t[100] : !line
  return %v : f32
}

// The last of 513 elements stays in place. Of 545, it moves one past the end.
// CHECK-LABEL: @odd_lengths
// CHECK: memref.alloca() : memref<513xf32>
// CHECK: memref.alloca() : memref<546xf32>
func.func @odd_lengths() {
  %tail = memref.alloca() : memref<513xf32, #swz.xor<Swizzle<4, 0, 5>>>
  %rounded = memref.alloca() : memref<545xf32, #swz.xor<Swizzle<4, 0, 5>>>
  return
}

!halves = memref<32x64xf16, #swz.padded<[64:+8]>, 3>
!a = !gpu.mma_matrix<16x16xf16, "AOp">
// CHECK-LABEL: @wmma
// CHECK: memref.alloc() {alignment = 32 : i64} : memref<2296xf16, 3>
// CHECK: gpu.subgroup_mma_load_matrix {{.*}} {leadDimension = 72 : index}
func.func @wmma(%r: index, %c: index) -> !a {
  %t = memref.alloc() : !halves
  %column = affine.apply affine_map<(c) -> (c * 16)>(%c)
  %a = gpu.subgroup_mma_load_matrix %t[%r, %column] {leadDimension = 64 : index} : !halves -> !a
  return %a : !a
}

// -----

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!short = memref<32x64xf16, #swz.padded<[64:+4]>, 3>
!rare = memref<32x64xf16, #swz.padded<[128:+8]>, 3>
!flat = memref<2048xf16, #swz.padded<[64:+8]>, 3>
// expected-note @+1 {{comes from here}}
func.func @wmma_cannot_follow(%short: !short,
    // expected-note @+1 {{comes from here}}
    %rare: !rare,
    // expected-note @+1 {{comes from here}}
    %flat: !flat, %i: index) {
  // expected-error @+1 {{pad by a multiple of 8 elements, not by 4}}
  %a = gpu.subgroup_mma_load_matrix %short[%i, %i] {leadDimension = 64 : index} : !short -> !a
  // expected-error @+1 {{padding after every 128 elements would give its rows no constant stride; pad only after every 64}}
  %b = gpu.subgroup_mma_load_matrix %rare[%i, %i] {leadDimension = 64 : index} : !rare -> !a
  // expected-error @+1 {{a gap may lie inside its rows}}
  %c = gpu.subgroup_mma_load_matrix %flat[%i] {leadDimension = 64 : index} : !flat -> !a
  return
}

// -----

!tile = memref<32x64xf16, #swz.padded<[64:+8]>, 3>
// expected-note @+1 {{comes from here}}
func.func @wmma_past_the_row(%t: !tile) {
  %c56 = arith.constant 56 : index
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{a gap may lie inside its rows}}
  %a = gpu.subgroup_mma_load_matrix %t[%c0, %c56] {leadDimension = 64 : index} : !tile -> !gpu.mma_matrix<16x16xf16, "AOp">
  return
}

// -----

!tile = memref<32x64xf16, #swz.padded<[64:+4]>, 3>
// expected-note @+1 {{comes from here}}
func.func @ldmatrix(%t: !tile, %r: index, %c: index) {
  // expected-error @+1 {{keeps only 8 bytes together; make each interval and padding a multiple of 8}}
  %m = nvgpu.ldmatrix %t[%r, %c] {numTiles = 4 : i32, transpose = false} : !tile -> vector<4x2xf16>
  return
}

// -----

gpu.module @kernels {
  // expected-error @+2 {{whose gaps a caller would not allocate}}
  // expected-note @+1 {{comes from here}}
  gpu.func @argument(%t: memref<4x8xf32, #swz.padded<[8:+1]>>) kernel {
    gpu.return
  }
}

// -----

// A column is inside its row, so the gaps before it follow from the row alone.
// CHECK-LABEL: @gap_after_four_rows
// CHECK-NOT: arith.{{div|rem}}
// CHECK: %[[ROW:.*]] = arith.index_cast %arg1
// CHECK: arith.shrui %[[ROW]], %c2_i32
// CHECK-NOT: arith.{{div|rem}}
// CHECK: return
!tile = memref<128x192xi8, #swz.padded<[768:+4]>, 3>
func.func @gap_after_four_rows(%t: !tile, %row: index, %pixel: index) -> i8 {
  %c3 = arith.constant 3 : index
  %c63 = arith.constant 63 : index
  %clamped = arith.minui %pixel, %c63 : index
  %column = arith.muli %clamped, %c3 : index
  %v = memref.load %t[%row, %column] : !tile
  return %v : i8
}

// Two accesses share the XOR and the gaps, and differ by 8 rows and one gap.
// CHECK-LABEL: @gaps_and_xor
// CHECK-COUNT-1: arith.xori
// CHECK-NOT: arith.xori
// CHECK: %[[INDEX:.*]] = arith.index_castui %[[FIRST:.*]] :
// CHECK-NEXT: memref.load %{{.*}}[%[[INDEX]]]
// CHECK-NEXT: arith.addi %[[FIRST]], %c257_i32
!both = memref<64x32xf32, #swz.padded<[256:+1], #swz.xor<Swizzle<3, 2, 3>>>, 3>
func.func @gaps_and_xor(%t: !both) -> (f32, f32) {
  %lane = gpu.lane_id
  %a = affine.apply affine_map<(lane) -> (lane + 8)>(%lane)
  %x = memref.load %t[%lane, %lane] : !both
  %y = memref.load %t[%a, %lane] : !both
  return %x, %y : f32, f32
}

// -----

// In another order, a gap after every two columns follows from the column.
// CHECK-LABEL: @gap_after_two_columns
// CHECK-NOT: arith.{{div|rem}}
// CHECK: arith.shrui %{{.*}}, %c1_i32
// CHECK-NOT: arith.{{div|rem}}
// CHECK: return
!tile = memref<24x40xf32, #swz.padded<[48:+1], #swz.shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>>, 3>
func.func @gap_after_two_columns(%t: !tile, %row: index) -> f32 {
  %lane = gpu.lane_id
  %v = memref.load %t[%row, %lane] : !tile
  return %v : f32
}

// -----

// The index is in bounds only for %n = -1. Neither term is, and their upper bits must not reach the number of gaps.
// CHECK-LABEL: @upper_bits_cancel
// CHECK: %[[OFFSET:.*]] = arith.constant 15 : index
// CHECK: memref.load %{{.*}}[%[[OFFSET]]]
!tile = memref<96xf32, #swz.padded<[8:+1]>, 3>
func.func @upper_bits_cancel(%tile: !tile, %n: index) -> f32 {
  %x = affine.load %tile[symbol(%n) * 4294967296 + 4294967310] : !tile
  return %x : f32
}
