// RUN: swz-opt %s -split-input-file -verify-diagnostics --swz-expand-copies | FileCheck %s
// RUN: swz-opt %s -split-input-file --swz-expand-copies=plain | FileCheck %s --check-prefix=PLAIN

// Nothing is known of the address or the row stride, so they are tested.
// CHECK-LABEL: @unknown_alignment
// CHECK: memref.extract_aligned_pointer_as_index %arg0
// CHECK: scf.if
// CHECK:   vector.store {{.*}} {alignment = 16 : i64}
// CHECK: else
// CHECK:   memref.store
// PLAIN-LABEL: @unknown_alignment
// PLAIN:     scf.for
// PLAIN:       memref.load
// PLAIN:       memref.store
// PLAIN-NOT: vector.
!to = memref<4x32xf32, strided<[?, 1], offset: ?>>
func.func @unknown_alignment(%to: !to) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : memref<4x32xf32, 3>
  // expected-remark @+2 {{if the addresses are aligned, 32 threads each move 1 x [1, 4] with 16-byte loads and 16-byte stores}}
  // expected-remark @+1 {{otherwise, 32 threads each move 4 x [1, 1] with 4-byte loads and 4-byte stores}}
  swz.copy %tile, %to : memref<4x32xf32, 3> to !to
  return
}

// -----

// CHECK-LABEL: @stated_alignment
// CHECK-NOT: scf.if
// CHECK:     vector.store {{.*}} {alignment = 16 : i64}
!to = memref<4x32xf32, strided<[?, 1], offset: ?>>
func.func @stated_alignment(%to: !to) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : memref<4x32xf32, 3>
  // expected-remark @+1 {{16-byte stores; 4 wavefronts, ideal 4; 16 sectors}}
  swz.copy %tile, %to {alignment = 16} : memref<4x32xf32, 3> to !to
  return
}

// -----

// A whole tile does not pay for the edge.
// CHECK-LABEL: @ragged_rows
// CHECK:         scf.if
// CHECK-NOT:       scf.if
// CHECK-COUNT-4:   vector.store
// CHECK:         else
// CHECK-COUNT-8:   scf.if
!to = memref<?x32xf32, strided<[1024, 1]>>
func.func @ragged_rows(%to: !to {llvm.align = 16}, %rows: index) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : memref<16x32xf32, 3>
  %part = memref.subview %tile[0, 0] [%rows, 32] [1, 1] : memref<16x32xf32, 3> to memref<?x32xf32, strided<[32, 1]>, 3>
  // expected-remark @+2 {{if the tile is whole, 32 threads each move 4 x [1, 4]}}
  // expected-remark @+1 {{otherwise, 32 threads each move 4 x [1, 4]}}
  swz.copy %part, %to : memref<?x32xf32, strided<[32, 1]>, 3> to !to
  return
}

// -----

// cp.async writes the zeros, even inside a vector. No branch keeps upstream from pipelining a loop around this.
// CHECK-LABEL: @zero_fill
// CHECK-NOT: scf.
// CHECK:     %[[READ:.*]] = arith.select
// CHECK:     %[[COUNT:.*]] = arith.index_castui %[[READ]]
// CHECK:     nvgpu.device_async_copy {{.*}}, 4, %[[COUNT]] {bypassL1}
// CHECK:     %[[GROUP:.*]] = nvgpu.device_async_create_group
// CHECK:     nvgpu.device_async_wait %{{.*}} {numGroups = 1 : i32}
!from = memref<?x?xf32, strided<[1024, 1]>>
func.func @zero_fill(%from: !from {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : memref<4x32xf32, 3>
  %zero = arith.constant 0.0 : f32
  // expected-remark @+1 {{32 threads each move 1 x [1, 4] with 16-byte cp.async}}
  swz.copy async %from, %tile fill %zero : !from to memref<4x32xf32, 3>
  swz.commit_copies
  swz.wait_copies pending 1
  return
}

// -----

// The wait of a synchronous cp.async would drain the kernel's own groups.
// CHECK-LABEL: @beside_a_pipeline
// CHECK-NOT: nvgpu.device_async_copy
// CHECK:     vector.load
func.func @beside_a_pipeline(%from: memref<128xf32> {llvm.align = 16}) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %tile = memref.alloc() : memref<128xf32, 3>
  // expected-remark @+1 {{16-byte loads and 16-byte stores}}
  swz.copy %from, %tile : memref<128xf32> to memref<128xf32, 3>
  swz.wait_copies pending 1
  return
}

// -----

// CHECK-LABEL: @any_block
// CHECK: gpu.block_dim x
// CHECK: scf.for
gpu.module @kernels {
  gpu.func @any_block(%from: memref<4096xf32> {llvm.align = 16}, %to: memref<4096xf32> {llvm.align = 16}) kernel {
    // expected-remark @+1 {{the threads loop over patches of [4]}}
    swz.copy %from, %to : memref<4096xf32> to memref<4096xf32>
    gpu.return
  }
}
