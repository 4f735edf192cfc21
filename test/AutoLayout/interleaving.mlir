// RUN: swz-opt %s --swz-auto-swizzle -split-input-file -verify-diagnostics | FileCheck %s
// RUN: %if back-end %{ sed '/^\/\/ -----/,$d' %s | swz conflicts - | FileCheck %s --check-prefix=REPORT %}

// REPORT: codes: {{.*}}; interleave 'codes' and 'scales' as the fields of one array, and they take

// Two tables are read at one random index. As the fields of one array, they take one load.
// CHECK-LABEL: gpu.func @lookup
// CHECK-SAME: workgroup(%[[BOTH:[a-z0-9_]+]] : memref<256x2xi16, 3>) kernel
// CHECK: %[[BITS:.*]] = arith.bitcast %{{.*}} : f16 to i16
// CHECK: memref.store %[[BITS]], %[[BOTH]][%{{.*}}, %c1
// CHECK: memref.load %[[BOTH]][%[[KEY:.*]], %c0
// CHECK: memref.load %[[BOTH]][%[[KEY]], %c1
gpu.module @kernels {
  gpu.func @lookup(%code: i16, %scale: f16, %keys: memref<64x256xi8>, %out: memref<64x256xf16>)
      // expected-remark @+2 {{interleaved 2 buffers as 'memref<256x2xi16, 3>'}}
      // expected-remark @+1 {{left alone}}
      workgroup(%codes: memref<256xi16, 3>, %scales: memref<256xf16, 3>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %x = gpu.thread_id x
    memref.store %code, %codes[%x] : memref<256xi16, 3>
    memref.store %scale, %scales[%x] : memref<256xf16, 3>
    gpu.barrier
    affine.for %n = 0 to 64 {
      %byte = memref.load %keys[%n, %x] : memref<64x256xi8>
      %key = arith.index_castui %byte : i8 to index
      %a = memref.load %codes[%key] : memref<256xi16, 3>
      %b = memref.load %scales[%key] : memref<256xf16, 3>
      %number = arith.sitofp %a : i16 to f16
      %product = arith.mulf %number, %b : f16
      memref.store %product, %out[%n, %x] : memref<64x256xf16>
    }
    gpu.return
  }
}

// -----

// Neighbouring lanes read neighbouring words, so one wide load would take as many wavefronts as the two narrow ones.
// CHECK-LABEL: func.func @apart
// CHECK-COUNT-2: memref.alloc() : memref<32xf32, 3>
func.func @apart(%v: f32, %out: memref<32xf32>) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %x = gpu.thread_id x
  // expected-remark @+1 {{left alone: it has no conflicts}}
  %real = memref.alloc() : memref<32xf32, 3>
  // expected-remark @+1 {{left alone: it has no conflicts}}
  %imaginary = memref.alloc() : memref<32xf32, 3>
  memref.store %v, %real[%x] : memref<32xf32, 3>
  memref.store %v, %imaginary[%x] : memref<32xf32, 3>
  gpu.barrier
  %a = affine.load %real[31 - symbol(%x)] : memref<32xf32, 3>
  %b = affine.load %imaginary[31 - symbol(%x)] : memref<32xf32, 3>
  %sum = arith.addf %a, %b : f32
  memref.store %sum, %out[%x] : memref<32xf32>
  return
}
