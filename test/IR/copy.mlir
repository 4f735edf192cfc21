// RUN: swz-opt %s -split-input-file -verify-diagnostics | FileCheck %s
// RUN: sed '/^\/\/ -----/,$d' %s | swz-opt --emit-bytecode | swz-opt | FileCheck %s

// CHECK:      swz.copy async %arg0, %arg1 fill %arg2 {alignment = 16 : i64} : memref<?x8xf16> to memref<8x8xf16, 3>
// CHECK-NEXT: swz.commit_copies{{$}}
// CHECK-NEXT: swz.wait_copies pending 2{{$}}
// CHECK-NEXT: swz.wait_copies{{$}}
// CHECK-NEXT: swz.copy %arg1, %arg0 : memref<8x8xf16, 3> to memref<?x8xf16>
func.func @every_form(%rows: memref<?x8xf16>, %tile: memref<8x8xf16, 3>, %zero: f16) {
  swz.copy async %rows, %tile fill %zero {alignment = 16} : memref<?x8xf16> to memref<8x8xf16, 3>
  swz.commit_copies
  swz.wait_copies pending 2
  swz.wait_copies
  swz.copy %tile, %rows : memref<8x8xf16, 3> to memref<?x8xf16>
  return
}

// -----

func.func @conversion(%a: memref<8xf16>, %b: memref<8xf32, 3>) {
  // expected-error @+1 {{needs one rank and element type}}
  swz.copy %a, %b : memref<8xf16> to memref<8xf32, 3>
  return
}

// -----

func.func @smaller_source(%a: memref<6xf32>, %b: memref<8xf32, 3>) {
  // expected-error @+1 {{copies 6 elements to 8 in dimension 0; give a fill value, or take a subview}}
  swz.copy %a, %b : memref<6xf32> to memref<8xf32, 3>
  return
}

// -----

func.func @private(%a: memref<8xf32>, %b: memref<8xf32, #gpu.address_space<private>>) {
  // expected-error @+1 {{needs views of global or shared memory}}
  swz.copy %a, %b : memref<8xf32> to memref<8xf32, #gpu.address_space<private>>
  return
}

// -----

func.func @async_drain(%a: memref<8xf32, 3>, %b: memref<8xf32>) {
  // expected-error @+1 {{can be async only from global to shared memory}}
  swz.copy async %a, %b : memref<8xf32, 3> to memref<8xf32>
  return
}

// -----

func.func @odd_alignment(%a: memref<8xf32>, %b: memref<8xf32, 3>) {
  // expected-error @+1 {{whose value is a power of two}}
  swz.copy %a, %b {alignment = 12} : memref<8xf32> to memref<8xf32, 3>
  return
}
