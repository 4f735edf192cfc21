// RUN: swz compile %s | FileCheck %s
// RUN: swz-opt %s --swz-to-ptx | FileCheck %s

// LLVM may read all 16 aligned bytes at once, so they must belong to the array.
// CHECK: .shared .align 16 .b8 {{.*}}[16];
gpu.module @m { gpu.func @k(%i: index, %x: i8, %out: memref<9xi8>) workgroup(%nine: memref<9xi8, 3>) kernel {
  %c0 = arith.constant 0 : index
  memref.store %x, %nine[%i] : memref<9xi8, 3>
  gpu.barrier
  %all = vector.load %nine[%c0] : memref<9xi8, 3>, vector<9xi8>
  vector.store %all, %out[%c0] : memref<9xi8>, vector<9xi8>
  gpu.return
} }
