// RUN: swz-opt %s -split-input-file -verify-diagnostics --swz-expand-copies=remarks=false -o /dev/null
// RUN: not swz-opt %s -split-input-file --swz-lower 2>&1 | FileCheck %s

// CHECK: error: 'swz.copy' has not been expanded; run swz-expand-copies first

func.func @first_warp(%a: memref<64xf32>, %b: memref<64xf32, 3>) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  %t = gpu.thread_id x
  %c32 = arith.constant 32 : index
  %is_first = arith.cmpi ult, %t, %c32 : index
  scf.if %is_first {
    // expected-error @+1 {{all threads of the block must reach this copy}}
    swz.copy %a, %b : memref<64xf32> to memref<64xf32, 3>
  }
  return
}

// -----

// The same condition holds in every thread of this block.
func.func @only_warp(%a: memref<64xf32>, %b: memref<64xf32, 3>) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %t = gpu.thread_id x
  %c32 = arith.constant 32 : index
  %is_first = arith.cmpi ult, %t, %c32 : index
  scf.if %is_first {
    swz.copy %a, %b : memref<64xf32> to memref<64xf32, 3>
  }
  return
}

// -----

func.func private @helper(%a: memref<64xf32>, %b: memref<64xf32, 3>) {
  // expected-error @+1 {{all threads of the block must reach this copy}}
  swz.copy %a, %b : memref<64xf32> to memref<64xf32, 3>
  return
}
func.func @called_in_a_loop(%a: memref<64xf32>, %b: memref<64xf32, 3>) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  %t = gpu.thread_id x
  affine.for %i = 0 to %t {
    func.call @helper(%a, %b) : (memref<64xf32>, memref<64xf32, 3>) -> ()
  }
  return
}

// -----

!row = memref<64xf32, strided<[1], offset: ?>>
func.func @own_row(%a: memref<64x64xf32>, %b: memref<64xf32, 3>) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  %t = gpu.thread_id x
  %row = memref.subview %a[%t, 0] [1, 64] [1, 1] : memref<64x64xf32> to !row
  // expected-error @+1 {{must give this copy the same operands}}
  swz.copy %row, %b : !row to memref<64xf32, 3>
  return
}

// -----

func.func @own_array(%b: memref<64xf32, 3>) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  %own = memref.alloca() : memref<64xf32>
  // expected-error @+1 {{one is private or depends on the thread's id}}
  swz.copy %b, %own : memref<64xf32, 3> to memref<64xf32>
  return
}

// -----

// The first copy follows a branch that all threads have left again.
func.func @early_return(%a: memref<64xf32>, %b: memref<64xf32, 3>, %wanted: i1) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  %t = gpu.thread_id x
  %c32 = arith.constant 32 : index
  %is_first = arith.cmpi ult, %t, %c32 : index
  cf.cond_br %is_first, ^first, ^all
^first:
  cf.br ^all
^all:
  cf.cond_br %wanted, ^copy, ^done
^copy:
  swz.copy %a, %b : memref<64xf32> to memref<64xf32, 3>
  cf.cond_br %is_first, ^done, ^some
^some:
  cf.cond_br %wanted, ^again, ^done
^again:
  // expected-error @+1 {{all threads of the block must reach this copy}}
  swz.copy %a, %b : memref<64xf32> to memref<64xf32, 3>
  return
^done:
  return
}

// -----

!one_row = memref<8x8xf32, strided<[0, 1]>>
func.func @repeated(%a: memref<8x8xf32, 3>, %b: !one_row) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  // expected-error @+1 {{the target has the stride 0 in dimension 0}}
  swz.copy %a, %b : memref<8x8xf32, 3> to !one_row
  return
}

// -----

func.func @unbounded(%a: memref<?xf32>, %b: memref<?xf32>) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  // expected-error @+1 {{found no static bound for dimension 0 of this copy}}
  swz.copy %a, %b : memref<?xf32> to memref<?xf32>
  return
}

// -----

func.func @host(%a: memref<8xf32>, %b: memref<8xf32>) {
  // expected-error @+1 {{this copy is in no kernel}}
  swz.copy %a, %b : memref<8xf32> to memref<8xf32>
  return
}
