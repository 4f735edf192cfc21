// RUN: swz compile %s | FileCheck %s

// Upstream fails to expand these views while their loop is affine and has one iteration.
// CHECK: .entry k
module {
  gpu.module @m {
    gpu.func @k(%arg0: memref<8xi64>, %arg1: index) workgroup(%arg2 : memref<273xi64, 3>) kernel {
      %c60 = arith.constant 60 : index
      %c0 = arith.constant 0 : index
      affine.for %arg3 = 0 to 1 {
        %subview = memref.subview %arg2[%arg3] [215] [1] : memref<273xi64, 3> to memref<215xi64, strided<[1], offset: ?>, 3>
        %subview_0 = memref.subview %subview[%c60] [107] [1] : memref<215xi64, strided<[1], offset: ?>, 3> to memref<107xi64, strided<[1], offset: ?>, 3>
        %subview_1 = memref.subview %subview_0[%c0] [54] [2] : memref<107xi64, strided<[1], offset: ?>, 3> to memref<54xi64, strided<[2], offset: ?>, 3>
        %0 = memref.load %subview_1[%arg1] : memref<54xi64, strided<[2], offset: ?>, 3>
        memref.store %0, %arg0[%arg3] : memref<8xi64>
      }
      gpu.return
    }
  }
}

