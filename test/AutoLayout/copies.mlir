// RUN: swz-opt %s --transform-interpreter -split-input-file -verify-diagnostics --mlir-print-local-scope | FileCheck %s

// The tensor map has the tile's mode, and a box of one panel.
// CHECK-LABEL: func.func @tma
// CHECK: %[[MAP:.*]] = nvgpu.tma.create.descriptor {{.*}} -> <tensor = memref<32x64xf16, 3>, swizzle = swizzle_128b
// CHECK: gpu.launch
// CHECK: nvgpu.mbarrier.init
// CHECK: nvvm.fence.proxy
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: scf.if
// CHECK-NEXT: nvgpu.mbarrier.arrive.expect_tx %{{.*}}, %c8192
// CHECK: swz.tma_load %[[MAP]][%c128{{.*}}, %arg1]
// CHECK: nvgpu.mbarrier.try_wait.parity
!op = !transform.any_op
!tile = memref<32x128xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0], hasLeadingOffset = true}>, 3>
!slice = memref<32x128xf16, strided<[256, 1], offset: ?>>
func.func @tma(%in: memref<256x256xf16>, %row: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %tile = memref.alloc() : !tile
    %slice = memref.subview %in[%row, 128] [32, 128] [1, 1] : memref<256x256xf16> to !slice
    linalg.copy ins(%slice : !slice) outs(%tile : !tile)
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %copy = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    transform.swz.rewrite_copy_as_tma %copy : (!op) -> ()
    transform.yield
  }
}

// -----

!op = !transform.any_op
!tile = memref<32x64xf16, #swz.padded<[64:+8]>, 3>
func.func @no_mode(%in: memref<32x64xf16>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %tile = memref.alloc() : !tile
    // expected-note @+1 {{in the payload here}}
    linalg.copy ins(%in : memref<32x64xf16>) outs(%tile : !tile)
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %copy = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{TMA needs a tile in the hardware's none, 32B, 64B or 128B mode}}
    transform.swz.rewrite_copy_as_tma %copy : (!op) -> ()
    transform.yield
  }
}

// -----

// The rewritten copy has a barrier, which a single thread must not wait at.
!op = !transform.any_op
func.func @first_thread(%array: memref<64x64xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %tile = memref.alloc() : memref<64x64xf16, 3>
    %is_first = arith.cmpi eq, %x, %c0 : index
    scf.if %is_first {
      // expected-note @+1 {{in the payload here}}
      memref.copy %array, %tile : memref<64x64xf16> to memref<64x64xf16, 3>
    }
    gpu.terminator
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %copy = transform.structured.match ops{["memref.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{all threads of the block must reach this copy}}
    transform.swz.rewrite_copy_as_tma %copy : (!op) -> ()
    transform.yield
  }
}
