// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-relax-math))' | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-relax-math{approximate}))' | FileCheck %s --check-prefixes=CHECK,FAST

gpu.module @m {
  func.func @f(%single: f32, %double: f64) {
    // Every op may fuse. With `approximate`, one on f32 may also be approximated.
    // EXACT: math.exp %arg0 fastmath<contract> : f32
    // FAST: math.exp %arg0 fastmath<contract,afn> : f32
    %0 = math.exp %single : f32

    // An op keeps its own flags.
    // CHECK: arith.mulf %arg1, %arg1 fastmath<nnan,contract> : f64
    %1 = arith.mulf %double, %double fastmath<nnan> : f64

    // Conversions get none, or a folder could drop this rounding.
    // CHECK: %[[ROUNDED:.*]] = arith.truncf %arg1 : f64 to f32
    // CHECK: arith.extf %[[ROUNDED]] : f32 to f64
    %2 = arith.truncf %double : f64 to f32
    %3 = arith.extf %2 : f32 to f64
    return
  }
}
