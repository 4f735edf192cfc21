// RUN: swz-opt %s --swz-lower | FileCheck %s

!tile = memref<64x64xf32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>

// The thread's part leaves the loop, a constant costs one XOR, and the rest can become an immediate.
// CHECK-LABEL: @base_flip_and_step
// CHECK: %[[BASE:.*]] = arith.xori
// CHECK-NEXT: %[[FLIPPED:.*]] = arith.xori %[[BASE]], %c16_i32
// CHECK: affine.for %[[K:.*]] = 0
// CHECK: %[[STEP:.*]] = arith.shli %{{.*}}, %c9_i32
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[FLIPPED]], %[[STEP]]
// CHECK-NEXT: arith.addi %[[SUM]], %c32_i32
// CHECK-NOT: arith.xori
// CHECK: return
func.func @base_flip_and_step(%tile: !tile, %x: f32) {
  %t = gpu.lane_id
  affine.for %k = 0 to 8 {
    affine.store %x, %tile[symbol(%t) floordiv 4 + 8 * %k, symbol(%t) mod 4 * 4 + 48] : !tile
  }
  return
}

// Adding 3 may carry into the bits that the XOR changes, but adding 32 cannot.
// CHECK-LABEL: @carries_stay_inside
// CHECK: %[[COL:.*]] = arith.addi %{{.*}}, %c3_i32
// CHECK: %[[FLIPPED:.*]] = arith.xori %[[COL]]
// CHECK: arith.addi %[[FLIPPED]], %c32_i32
func.func @carries_stay_inside(%tile: !tile, %r: index, %c: index) -> f32 {
  %v = affine.load %tile[%r, %c mod 16 + 35] : !tile
  return %v : f32
}

// Adding 256 may carry into the bits that the XOR reads. But 64 fits between the two terms, so both loads share one XOR.
!flat = memref<32768xf16, #swz.xor<Swizzle<3, 3, 8>>, 3>
// CHECK-LABEL: @a_gap_between_terms
// CHECK: %[[PLACE:.*]] = arith.xori
// CHECK-NOT: arith.xori
// CHECK: arith.addi %[[PLACE]], %c64_i32
// CHECK-NOT: arith.xori
// CHECK: return
func.func @a_gap_between_terms(%tile: !flat, %r: index, %c: index) -> (f16, f16) {
  %a = affine.load %tile[%r * 256 + %c mod 64 + 256] : !flat
  %b = affine.load %tile[%r * 256 + %c mod 64 + 320] : !flat
  return %a, %b : f16, f16
}

// With no such gap, 64 may carry too.
// CHECK-LABEL: @no_gap_between_terms
// CHECK-COUNT-2: arith.xori
func.func @no_gap_between_terms(%tile: !flat, %r: index, %c: index) -> (f16, f16) {
  %a = affine.load %tile[%r * 256 + %c mod 256 + 256] : !flat
  %b = affine.load %tile[%r * 256 + %c mod 256 + 320] : !flat
  return %a, %b : f16, f16
}

// A pipeline's stage moves whole tiles, so it is only added.
!stages = memref<3x8x32xf32, #swz.xor<Swizzle<3, 2, 3>>, 3>
// CHECK-LABEL: @stages
// CHECK: %[[BASE:.*]] = arith.xori
// CHECK: scf.for
// CHECK-NOT: arith.xori
// CHECK: arith.addi %[[BASE]]
func.func @stages(%tile: !stages, %r: index, %c: index, %n: index, %x: f32) {
  scf.for %stage = %r to %n step %c {
    memref.store %x, %tile[%stage, %r, %c] : !stages
  }
  return
}

// A number that was taken apart is put together again.
!odd = memref<64x96xf32, #swz.xor<Swizzle<3, 2, 3>>, 3>
// CHECK-LABEL: @undivided
// CHECK: %[[I:.*]] = arith.index_cast %arg1
// CHECK-NOT: arith.muli
// CHECK: arith.xori %[[I]]
func.func @undivided(%tile: !odd, %i: index) -> f32 {
  %c96 = arith.constant 96 : index
  %r = arith.divui %i, %c96 : index
  %c = arith.remui %i, %c96 : index
  %v = memref.load %tile[%r, %c] : !odd
  return %v : f32
}

// On the diagonal, the flips of the row and of the column cancel: (k, k) is at 8 k.
!columns = memref<8x8xf32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 8, order = [0, 1]}>, 3>
// CHECK-LABEL: @diagonal
// CHECK: affine.for %[[K:.*]] = 0
// CHECK-NEXT: %[[NARROW:.*]] = arith.index_cast %[[K]]
// CHECK-NEXT: %[[AT:.*]] = arith.shli %[[NARROW]], %c3_i32
// CHECK-NEXT: arith.index_castui %[[AT]]
func.func @diagonal(%tile: !columns, %x: f32) {
  affine.for %k = 0 to 8 {
    affine.store %x, %tile[%k, %k] : !columns
  }
  return
}
