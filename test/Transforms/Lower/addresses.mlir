// RUN: swz-opt %s --swz-lower -o %t && FileCheck %s --implicit-check-not=swz. < %t
// A second run changes nothing.
// RUN: swz-opt %t --swz-lower | diff - %t
// Upstream passes that know nothing of encodings keep them.
// RUN: swz-opt %s --canonicalize --normalize-memrefs | FileCheck %s --check-prefix=KEPT

#swizzle = #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [1, 0]}>
!tile = memref<8x16xf32, #swizzle>

// CHECK: memref.global @table : memref<2x2xi32> = dense<{{\[}}[0, 1], [3, 2]]>
memref.global @table : memref<2x2xi32, #swz.xor<Swizzle<1, 0, 1>>> = dense<[[0, 1], [2, 3]]>

// CHECK: func.func private @external(memref<8x16xf32>) -> memref<8x16xf32>
func.func private @external(!tile) -> !tile

// KEPT: @scalar(%{{.*}}: memref<8x16xf32, #swizzle
// CHECK-LABEL: @scalar(%arg0: memref<8x16xf32>,
// CHECK: %[[FLAT:.*]] = memref.reinterpret_cast %arg0 to offset: [0], sizes: [128], strides: [1]
// CHECK: %[[C:.*]] = arith.index_cast %arg2 : index to i32
// CHECK: %[[R:.*]] = arith.index_cast %arg1 : index to i32
// CHECK: %[[START:.*]] = arith.shli %[[R]], %c4_i32
// CHECK: %[[OFFSET:.*]] = arith.addi %[[C]], %[[START]]
// CHECK: %[[PHASE:.*]] = arith.shrui %[[OFFSET]], %c3_i32
// CHECK: %[[MASK:.*]] = arith.andi %[[PHASE]], %c14_i32
// CHECK: %[[SUM:.*]] = arith.xori %[[OFFSET]], %[[MASK]] : i32
// CHECK: %[[AT:.*]] = arith.index_castui %[[SUM]]
// CHECK: memref.load %[[FLAT]][%[[AT]]]
func.func @scalar(%t: !tile, %r: index, %c: index) -> f32 {
  %v = memref.load %t[%r, %c] : !tile
  return %v : f32
}

// Element (5, 7) is at 5 * 16 + (7 ^ 10).
// CHECK-LABEL: @constants_fold
// CHECK-NOT: memref.subview
// CHECK: memref.load %{{.*}}[%c93]
func.func @constants_fold(%t: !tile) -> f32 {
  %s = memref.subview %t[3, 5] [4, 4] [1, 2] : !tile to memref<4x4xf32, strided<[16, 2], offset: 53>>
  %v = affine.load %s[2, 1] : memref<4x4xf32, strided<[16, 2], offset: 53>>
  return %v : f32
}

// Element (0, 64) starts the second panel.
!panels = memref<16x128xi8, #swz.shared<{vec = 16, perPhase = 2, maxPhase = 4, order = [1, 0], hasLeadingOffset = true}>>
// CHECK-LABEL: @panels
// CHECK: memref.load %{{.*}}[%c1024]
func.func @panels(%t: !panels) -> i8 {
  %v = affine.load %t[0, 64] : !panels
  return %v : i8
}

// Outside shared memory a dynamic buffer may be too large for 32 bits.
!stages = memref<?x?x16xf32, #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [2, 1, 0]}>>
// CHECK-LABEL: @dynamic
// CHECK: memref.extract_strided_metadata %arg0
// CHECK: arith.xori {{.*}} : index
func.func @dynamic(%t: !stages, %i: index) -> f32 {
  %v = memref.load %t[%i, %i, %i] : !stages
  return %v : f32
}

// CHECK-LABEL: @empty
// CHECK: memref.alloc() : memref<0x16xf32>
func.func @empty(%x: f32) {
  %t = memref.alloc() : memref<0x16xf32, #swizzle>
  linalg.fill ins(%x : f32) outs(%t : memref<0x16xf32, #swizzle>)
  memref.dealloc %t : memref<0x16xf32, #swizzle>
  return
}

// A loop that never runs still has to be lowered.
// CHECK-LABEL: @dead_loop
// CHECK: memref.extract_strided_metadata
// CHECK: arith.xori
!row = memref<16xf32, strided<[1], offset: ?>>
func.func @dead_loop(%t: !tile, %i: index, %x: f32) {
  %c1 = arith.constant 1 : index
  %row = memref.subview %t[%i, 0] [1, 16] [1, 1] : !tile to !row
  %last = scf.for %n = %c1 to %c1 step %c1 iter_args(%view = %row) -> !row {
    memref.store %x, %view[%i] : !row
    scf.yield %view : !row
  }
  return
}

// CHECK-LABEL: @flat_view_escapes_to_private
// CHECK: %[[FLAT:.*]] = memref.collapse_shape %arg0 {{.*}} into memref<128xf32>
// CHECK: memref.cast %[[FLAT]] : memref<128xf32> to memref<128xf32, strided<[1]>>
func.func @flat_view_escapes_to_private(%t: !tile) {
  %flat = memref.collapse_shape %t [[0, 1]] : !tile into memref<128xf32, strided<[1]>>
  call @helper(%flat) : (memref<128xf32, strided<[1]>>) -> ()
  return
}
func.func private @helper(%flat: memref<128xf32, strided<[1]>>) {
  return
}

// CHECK-LABEL: @plain_is_left_alone
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: affine.store
func.func @plain_is_left_alone(%m: memref<8x16xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%m : memref<8x16xf32>)
  affine.store %x, %m[1, 2] : memref<8x16xf32>
  return
}

!wide = memref<8x64xf32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 8, order = [1, 0]}>>
// CHECK-LABEL: @other_arithmetic
// CHECK-COUNT-2: memref.store
func.func @other_arithmetic(%t: !wide, %r: index, %c: index, %x: f32) {
  affine.store %x, %t[%r, %c mod 0 + 8] : !wide
  %column = affine.apply affine_map<(c)[n] -> (c * n + 8)>(%c)[%r]
  memref.store %x, %t[%r, %column] : !wide
  return
}

// A reshape that outlives the lowering keeps a valid type.
!line = memref<64xf32, #swz.xor<Swizzle<3, 0, 3>>>
!square = memref<8x8xf32, strided<[8, 1]>>
// CHECK-LABEL: @expanded_line
// CHECK: memref.expand_shape {{.*}} : memref<64xf32> into memref<8x8xf32>
func.func @expanded_line(%t: !line, %i: index) -> index {
  %square = memref.expand_shape %t [[0, 1]] output_shape [8, 8] : !line into !square
  %size = memref.dim %square, %i : !square
  return %size : index
}

// An index is converted once in a block, and what a branch converted stays there.
// CHECK-LABEL: @shared_conversions
// CHECK: scf.if
// CHECK: arith.index_cast %arg1
// CHECK: }
// CHECK: arith.index_cast %arg1
// CHECK-NOT: arith.index_cast %arg1
// CHECK: return
func.func @shared_conversions(%t: !tile, %r: index, %c: index, %x: f32, %taken: i1) {
  scf.if %taken {
    memref.store %x, %t[%r, %c] : !tile
  }
  memref.store %x, %t[%r, %c] : !tile
  memref.store %x, %t[%c, %r] : !tile
  return
}
