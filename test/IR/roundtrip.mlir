// RUN: swz-opt %s --mlir-print-local-scope | swz-opt --mlir-print-local-scope | FileCheck %s
// RUN: swz-opt %s --emit-bytecode | swz-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @encodings
// CHECK-SAME: memref<8x16xf32, #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [1, 0]}>>
// CHECK-SAME: memref<?x8x48xf16, #swz.shared<{vec = 4, perPhase = 2, maxPhase = 4, order = [2, 1, 0]}>, 3>
// CHECK-SAME: memref<128x16xi8, #swz.shared<{vec = 16, perPhase = 2, maxPhase = 4, order = [0, 1], hasLeadingOffset = true}>>
// CHECK-SAME: memref<512xf32, #swz.xor<Swizzle<3, 2, 3>>>
// CHECK-SAME: memref<512xf32, #swz.xor<Swizzle<2, 0, -3>>>
// CHECK-SAME: memref<4x4xf32, #swz.xor<Swizzle<2, 0, 2>>>
// CHECK-SAME: memref<4x4xf32, #swz.xor<bases = [2, 1, 7]>>
func.func private @encodings(
    memref<8x16xf32, #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [1, 0], hasLeadingOffset = false}>>,
    memref<?x8x48xf16, #swz.shared<order = [2, 1, 0], maxPhase = 4, vec = 4, perPhase = 2>, 3>,
    memref<128x16xi8, #swz.shared<{hasLeadingOffset = true, vec = 16, perPhase = 2, maxPhase = 4, order = [0, 1]}>>,
    memref<512xf32, #swz.xor<Swizzle<3, 2, 3>>>,
    memref<512xf32, #swz.xor<Swizzle<2, 0, -3>>>,
    memref<4x4xf32, #swz.xor<bases = [1, 2, 5, 10, 16]>>,
    memref<4x4xf32, #swz.xor<bases = [2, 1, 7]>>)

!plain = memref<16x16xf16, 3>
!tile = memref<16x16xf16, #swz.xor<Swizzle<1, 3, 3>>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !plain, swizzle = swizzle_32b, l2promo = none, oob = zero, interleave = none>
!barriers = !nvgpu.mbarrier.group<memorySpace = 3>
// CHECK-LABEL: @ops
// CHECK-SAME: {swz.tensor = memref<64x64xf16>}
// CHECK: %[[TILE:.*]] = swz.view %arg0 : memref<16x16xf16, 3> to memref<16x16xf16, #swz.xor<Swizzle<1, 3, 3>>, 3>
// CHECK: swz.stmatrix %arg4, %[[TILE]][%arg3, %arg3] {transpose}
// CHECK: swz.tma_load %arg1[%arg3, %arg3], %arg2[%arg3] to %[[TILE]]
// CHECK: swz.tma_store %[[TILE]] to %arg1[%arg3, %arg3]
// CHECK: swz.wgmma_descriptor %[[TILE]] {transposed}
func.func @ops(%plain: !plain, %map: !map {swz.tensor = memref<64x64xf16>}, %barriers: !barriers,
               %i: index, %value: vector<4x2xf16>) {
  %tile = swz.view %plain : !plain to !tile
  swz.stmatrix %value, %tile[%i, %i] {transpose} : vector<4x2xf16>, !tile
  swz.tma_load %map[%i, %i], %barriers[%i] to %tile : !map, !barriers -> !tile
  swz.tma_store %tile to %map[%i, %i] : !tile -> !map
  %descriptor = swz.wgmma_descriptor %tile {transposed} : !tile
  return
}
