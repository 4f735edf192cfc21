// RUN: swz-opt %s --one-shot-bufferize -split-input-file -verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: mlir-opt --load-dialect-plugin=%plugin %s --one-shot-bufferize -split-input-file -verify-diagnostics \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: swz-opt %s --swz-encode-tensors --cse --one-shot-bufferize --canonicalize --swz-lower -split-input-file \
// RUN:   -verify-diagnostics | FileCheck %s --check-prefix=LOWERED

!tile = memref<?x8xf32, #swz.xor<Swizzle<1, 0, 1>>, 3>
// CHECK-LABEL: func.func @own_op
// CHECK: %[[TILE:.*]] = memref.alloc(%{{.*}}) {{.*}} : memref<?x8xf32, #swz.xor<Swizzle<1, 0, 1>>, 3>
// CHECK-NOT: memref.alloc
// LOWERED-LABEL: func.func @own_op
// LOWERED: arith.xori
func.func @own_op(%v: f32, %i: index, %n: index) -> f32 {
  %empty = swz.alloc_tensor(%n) in !tile : tensor<?x8xf32>
  %full = scf.for %j = %i to %n step %i iter_args(%t = %empty) -> tensor<?x8xf32> {
    %next = tensor.insert %v into %t[%j, %i] : tensor<?x8xf32>
    scf.yield %next : tensor<?x8xf32>
  }
  %r = tensor.extract %full[%i, %i] : tensor<?x8xf32>
  return %r : f32
}

// -----

!t = tensor<8x8xf32, #swz.xor<Swizzle<3, 0, 3>>>
// CHECK-LABEL: func.func @in_the_type
// CHECK: memref.alloc() {{.*}} : memref<8x8xf32, #swz.xor<Swizzle<3, 0, 3>>>
// CHECK: memref.alloc() {{.*}} : memref<8x8xf32, #swz.xor<Swizzle<3, 0, 3>>, 3 : i32>
// CHECK: memref.copy
// LOWERED-LABEL: func.func @in_the_type
// LOWERED: arith.xori
func.func @in_the_type(%v: f32, %i: index, %j: index) -> f32 {
  %empty = tensor.empty() : !t
  %one = tensor.insert %v into %empty[%i, %j] : !t
  %two = bufferization.alloc_tensor() copy(%one) {memory_space = 3 : i32} : !t
  %r = tensor.extract %two[%j, %i] : !t
  return %r : f32
}

// -----

// expected-error @+1 {{allocates no buffer that could take it; drop the encoding, and copy the tensor into a swz.alloc_tensor}}
func.func @argument(%t: tensor<8x8xf32, #swz.xor<Swizzle<3, 0, 3>>>) {
  return
}

// -----

func.func @misfit() {
  // expected-error @+1 {{rows of 33 elements do not divide}}
  %t = tensor.empty() : tensor<8x33xf32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 8, order = [1, 0]}>>
  return
}

// -----

func.func @other_shape() {
  // expected-error @+1 {{needs a buffer with the shape and element type of}}
  %t = swz.alloc_tensor() in memref<8x8xf32, #swz.xor<Swizzle<3, 0, 3>>> : tensor<64xf32>
  return
}
