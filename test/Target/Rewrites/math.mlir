// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-rewrite-unconverted))' | FileCheck %s

gpu.module @m {

// These become LLVM intrinsics, defined for every input. In llvm.is.fpclass, bits 3 and 8 are the normal numbers.
// CHECK-LABEL: @intrinsics(
// CHECK-NEXT: llvm.intr.trunc(%arg0)
// CHECK-NEXT: "llvm.intr.is.fpclass"(%arg0) <{bit = 264 : i32}>
// CHECK-NEXT: "llvm.intr.abs"(%arg1) <{is_int_min_poison = false}>
// CHECK-NEXT: llvm.intr.ctpop(%arg1)
// CHECK-NEXT: "llvm.intr.ctlz"(%arg1) <{is_zero_poison = false}>
// CHECK-NEXT: "llvm.intr.cttz"(%arg1) <{is_zero_poison = false}>
func.func @intrinsics(%x: f32, %n: i32) -> (f32, i1, i32, i32, i32, i32) {
  %0 = math.trunc %x : f32
  %1 = math.isnormal %x : f32
  %2 = math.absi %n : i32
  %3 = math.ctpop %n : i32
  %4 = math.ctlz %n : i32
  %5 = math.cttz %n : i32
  return %0, %1, %2, %3, %4, %5 : f32, i1, i32, i32, i32, i32
}

// max(min(x, high), low)
// CHECK-LABEL: @clamp(
// CHECK-NEXT: %[[CAPPED:.*]] = arith.minimumf %arg0, %arg2
// CHECK-NEXT: arith.maximumf %[[CAPPED]], %arg1
func.func @clamp(%x: f32, %low: f32, %high: f32) -> f32 {
  %0 = math.clampf %x to [%low, %high] : f32
  return %0 : f32
}

// Only a root that may be approximate becomes sqrt.approx, once for each element.
// CHECK-LABEL: @roots(
// CHECK-NEXT: %[[V:.*]]:2 = vector.to_elements %arg0
// CHECK-NEXT: llvm.call_intrinsic "llvm.nvvm.sqrt.approx.f"(%[[V]]#0)
// CHECK-NEXT: llvm.call_intrinsic "llvm.nvvm.sqrt.approx.f"(%[[V]]#1)
// CHECK: math.sqrt %arg1 : f32
func.func @roots(%v: vector<2xf32>, %x: f32) -> (vector<2xf32>, f32) {
  %0 = math.sqrt %v fastmath<afn> : vector<2xf32>
  %1 = math.sqrt %x : f32
  return %0, %1 : vector<2xf32>, f32
}

// Exponentiation by squaring. A negative exponent gives 0, unless the base is 1 or -1.
// CHECK-LABEL: @integer_power(
// CHECK: %[[LOOP:.*]]:3 = scf.while (%[[PRODUCT:.*]] = %c1_i32, %[[SQUARE:.*]] = %arg0, %[[BITS:.*]] = %arg1)
// CHECK:   arith.muli %[[PRODUCT]], %[[SQUARE]]
// CHECK:   arith.muli %[[SQUARE]], %[[SQUARE]]
// CHECK:   arith.shrui %[[BITS]], %c1_i32
// CHECK: arith.cmpi eq, %arg0, %c1_i32
// CHECK: arith.cmpi eq, %arg0, %c-1_i32
// CHECK: arith.cmpi sge, %arg1, %c0_i32
// CHECK: arith.select %{{.*}}, %[[LOOP]]#0, %c0_i32
func.func @integer_power(%base: i32, %exponent: i32) -> i32 {
  %0 = math.ipowi %base, %exponent : i32
  return %0 : i32
}

// libdevice takes a 32-bit exponent.
// CHECK-LABEL: @narrow_exponent(
// CHECK-NEXT: %[[N:.*]] = arith.extsi %arg1 : i8 to i32
// CHECK-NEXT: math.fpowi %arg0, %[[N]]
func.func @narrow_exponent(%x: f32, %n: i8) -> f32 {
  %0 = math.fpowi %x, %n : f32, i8
  return %0 : f32
}

// A wider one is converted to f64. That can lose its last bit, so the sign comes from the integer.
// CHECK-LABEL: @wide_exponent(
// CHECK-DAG: %[[ABS:.*]] = math.absf %arg0
// CHECK-DAG: %[[N:.*]] = arith.sitofp %arg1
// CHECK: %[[POWER:.*]] = math.powf %[[ABS]], %[[N]]
// CHECK-DAG: %[[ODD:.*]] = arith.trunci %arg1 : i64 to i1
// CHECK-DAG: %[[SIGNED:.*]] = math.copysign %[[POWER]], %arg0
// CHECK: arith.select %[[ODD]], %[[SIGNED]], %[[POWER]]
func.func @wide_exponent(%x: f64, %n: i64) -> f64 {
  %0 = math.fpowi %x, %n : f64, i64
  return %0 : f64
}

// Round to nearest. If the result is too low, add 1 or -1 to its bits, which gives the next number up.
// CHECK-LABEL: @round_upward(
// CHECK: %[[NEAREST:.*]] = arith.truncf %arg0 : f32 to f16
// CHECK: %[[BACK:.*]] = arith.extf %[[NEAREST]]
// CHECK: %[[TOO_LOW:.*]] = arith.cmpf olt, %[[BACK]], %arg0
// CHECK-DAG: %[[MINUS:.*]] = arith.extsi %[[TOO_LOW]]
// CHECK-DAG: %[[PLUS:.*]] = arith.extui %[[TOO_LOW]]
// CHECK: %[[STEP:.*]] = arith.select %{{.*}}, %[[MINUS]], %[[PLUS]]
// CHECK: %[[BITS:.*]] = arith.bitcast %[[NEAREST]]
// CHECK: arith.addi %[[BITS]], %[[STEP]]
func.func @round_upward(%x: f32) -> f16 {
  %0 = arith.truncf %x upward : f32 to f16
  return %0 : f16
}

// As an llvm.func, a declaration keeps the name that libdevice defines.
// CHECK: llvm.func @__nv_erfcf(f32) -> f32
func.func private @__nv_erfcf(f32) -> f32

// CHECK-LABEL: @libdevice(
// CHECK-NEXT: llvm.call @__nv_erfcf(%arg0)
func.func @libdevice(%x: f32) -> f32 {
  %0 = call @__nv_erfcf(%x) : (f32) -> f32
  return %0 : f32
}

}
