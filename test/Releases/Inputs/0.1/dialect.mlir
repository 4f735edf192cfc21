#swizzle = #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#swizzle1 = #swz.shared<{vec = 4, perPhase = 2, maxPhase = 4, order = [2, 1, 0]}>
#swizzle2 = #swz.shared<{vec = 16, perPhase = 2, maxPhase = 4, order = [0, 1], hasLeadingOffset = true}>
#swizzle3 = #swz.xor<Swizzle<3, 2, 3>>
#swizzle4 = #swz.xor<Swizzle<2, 0, -3>>
#swizzle5 = #swz.xor<Swizzle<2, 0, 2>>
#swizzle6 = #swz.xor<bases = [2, 1, 7]>
#swizzle7 = #swz.xor<Swizzle<1, 3, 3>>
module {
  func.func private @encodings(memref<8x16xf32, #swizzle>, memref<?x8x48xf16, #swizzle1, 3>, memref<128x16xi8, #swizzle2>, memref<512xf32, #swizzle3>, memref<512xf32, #swizzle4>, memref<4x4xf32, #swizzle5>, memref<4x4xf32, #swizzle6>)
  func.func @ops(%arg0: memref<16x16xf16, 3>, %arg1: !nvgpu.tensormap.descriptor<tensor = memref<16x16xf16, 3>, swizzle = swizzle_32b, l2promo = none, oob = zero, interleave = none> {swz.tensor = memref<64x64xf16>}, %arg2: !nvgpu.mbarrier.group<memorySpace = 3 : i64>, %arg3: index, %arg4: vector<4x2xf16>) {
    %0 = swz.view %arg0 : memref<16x16xf16, 3> to memref<16x16xf16, #swizzle7, 3>
    swz.stmatrix %arg4, %0[%arg3, %arg3] {transpose} : vector<4x2xf16>, memref<16x16xf16, #swizzle7, 3>
    swz.tma_load %arg1[%arg3, %arg3], %arg2[%arg3] to %0 : !nvgpu.tensormap.descriptor<tensor = memref<16x16xf16, 3>, swizzle = swizzle_32b, l2promo = none, oob = zero, interleave = none>, !nvgpu.mbarrier.group<memorySpace = 3 : i64> -> memref<16x16xf16, #swizzle7, 3>
    swz.tma_store %0 to %arg1[%arg3, %arg3] : memref<16x16xf16, #swizzle7, 3> -> !nvgpu.tensormap.descriptor<tensor = memref<16x16xf16, 3>, swizzle = swizzle_32b, l2promo = none, oob = zero, interleave = none>
    %1 = swz.wgmma_descriptor %0 {transposed} : memref<16x16xf16, #swizzle7, 3>
    return
  }
}

