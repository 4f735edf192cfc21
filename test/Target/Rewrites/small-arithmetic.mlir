// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-rewrite-unconverted{arch=sm_89}))' | FileCheck %s

gpu.module @m {

// Arithmetic on 8-bit floats is done in f32, and rounded back.
// CHECK-LABEL: @product(
// CHECK-COUNT-2: nvvm.convert.f8x2.to.f16x2
// CHECK: %[[PRODUCT:.*]] = arith.mulf {{.*}} : f32
// CHECK: nvvm.convert.f32x2.to.f8x2 %[[PRODUCT]]
func.func @product(%x: f8E4M3FN, %y: f8E4M3FN) -> f8E4M3FN {
  %0 = arith.mulf %x, %y : f8E4M3FN
  return %0 : f8E4M3FN
}

// A reduction rounds after each step, as a chain of arith.addf would.
// CHECK-LABEL: @reduction(
// CHECK: %[[PARTIAL:.*]] = arith.addf {{.*}} : f32
// CHECK-NEXT: nvvm.convert.f32x2.to.f8x2 %[[PARTIAL]]
// CHECK: %[[SUM:.*]] = arith.addf {{.*}} : f32
// CHECK-NEXT: nvvm.convert.f32x2.to.f8x2 %[[SUM]]
func.func @reduction(%v: vector<3xf8E4M3FN>) -> f8E4M3FN {
  %0 = vector.reduction <add>, %v : vector<3xf8E4M3FN> into f8E4M3FN
  return %0 : f8E4M3FN
}

// The normal numbers of f8E4M3FN range from 2^-6 to 448.
// CHECK-LABEL: @is_normal(
// CHECK-DAG: %[[SMALLEST:.*]] = arith.constant 1.562500e-02 : f32
// CHECK-DAG: %[[LARGEST:.*]] = arith.constant 4.480000e+02 : f32
// CHECK: %[[ABS:.*]] = math.absf
// CHECK: arith.cmpf oge, %[[ABS]], %[[SMALLEST]]
// CHECK: arith.cmpf ole, %[[ABS]], %[[LARGEST]]
// CHECK: arith.andi
func.func @is_normal(%x: f8E4M3FN) -> i1 {
  %0 = math.isnormal %x : f8E4M3FN
  return %0 : i1
}

}
