// RUN: swz-opt %s -split-input-file --swz-expand-copies | FileCheck %s
// RUN: swz-opt %s -split-input-file --swz-expand-copies=arch=sm_75 | FileCheck %s --check-prefix=OLD

// Each thread starts two copies of 16 bytes. The wait comes as late as it can.
// CHECK-LABEL: @fill
// CHECK-COUNT-2: nvgpu.device_async_copy {{.*}}, 4 {bypassL1}
// CHECK:         memref.store
// CHECK:         nvgpu.device_async_wait
// CHECK-NEXT:    gpu.barrier
// Without cp.async, both loads come before the stores.
// OLD-LABEL: @fill
// OLD-NOT:     vector.store
// OLD-COUNT-2: vector.load {{.*}} {alignment = 16 : i64} {{.*}} vector<4xf32>
// OLD-COUNT-2: vector.store
!from = memref<8x32xf32, strided<[1024, 1]>>
func.func @fill(%from: !from {llvm.align = 16}, %flag: memref<i1>, %x: i1) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : memref<8x32xf32, 3>
  swz.copy %from, %tile : !from to memref<8x32xf32, 3>
  scf.if %x {
    memref.store %x, %flag[] : memref<i1>
  }
  gpu.barrier
  return
}

// -----

// A thread loads the rows of a 4x4 patch, and stores its columns.
// CHECK-LABEL: @transpose_in_registers
// CHECK-COUNT-4: vector.load {{.*}} vector<4xf32>
// CHECK-COUNT-4: vector.from_elements
// CHECK-COUNT-4: vector.store {{.*}} vector<4xf32>
// CHECK-NOT:     vector.
!tile = memref<32x32xf32, #swz.shared<{vec = 4, perPhase = 4, maxPhase = 8, order = [1, 0]}>, 3>
!to = memref<32x32xf32, strided<[1, 1024]>>
func.func @transpose_in_registers(%to: !to {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  %tile = memref.alloc() : !tile
  swz.copy %tile, %to : !tile to !to
  return
}

// -----

// In TMA's layout, rows 0 and 8 share banks. So half of the lanes load their two rows in the other order, and swap them.
// CHECK-LABEL: @stagger
// CHECK: %[[FIRST:.*]] = vector.load
// CHECK: arith.xori
// CHECK: %[[SECOND:.*]] = vector.load
// CHECK: arith.select %[[SWAPS:.*]], %[[SECOND]], %[[FIRST]]
// CHECK: arith.select %[[SWAPS]], %[[FIRST]], %[[SECOND]]
!tile = memref<16x16xf64, #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!to = memref<16x16xf64, strided<[1, 1024]>>
func.func @stagger(%to: !to {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  %tile = memref.alloc() : !tile
  swz.copy %tile, %to : !tile to !to
  return
}

// -----

// Between two tiles, a matrix instruction transposes for free.
// CHECK-LABEL: @ldmatrix_trans
// CHECK: nvgpu.ldmatrix {{.*}} {numTiles = 4 : i32, transpose = true}
// CHECK: vector.store {{.*}} vector<8xf16>
!rows = memref<8x32xf16, 3>
func.func @ldmatrix_trans() attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %from = memref.alloc() : memref<32x8xf16, #swz.xor<Swizzle<2, 4, 2>>, 3>
  %to = memref.alloc() : !rows
  %columns = memref.transpose %to (i, j) -> (j, i) : !rows to memref<32x8xf16, strided<[1, 32]>, 3>
  swz.copy %from, %columns : memref<32x8xf16, #swz.xor<Swizzle<2, 4, 2>>, 3> to memref<32x8xf16, strided<[1, 32]>, 3>
  return
}

// -----

// CHECK-LABEL: @stmatrix_trans
// CHECK: vector.load {{.*}} vector<8xf16>
// CHECK: swz.stmatrix {{.*}} {transpose}
// OLD-LABEL: @stmatrix_trans
// OLD-NOT:   stmatrix
!from = memref<32x8xf16, strided<[1, 32]>>
!tile = memref<32x8xf16, #swz.xor<Swizzle<2, 4, 2>>, 3>
func.func @stmatrix_trans(%from: !from {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : !tile
  swz.copy %from, %tile : !from to !tile
  return
}

// -----

// Rows of 3 follow each other on both sides, so vectors run across them.
// CHECK-LABEL: @structures
// CHECK-COUNT-2: memref.collapse_shape {{.*}} into memref<384xf32
// CHECK-COUNT-3: nvgpu.device_async_copy {{.*}}, 4 {bypassL1}
func.func @structures(%from: memref<128x3xf32> {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : memref<128x3xf32, 3>
  swz.copy %from, %tile : memref<128x3xf32> to memref<128x3xf32, 3>
  return
}

// -----

// A column-major tile is given the type of its transpose, so that vectors can run down its columns.
// CHECK-LABEL: @column_major
// CHECK: memref.alloc() : memref<4x32xf32
// CHECK: nvgpu.device_async_copy {{.*}}, 4 {bypassL1}
!from = memref<32x4xf32, strided<[1, 1024]>>
!tile = memref<32x4xf32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 4, order = [0, 1]}>, 3>
func.func @column_major(%from: !from {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : !tile
  swz.copy %from, %tile : !from to !tile
  return
}

// -----

// Six dimensions in another order: each 16-byte load has two pairs, which go to different rows.
// CHECK-LABEL: @six_dimensions
// CHECK-COUNT-3: vector.load {{.*}} vector<4xf32>
// CHECK-COUNT-6: vector.store {{.*}} vector<2xf32>
!from = memref<4x2x8x3x4x2xf32, strided<[128, 2, 16, 512, 4, 1]>>
func.func @six_dimensions(%from: !from {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 128, 1, 1>} {
  %tile = memref.alloc() : memref<4x2x8x3x4x2xf32, 3>
  swz.copy %from, %tile : !from to memref<4x2x8x3x4x2xf32, 3>
  return
}
