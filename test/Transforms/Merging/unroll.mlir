// RUN: swz-opt %s --swz-merge-accesses | FileCheck %s

!tile = memref<32x32xf32, 3>

// No two of these stores are neighbours. But the loop asks to be unrolled, and then its select is a constant column.
// CHECK-LABEL: @asked
// CHECK-SAME: %[[TILE:[a-z0-9]+]]: memref
// CHECK-SAME: %[[ROW:[a-z0-9]+]]: index, %[[FIRST:[a-z0-9]+]]: index, %[[LATER:[a-z0-9]+]]: index
// CHECK-NOT: scf.for
// CHECK: memref.store %{{.*}}, %[[TILE]][%[[ROW]], %[[FIRST]]]
// CHECK: memref.store %{{.*}}, %[[TILE]][%[[ROW]], %[[LATER]]]
func.func @asked(%tile: !tile, %row: index, %first: index, %later: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %k = %c0 to %c2 step %c1 {
    %is_first = arith.cmpi eq, %k, %c0 : index
    %column = arith.select %is_first, %first, %later : index
    memref.store %x, %tile[%row, %column] : !tile
  } {loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}
  return
}

// A loop down a column stays, since unrolling it would merge nothing.
// CHECK-LABEL: @not_asked
// CHECK: affine.for
func.func @not_asked(%tile: !tile, %column: index, %x: f32) {
  affine.for %k = 0 to 4 {
    memref.store %x, %tile[%k, %column] : !tile
  }
  return
}

// The limit on a nest's size holds across a branch: the outer loop is unrolled, and its 200 inner ones stay.
// CHECK-LABEL: @too_large
// CHECK-COUNT-200: affine.for
func.func @too_large(%tile: !tile, %column: index, %flag: i1, %x: f32) {
  affine.for %i = 0 to 200 {
    scf.if %flag {
      affine.for %j = 0 to 32 {
        memref.store %x, %tile[%j, %column] : !tile
      } {loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}
    }
  } {loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}
  return
}
