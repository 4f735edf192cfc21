// RUN: not swz compile %s 2>&1 | FileCheck %s
// RUN: not swz compile %s --auto-swizzle 2>&1 | FileCheck %s
// RUN: swz conflicts %s | FileCheck %s --check-prefix=REPORT

// CHECK: map-layout.mlir:{{[0-9]+:[0-9]+}}: error: the layout affine_map<(d0, d1) -> (d0, (d0 + d1) mod 32)> has no strides
// REPORT-COUNT-2: wavefronts unknown: the layout is an affine map that has no strides
!tile = memref<32x32xf32, affine_map<(i, j) -> (i, (i + j) mod 32)>, 3>
gpu.module @m {
  gpu.func @k(%x: f32, %out: memref<32xf32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %tile = memref.alloc() : !tile
    %t = gpu.thread_id x
    memref.store %x, %tile[%t, %t] : !tile
    gpu.barrier
    %y = memref.load %tile[%t, %t] : !tile
    memref.store %y, %out[%t] : memref<32xf32>
    gpu.return
  }
}
