// RUN: swz-opt %s --swz-merge-accesses | FileCheck %s

// Two neighbouring loads stay apart if what lies between them may write their bytes, or order them.
!row = memref<4xf32, 3>
!pool = memref<?xi8, #gpu.address_space<workgroup>>
!part = memref<4xf32, #gpu.address_space<workgroup>>

// CHECK-LABEL: @inline_assembly
// CHECK-NOT: vector.load
func.func @inline_assembly(%address: i32) -> (f32, f32) {
  %row = memref.alloca() : !row
  %a = affine.load %row[0] : !row
  llvm.inline_asm "st.shared.b32 [$0], 0;", "r,~{memory}" %address : (i32) -> ()
  %b = affine.load %row[1] : !row
  return %a, %b : f32, f32
}

// CHECK-LABEL: @lock
// CHECK-NOT: vector.load
func.func @lock(%lock: memref<i32, 1>) -> (f32, f32) {
  %row = memref.alloca() : !row
  %other = memref.alloca() : memref<i32, 3>
  %a = affine.load %row[0] : !row
  %old = memref.generic_atomic_rmw %other[] : memref<i32, 3> {
  ^bb0(%value: i32):
    memref.atomic_yield %value : i32
  }
  %b = affine.load %row[1] : !row
  return %a, %b : f32, f32
}

// CHECK-LABEL: @argument
// CHECK-NOT: vector.load
func.func @argument(%other: !row, %x: f32) -> (f32, f32) {
  %row = memref.alloca() : !row
  %a = affine.load %row[0] : !row
  affine.store %x, %other[1] : !row
  %b = affine.load %row[1] : !row
  return %a, %b : f32, f32
}

// The inner view is bytes 16 to 31 of the pool, as is the one that is read.
// CHECK-LABEL: @view_of_a_view
// CHECK-NOT: vector.load
gpu.module @kernels {
  gpu.func @view_of_a_view(%x: f32) -> (f32, f32) {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %pool = gpu.dynamic_shared_memory : !pool
    %read = memref.view %pool[%c16][] : !pool to !part
    %outer = memref.view %pool[%c16][] : !pool to memref<32xi8, #gpu.address_space<workgroup>>
    %inner = memref.view %outer[%c0][] : memref<32xi8, #gpu.address_space<workgroup>> to !part
    %a = affine.load %read[0] : !part
    affine.store %x, %inner[1] : !part
    %b = affine.load %read[1] : !part
    gpu.return %a, %b : f32, f32
  }

  // Here it is bytes 32 to 47.
  // CHECK-LABEL: @views_apart
  // CHECK: vector.load
  gpu.func @views_apart(%x: f32) -> (f32, f32) {
    %c16 = arith.constant 16 : index
    %pool = gpu.dynamic_shared_memory : !pool
    %read = memref.view %pool[%c16][] : !pool to !part
    %outer = memref.view %pool[%c16][] : !pool to memref<32xi8, #gpu.address_space<workgroup>>
    %inner = memref.view %outer[%c16][] : memref<32xi8, #gpu.address_space<workgroup>> to !part
    %a = affine.load %read[0] : !part
    affine.store %x, %inner[1] : !part
    %b = affine.load %read[1] : !part
    gpu.return %a, %b : f32, f32
  }
}

// Sixteen steps of 9 do not fit an i8, so this loop cannot be unrolled by them.
// CHECK-LABEL: @narrow_step
// CHECK: scf.for {{.*}} step %c9_i8
func.func @narrow_step(%x: i8) {
  %bytes = memref.alloca() : memref<32xi8, 3>
  %first = arith.constant -128 : i8
  %end = arith.constant 115 : i8
  %step = arith.constant 9 : i8
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %first to %end step %step iter_args(%at = %c0) -> index : i8 {
    memref.store %i, %bytes[%at] : memref<32xi8, 3>
    %next = arith.addi %at, %c1 : index
    scf.yield %next : index
  }
  return
}
