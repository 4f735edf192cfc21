// RUN: swz compile %s --emit=llvm | FileCheck %s --implicit-check-not=phi

!tile = memref<32x32xi32, #swz.xor<Swizzle<5, 0, 5>>, 3>
gpu.module @kernels {
  // Every thread runs two iterations, and some a third.
  // CHECK-LABEL: @fill
  // CHECK-COUNT-2: store i32
  // CHECK: br i1
  // CHECK: store i32
  gpu.func @fill(%out: memref<600xi32>, %x: i32) kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %c256 = arith.constant 256 : index
    %c600 = arith.constant 600 : index
    %t = gpu.thread_id x
    scf.for %i = %t to %c600 step %c256 {
      memref.store %x, %out[%i] : memref<600xi32>
    }
    gpu.return
  }

  // LLVM unrolls this loop over a plain tile, and so it does over a swizzled one.
  // CHECK-LABEL: @transpose
  // CHECK-COUNT-32: store i32
  memref.global "private" @tile : !tile = uninitialized
  gpu.func @transpose() kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %tile = memref.get_global @tile : !tile
    %lane = gpu.thread_id x
    affine.for %k = 0 to 32 {
      %value = memref.load %tile[%k, %lane] : !tile
      memref.store %value, %tile[%lane, %k] : !tile
    }
    gpu.return
  }
}
