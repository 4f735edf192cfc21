// RUN: swz-opt %s --transform-interpreter -split-input-file -verify-diagnostics | FileCheck %s

// The loop may have any number of iterations, so each early copy asks whether its iteration exists.
// CHECK-LABEL: gpu.func @sum
// CHECK: memref.alloc() : memref<3x64xf32, 3>
// CHECK: gpu.barrier
// CHECK: scf.if
// CHECK: swz.copy async
// CHECK-NEXT: }
// CHECK-NEXT: swz.commit_copies
// CHECK: scf.if
// CHECK: swz.copy async
// CHECK-NEXT: }
// CHECK-NEXT: swz.commit_copies
// CHECK-NEXT: scf.for %[[I:.*]] = %c0
// CHECK-NOT: gpu.barrier
// CHECK: swz.wait_copies pending 1
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.load
// CHECK-NEXT: arith.addf
// CHECK-NEXT: %[[AHEAD:.*]] = affine.apply #{{.*}}%[[I]]
// CHECK-NEXT: arith.cmpi slt, %[[AHEAD]], %arg1
// CHECK-NEXT: scf.if
// CHECK: memref.subview %arg0[%[[AHEAD]]]
// CHECK-NEXT: swz.copy async
// CHECK-NEXT: }
// CHECK-NEXT: swz.commit_copies
// CHECK-NEXT: scf.yield
!op = !transform.any_op
!tile = memref<64xf32, 3>
!part = memref<64xf32, strided<[1], offset: ?>>
gpu.module @m {
  gpu.func @sum(%in: memref<?xf32>, %n: index, %out: memref<64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %total = scf.for %i = %c0 to %n step %c64 iter_args(%sum = %zero) -> f32 {
      %tile = memref.alloc() : !tile
      %part = memref.subview %in[%i] [64] [1] : memref<?xf32> to !part
      gpu.barrier
      swz.copy %part, %tile : !part to !tile
      gpu.barrier
      %value = memref.load %tile[%t] : !tile
      %next = arith.addf %sum, %value : f32
      scf.yield %next : f32
    }
    memref.store %total, %out[%t] : memref<64xf32>
    gpu.return
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.swz.pipeline_copies %loop {stages = 3} : (!op) -> ()
    transform.yield
  }
}

// -----

!op = !transform.any_op
!tile = memref<64xf32, 3>
gpu.module @m {
  gpu.func @in_place(%array: memref<64xf32>, %n: index) kernel {
    scf.for %i = %n to %n step %n {
      %tile = memref.alloc() : !tile
      swz.copy %array, %tile : memref<64xf32> to !tile
      gpu.barrier
      // expected-note @+1 {{in the payload here}}
      swz.copy %tile, %array : !tile to memref<64xf32>
      gpu.barrier
    }
    gpu.return
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    // expected-error @+1 {{a copy cannot start early, because this 'swz.copy' may change its source}}
    transform.swz.pipeline_copies %loop {stages = 2} : (!op) -> ()
    transform.yield
  }
}
