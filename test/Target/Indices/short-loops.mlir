// RUN: swz compile %s --emit=llvm | FileCheck %s --implicit-check-not=phi

// Every thread runs two iterations, and some a third.
// CHECK-COUNT-2: store i32
// CHECK: br i1
// CHECK: store i32
gpu.module @kernels {
  gpu.func @fill(%out: memref<600xi32>, %x: i32) kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %c256 = arith.constant 256 : index
    %c600 = arith.constant 600 : index
    %t = gpu.thread_id x
    scf.for %i = %t to %c600 step %c256 {
      memref.store %x, %out[%i] : memref<600xi32>
    }
    gpu.return
  }
}
