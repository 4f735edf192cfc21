// A refusal leaves all of the IR as it was, also the buffers that could be lowered.
// RUN: not swz-opt %s --swz-lower --mlir-print-ir-after-failure 2>&1 | FileCheck %s

!tile = memref<8x16xf32, #swz.xor<Swizzle<3, 1, 3>>>
// CHECK: IR Dump After
// CHECK: linalg.fill {{.*}} memref<8x16xf32, #swizzle>
// CHECK-NOT: arith.xori
func.func @f(%x: f32, %good: !tile, %bad: !tile) -> index {
  linalg.fill ins(%x : f32) outs(%good : !tile)
  %p = memref.extract_aligned_pointer_as_index %bad : !tile -> index
  return %p : index
}
