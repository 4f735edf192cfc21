// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-rewrite-unconverted))' | FileCheck %s

gpu.module @m {

// An atomic product becomes a compare-and-swap loop, and a loop on floats runs on their bits.
// CHECK-LABEL: @atomic_product(
// CHECK: %[[INTEGERS:.*]] = builtin.unrealized_conversion_cast %arg0 : memref<f32> to memref<i32>
// CHECK: %[[OLD:.*]] = memref.generic_atomic_rmw %[[INTEGERS]][]
// CHECK:   %[[CURRENT:.*]] = arith.bitcast %{{.*}} : i32 to f32
// CHECK:   %[[PRODUCT:.*]] = arith.mulf %[[CURRENT]], %arg1
// CHECK:   %[[BITS:.*]] = arith.bitcast %[[PRODUCT]]
// CHECK:   memref.atomic_yield %[[BITS]]
// CHECK: arith.bitcast %[[OLD]] : i32 to f32
func.func @atomic_product(%a: memref<f32>, %x: f32) -> f32 {
  %old = memref.atomic_rmw mulf %x, %a[] : (f32, memref<f32>) -> f32
  return %old : f32
}

// A body that ignores the current value is an exchange.
// CHECK-LABEL: @atomic_exchange(
// CHECK-NEXT: memref.atomic_rmw assign %arg1, %arg0[]
func.func @atomic_exchange(%a: memref<i32>, %x: i32) -> i32 {
  %old = memref.generic_atomic_rmw %a[] : memref<i32> {
  ^bb0(%current: i32):
    memref.atomic_yield %x : i32
  }
  return %old : i32
}

// For m16n8k16, PTX takes four registers of A and two of B, each with two bf16, and four f32 of C.
// CHECK-LABEL: @bf16_mma(
// CHECK-COUNT-6: llvm.bitcast %{{.*}} : vector<2xbf16> to i32
// CHECK: nvvm.mma.sync A[{{(%[0-9]+(, )?){4}]}} B[{{(%[0-9]+(, )?){2}]}} C[{{(%[0-9]+(, )?){4}]}}
// CHECK-SAME: layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>
// CHECK-SAME: multiplicandAPtxType = #nvvm.mma_type<bf16>, multiplicandBPtxType = #nvvm.mma_type<bf16>
// CHECK-SAME: shape = #nvvm.shape<m = 16, n = 8, k = 16>
func.func @bf16_mma(%a: vector<4x2xbf16>, %b: vector<2x2xbf16>, %c: vector<2x2xf32>) -> vector<2x2xf32> {
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 16]}
    : (vector<4x2xbf16>, vector<2x2xbf16>, vector<2x2xf32>) -> vector<2x2xf32>
  return %d : vector<2x2xf32>
}

// Narrow integers are promoted as in C. True prints as 1.
// CHECK-LABEL: @printf(
// CHECK-NEXT: %[[FLAG:.*]] = arith.extui %arg0 : i1 to i32
// CHECK-NEXT: %[[BYTE:.*]] = arith.extsi %arg1 : i8 to i32
// CHECK-NEXT: gpu.printf "%d %d", %[[FLAG]], %[[BYTE]]
func.func @printf(%flag: i1, %byte: i8) {
  gpu.printf "%d %d", %flag, %byte : i1, i8
  return
}

// A scope is inlined, and still frees its stack.
// CHECK-LABEL: @alloca_scope(
// CHECK-NEXT: %[[STACK:.*]] = llvm.intr.stacksave
// CHECK-NEXT: memref.alloca()
// CHECK-NEXT: %[[X:.*]] = memref.load
// CHECK-NEXT: llvm.intr.stackrestore %[[STACK]]
// CHECK-NEXT: return %[[X]]
func.func @alloca_scope(%i: index) -> index {
  %0 = memref.alloca_scope -> index {
    %a = memref.alloca() : memref<4xindex>
    %x = memref.load %a[%i] : memref<4xindex>
    memref.alloca_scope.return %x : index
  }
  return %0 : index
}

}
