// RUN: swz-opt %s --swz-encode-tensors --mlir-print-local-scope -split-input-file -verify-diagnostics | FileCheck %s

!tensor = tensor<?x8xf32, #swz.xor<Swizzle<3, 0, 3>>>

// The encoding moves into the type of the future buffer. A tensor without one is left alone.
// CHECK-LABEL: @empty(
// CHECK-NEXT: swz.alloc_tensor(%arg0) in memref<?x8xf32, #swz.xor<Swizzle<3, 0, 3>>>
// CHECK-NEXT: tensor.empty() : tensor<8x8xf32>
func.func @empty(%rows: index) {
  %encoded = tensor.empty(%rows) : !tensor
  %plain = tensor.empty() : tensor<8x8xf32>
  return
}

// An allocation keeps its memory space and its initial contents.
// CHECK-LABEL: @copy(
// CHECK: %[[ROWS:.*]] = tensor.dim %arg0, %c0
// CHECK: %[[TILE:.*]] = swz.alloc_tensor(%[[ROWS]]) in memref<?x8xf32, #swz.xor<Swizzle<3, 0, 3>>, 3>
// CHECK: %[[FILLED:.*]] = bufferization.materialize_in_destination %arg0 in %[[TILE]]
// CHECK: return %[[FILLED]]
func.func private @copy(%source: !tensor) -> !tensor {
  %tile = bufferization.alloc_tensor() copy(%source) {memory_space = 3} : !tensor
  return %tile : !tensor
}

// -----

func.func @no_allocation(%plain: tensor<8x8xf32>) {
  // expected-error @+1 {{'tensor.cast' gives a tensor an encoding, but allocates no buffer}}
  %encoded = tensor.cast %plain : tensor<8x8xf32> to tensor<8x8xf32, #swz.xor<Swizzle<3, 0, 3>>>
  return
}
