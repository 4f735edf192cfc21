// RUN: swz-opt %s -split-input-file --swz-merge-accesses --cse -mlir-print-local-scope | FileCheck %s

// The buffer becomes its transpose, and a walk down a column merges.
// CHECK-LABEL: @column
// CHECK: %[[TILE:.*]] = memref.alloc() {alignment = 16 : i64} : memref<32x8xf32, #swz.padded<[8:+4], {{.*}}order = [1, 0]
// CHECK: %[[C:.*]] = arith.andi
// CHECK-COUNT-2: vector.store %{{.*}}, %[[TILE]][%[[C]], %{{.*}}] {alignment = 16 : i64}
// CHECK-NOT: store
!tile = memref<8x32xf32, #swz.padded<[8:+4], #swz.shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>>, 3>
func.func @column(%t: index, %v: f32) {
  %c31 = arith.constant 31 : index
  %tile = memref.alloc() : !tile
  %c = arith.andi %t, %c31 : index
  affine.for %r = 0 to 8 {
    memref.store %v, %tile[%r, %c] : !tile
  }
  return
}

// -----

// Two vectors along neighbouring rows become pairs along their four columns.
// CHECK-LABEL: @fills
// CHECK-COUNT-4: vector.store {{.*}} vector<2xf32>
// CHECK-NOT: store
!tile = memref<32x32xf32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [0, 1]}>, 3>
func.func @fills(%v: vector<4xf32>, %w: vector<4xf32>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %tile = memref.alloc() : !tile
  vector.store %v, %tile[%c2, %c8] : !tile, vector<4xf32>
  vector.store %w, %tile[%c3, %c8] : !tile, vector<4xf32>
  return
}

// -----

// A column that may be past its row carries into the row number. So it is not
// known which of these stores start a pair.
// CHECK-LABEL: @past_row
// CHECK-SAME: (%[[C:.*]]: index,
// CHECK: %[[CARRY:.*]] = arith.shrsi %[[C]], %c5
// CHECK: %[[COLUMN:.*]] = arith.andi %[[C]], %c31
// CHECK: %[[ROW:.*]] = affine.linearize_index disjoint [%[[CARRY]]] by (8)
// CHECK: memref.store %{{.*}}[%[[COLUMN]], %[[ROW]]]
// CHECK: memref.store
!tile = memref<8x32xf32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 2, order = [0, 1]}>, 3>
func.func @past_row(%c: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tile = memref.alloc() : !tile
  memref.store %v, %tile[%c0, %c] : !tile
  memref.store %v, %tile[%c1, %c] : !tile
  return
}

// -----

// A view of a pool is transposed too. Subviews and extents keep their meaning.
// CHECK-LABEL: @views
// CHECK: %[[BYTES:.*]] = memref.reinterpret_cast {{.*}} to memref<2x24x4xf32, 3>
// CHECK: %[[TILE:.*]] = swz.view %[[BYTES]]
// CHECK: %[[LOGICAL:.*]] = memref.reinterpret_cast %[[TILE]] {{.*}} to memref<2x4x24xf32, strided<[96, 24, 1]>, 3>
// CHECK: vector.store %{{.*}}, %[[TILE]][%c1{{.*}}, %c5{{.*}}, %{{.*}}] {{.*}} vector<4xf32>
// CHECK: memref.dim %[[LOGICAL]]
!plain = memref<2x4x24xf32, 3>
!tile = memref<2x4x24xf32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 2, 0]}>, 3>
!column = memref<4xf32, strided<[24], offset: 101>, 3>
func.func @views(%v: f32, %dim: index) -> index {
  %c0 = arith.constant 0 : index
  %pool = memref.alloc() : memref<768xi8, 3>
  %plain = memref.view %pool[%c0][] : memref<768xi8, 3> to !plain
  %tile = swz.view %plain : !plain to !tile
  %column = memref.subview %tile[1, 0, 5] [1, 4, 1] [1, 1, 1] : !tile to !column
  affine.for %r = 0 to 4 {
    memref.store %v, %column[%r] : !column
  }
  %extent = memref.dim %tile, %dim : !tile
  return %extent : index
}

// -----

// Callers see the type of this buffer, so it stays.
// CHECK-LABEL: @argument
// CHECK: memref.store {{.*}} memref<8x32xf32, {{.*}}order = [0, 1]
!tile = memref<8x32xf32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>, 3>
func.func @argument(%tile: !tile, %t: index, %v: f32) {
  memref.store %v, %tile[%t, %t] : !tile
  return
}
