// RUN: swz conflicts %s --all | FileCheck %s

// Each row starts at a multiple of 16 bytes in memory, though not in its logical
// offset. Whichever rows the data picks, they all start in bank 0.
// CHECK: vector.load %tile
// CHECK-NEXT: wavefronts, ideal 4
// CHECK-NEXT: 8-way conflict: lanes 0-7 in bank 0
!tile = memref<32x30xf32, #swz.padded<[30:+2]>, 3>
gpu.module @kernels {
  gpu.func @k(%rows: memref<32xindex>, %out: memref<32x4xf32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c31 = arith.constant 31 : index
    %t = gpu.thread_id x
    %any = memref.load %rows[%t] : memref<32xindex>
    %row = arith.andi %any, %c31 : index
    %v = vector.load %tile[%row, %c0] : !tile, vector<4xf32>
    vector.store %v, %out[%t, %c0] : memref<32x4xf32>, vector<4xf32>
    gpu.return
  }
}
