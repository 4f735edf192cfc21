// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-rewrite-unconverted{arch=sm_80}),inline)' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SM80 --implicit-check-not=nvvm
// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-rewrite-unconverted{arch=sm_89}))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SM89

// From sm_89 on, an instruction converts two 8-bit floats at a time. Older GPUs use integer arithmetic.
gpu.module @m {

// In software, the 3 fraction bits move up to the top of the 23 of f32.
// CHECK-LABEL: @extend(
// SM80: arith.shli %{{.*}}, %c20_i32
// SM89: nvvm.convert.f8x2.to.f16x2
// SM89: arith.extf %{{.*}} : f16 to f32
func.func @extend(%x: f8E4M3FN) -> f32 {
  %0 = arith.extf %x : f8E4M3FN to f32
  return %0 : f32
}

// The instruction saturates at 448 (0x7E), but truncf gives NaN (0x7F) above 464. So 1 is added there.
// CHECK-LABEL: @truncate(
// SM80: arith.trunci %{{.*}} : i32 to i8
// SM89: %[[LIMIT:.*]] = arith.constant 4.640000e+02 : f32
// SM89: nvvm.convert.f32x2.to.f8x2 %arg0, %arg0 {rnd = #nvvm.fp_rnd_mode<rn>, sat = #nvvm.sat_mode<satfinite>}
// SM89: %[[OVERFLOWS:.*]] = arith.cmpf ogt, %{{.*}}, %[[LIMIT]]
// SM89: %[[ONE:.*]] = arith.extui %[[OVERFLOWS]]
// SM89: arith.addi %{{.*}}, %[[ONE]] : i8
func.func @truncate(%x: f32) -> f8E4M3FN {
  %0 = arith.truncf %x : f32 to f8E4M3FN
  return %0 : f8E4M3FN
}

// A clamp and a conversion together are exactly the instruction. Its first operand goes to the upper byte.
// CHECK-LABEL: @saturate(
// SM89-NEXT: %[[V:.*]]:2 = vector.to_elements %arg0
// SM89-NEXT: nvvm.convert.f32x2.to.f8x2 %[[V]]#1, %[[V]]#0
// SM89-NEXT: arith.bitcast
// SM89-NEXT: return
func.func @saturate(%v: vector<2xf32>) -> vector<2xf8E4M3FN> {
  %low = arith.constant dense<-448.0> : vector<2xf32>
  %high = arith.constant dense<448.0> : vector<2xf32>
  %0 = arith.maximumf %v, %low : vector<2xf32>
  %1 = arith.minimumf %0, %high : vector<2xf32>
  %2 = arith.truncf %1 : vector<2xf32> to vector<2xf8E4M3FN>
  return %2 : vector<2xf8E4M3FN>
}

// Inlining folds the integer arithmetic. Ties go to even: 464 to 448, and -3 * 2^-10 to -2^-8.
// The smallest subnormal is 2^-9.
// CHECK-LABEL: @examples(
// SM80-DAG: %[[LARGEST:.*]] = arith.constant 4.480000e+02 : f8E4M3FN
// SM80-DAG: %[[NAN:.*]] = arith.constant 0x7F : f8E4M3FN
// SM80-DAG: %[[TINY:.*]] = arith.constant -3.906250e-03 : f8E4M3FN
// SM80-DAG: %[[SUBNORMAL:.*]] = arith.constant 0.001953125 : f32
// SM80: return %[[LARGEST]], %[[NAN]], %[[TINY]], %[[SUBNORMAL]]
func.func @examples() -> (f8E4M3FN, f8E4M3FN, f8E4M3FN, f32) {
  %tie = arith.constant 464.0 : f32
  %too_large = arith.constant 465.0 : f32
  %tiny = arith.constant -0.0029296875 : f32
  %subnormal = arith.constant 0x01 : f8E4M3FN
  %0 = call @truncate(%tie) : (f32) -> f8E4M3FN
  %1 = call @truncate(%too_large) : (f32) -> f8E4M3FN
  %2 = call @truncate(%tiny) : (f32) -> f8E4M3FN
  %3 = call @extend(%subnormal) : (f8E4M3FN) -> f32
  return %0, %1, %2, %3 : f8E4M3FN, f8E4M3FN, f8E4M3FN, f32
}

}
