// RUN: swz-opt %s -split-input-file --swz-lower | FileCheck %s

// Rows of 30 are 32 apart, so they start at multiples of 16 bytes.
// CHECK-LABEL: @aligned_rows
// CHECK: memref.alloc() {alignment = 16 : i64}
// CHECK: affine.for {{.*}} = 0 to 28 step 4
// CHECK-NOT: memref.store
// CHECK: vector.store {{.*}} {alignment = 16 : i64} {{.*}} vector<4xf32>
// CHECK-NOT: memref.store
// CHECK: vector.store {{.*}} {alignment = 8 : i64} {{.*}} vector<2xf32>
// CHECK-NOT: .store
!tile = memref<32x30xf32, #swz.padded<[30:+2]>, 3>
func.func @aligned_rows(%t: index, %v: f32) {
  %tile = memref.alloc() : !tile
  affine.for %k = 0 to 30 {
    memref.store %v, %tile[%t, %k] : !tile
  }
  return
}

// -----

// With a pitch of 34, even rows take 16 bytes at once, and odd rows do not.
// CHECK-LABEL: @even_and_odd
// CHECK: vector.store {{.*}} {alignment = 16 : i64} {{.*}} vector<4xf32>
// CHECK-COUNT-2: vector.store {{.*}} {alignment = 8 : i64} {{.*}} vector<2xf32>
!tile = memref<32x32xf32, #swz.padded<[32:+2]>, 3>
func.func @even_and_odd(%t: index, %v: vector<4xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %tile = memref.alloc() : !tile
  %even = arith.shli %t, %c1 : index
  %odd = arith.addi %even, %c1 : index
  vector.store %v, %tile[%even, %c4] : !tile, vector<4xf32>
  vector.store %v, %tile[%odd, %c4] : !tile, vector<4xf32>
  return
}

// -----

// This vector goes on in the next row, after the gap.
// CHECK-LABEL: @past_the_row
// CHECK-COUNT-2: vector.store {{.*}} vector<2xf32>
!tile = memref<32x30xf32, #swz.padded<[30:+2]>, 3>
func.func @past_the_row(%t: index, %v: vector<4xf32>) {
  %c28 = arith.constant 28 : index
  %tile = memref.alloc() : !tile
  vector.store %v, %tile[%t, %c28] : !tile, vector<4xf32>
  return
}
