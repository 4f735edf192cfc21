// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-make-shared-arrays))' | FileCheck %s

// CHECK-DAG: memref.global "private" @[[NAME:shared_buffer[_0-9]*]] : memref<8xf32, 3>
// CHECK-DAG: memref.get_global @[[NAME]]
// CHECK-NOT: memref.dealloc
gpu.module @m { gpu.func @k(%i: index, %x: f32) kernel {
  %t = memref.alloc() : memref<8xf32, 3>
  memref.store %x, %t[%i] : memref<8xf32, 3>
  memref.dealloc %t : memref<8xf32, 3>
  gpu.return
} }

// -----

gpu.module @m { func.func @again(%i: index, %x: f32) {
  // expected-error @+1 {{one static array}}
  %t = memref.alloca() : memref<8xf32, 3>
  func.call @again(%i, %x) : (index, f32) -> ()
  memref.store %x, %t[%i] : memref<8xf32, 3>
  return
} }

// -----

gpu.module @m { func.func @loop(%first: memref<8xf32, 3>) {
  cf.br ^loop(%first : memref<8xf32, 3>)
^loop(%old: memref<8xf32, 3>):
  // expected-error @+1 {{one static array}}
  %new = memref.alloc() : memref<8xf32, 3>
  memref.copy %old, %new : memref<8xf32, 3> to memref<8xf32, 3>
  cf.br ^loop(%new : memref<8xf32, 3>)
} }

// -----

gpu.module @m { func.func @address() -> i64 {
  // expected-error @+1 {{outlives the iteration or call}}
  %t = memref.alloc() : memref<8xf32, 3>
  %index = memref.extract_aligned_pointer_as_index %t : memref<8xf32, 3> -> index
  %address = arith.index_cast %index : index to i64
  return %address : i64
} }
