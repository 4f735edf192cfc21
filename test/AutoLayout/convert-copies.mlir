// RUN: swz-opt %s --transform-interpreter -split-input-file -verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: swz-opt %s --swz-expand-copies='convert remarks=false' -split-input-file | FileCheck %s --check-prefix=PASS
// RUN: swz-opt %s --swz-auto-swizzle='convert remarks=false' -split-input-file | FileCheck %s --check-prefix=PASS

// PASS-LABEL: gpu.func @padded
// PASS-NOT: {{linalg.|memref.copy}}
// PASS: gpu.barrier
// PASS-NOT: {{linalg.|memref.copy}}
// PASS-LABEL: gpu.func @left_alone

!op = !transform.any_op
!tile = memref<8x32xf16, 3>
!source = memref<?x32xf16, strided<[100, 1]>>
!corner = memref<?x32xf16, strided<[32, 1]>, 3>
!cube = memref<2x3x4xf32, 3>
!row = memref<32xf16, strided<[1], offset: ?>, 3>
gpu.module @m {
  // Each fill becomes the fill value of its copy. The two copies share a barrier.
  // CHECK-LABEL: gpu.func @padded(%arg0: memref<?x100xf16> {llvm.align = 16 : i64}
  // CHECK-NOT: linalg
  // CHECK: swz.copy %[[SOURCE:.*]], %arg2 fill %cst :
  // CHECK-NEXT: swz.copy %[[SOURCE]], %arg3 fill %cst_0 :
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: memref.load %arg2
  // CHECK-NEXT: memref.store
  gpu.func @padded(%in: memref<?x100xf16>, %rows: index) workgroup(%a: !tile, %b: !tile) kernel {
    %zero = arith.constant 0.0 : f16
    %one = arith.constant 1.0 : f16
    %source = memref.subview %in[0, 0] [%rows, 32] [1, 1] : memref<?x100xf16> to !source
    %a_corner = memref.subview %a[0, 0] [%rows, 32] [1, 1] : !tile to !corner
    %b_corner = memref.subview %b[0, 0] [%rows, 32] [1, 1] : !tile to !corner
    %t = gpu.thread_id x
    linalg.fill ins(%zero : f16) outs(%a : !tile)
    linalg.fill ins(%one : f16) outs(%b : !tile)
    linalg.copy ins(%source : !source) outs(%a_corner : !corner)
    memref.copy %source, %b_corner : !source to !corner
    %value = memref.load %a[%t, %t] : !tile
    memref.store %value, %b[%t, %t] : !tile
    gpu.return
  }

  // The side in global memory gets the transposed view. A barrier that is there already is enough.
  // CHECK-LABEL: gpu.func @transposing
  // CHECK-NEXT: %[[FROM:.*]] = memref.transpose %arg0 (d0, d1, d2) -> (d1, d2, d0)
  // CHECK-NEXT: swz.copy %[[FROM]], %arg2
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: %[[TO:.*]] = memref.transpose %arg1 (d0, d1, d2) -> (d2, d0, d1)
  // CHECK-NEXT: swz.copy %arg2, %[[TO]]
  gpu.func @transposing(%in: memref<4x2x3xf32>, %out: memref<3x4x2xf32>) workgroup(%cube: !cube) kernel {
    linalg.transpose ins(%in : memref<4x2x3xf32>) outs(%cube : !cube) permutation = [1, 2, 0]
    gpu.barrier
    linalg.transpose ins(%cube : !cube) outs(%out : memref<3x4x2xf32>) permutation = [1, 2, 0]
    gpu.return
  }

  // A barrier stays outside a branch that only some threads take. The next iteration's copy waits for the readers.
  // CHECK-LABEL: gpu.func @in_a_loop
  // CHECK: scf.for
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: swz.copy
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: scf.if
  // CHECK-NOT: gpu.barrier
  gpu.func @in_a_loop(%in: memref<8x32xf16>, %n: index, %out: memref<f16>) workgroup(%tile: !tile) kernel {
    %t = gpu.thread_id x
    %is_reader = arith.cmpi eq, %t, %n : index
    scf.for %i = %n to %n step %n {
      memref.copy %in, %tile : memref<8x32xf16> to !tile
      scf.if %is_reader {
        %value = memref.load %tile[%i, %i] : !tile
        memref.store %value, %out[] : memref<f16>
      }
    }
    gpu.return
  }

  // These are not the block's: a thread's own row, a row that a thread's private memory selects, a thread's private
  // copy, a copy by one thread, and a conversion.
  // CHECK-LABEL: gpu.func @left_alone
  // CHECK-NOT: {{swz.copy|gpu.barrier}}
  // CHECK: gpu.return
  gpu.func @left_alone(%in: memref<32xf16>, %wide: memref<8x32xf32>, %n: index) workgroup(%tile: !tile) kernel {
    %t = gpu.thread_id x
    %own = memref.subview %tile[%t, 0] [1, 32] [1, 1] : !tile to !row
    memref.copy %in, %own : memref<32xf16> to !row
    %slot = memref.alloca() : memref<index>
    memref.store %t, %slot[] : memref<index>
    %index = memref.load %slot[] : memref<index>
    %selected = memref.subview %tile[%index, 0] [1, 32] [1, 1] : !tile to !row
    memref.copy %in, %selected : memref<32xf16> to !row
    %private = memref.alloca() : memref<8x32xf16>
    memref.copy %tile, %private : !tile to memref<8x32xf16>
    %common = memref.subview %tile[%n, 0] [1, 32] [1, 1] : !tile to !row
    %is_chosen = arith.cmpi eq, %t, %n : index
    scf.if %is_chosen {
      memref.copy %in, %common : memref<32xf16> to !row
    }
    linalg.copy ins(%wide : memref<8x32xf32>) outs(%tile : !tile)
    gpu.return
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %copies = transform.swz.convert_copies %root {alignment = 16} : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @host(%from: memref<8xf32>, %to: memref<8xf32>) {
  // expected-note @+1 {{in the payload here}}
  memref.copy %from, %to : memref<8xf32> to memref<8xf32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %copy = transform.structured.match ops{["memref.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{this copy is not directly in a kernel}}
    %copies = transform.swz.convert_copies %copy : (!op) -> !op
    transform.yield
  }
}
