// A 1024x2048 i32 transpose with 32x32 blocks that stores down columns is known to
// take 2,097,152 store wavefronts, 2,031,616 of them excess.
// RUN: swz conflicts %s --json | %python -c "import json, sys; \
// RUN:   store = json.load(sys.stdin)['kernels'][0]['accesses'][0]; blocks = 1024 * 2048 // 32**2; \
// RUN:   print(store['wavefronts'] * blocks, (store['wavefronts'] - store['ideal']) * blocks)" | FileCheck %s
// CHECK: {{^}}2097152 2031616{{$}}

// RUN: not swz conflicts %s --fail-on-conflict 2>/dev/null | FileCheck %s --check-prefix=TEXT
// TEXT: @transpose, for each block of 32x32x1 threads: 1056 wavefronts, ideal 64 (exact)
// TEXT: published.mlir:{{[0-9]+}}:5: memref.store %v, %tile[%x, %y] : !tile
// TEXT-NEXT: 1024 wavefronts, ideal 32 (exact)
// TEXT-NEXT: 32-way conflict: lanes 0-31 in bank 0
// TEXT-NEXT: 32 wavefronts with #swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>

// The cure holds encoded and lowered.
// RUN: swz-opt %s --swz-auto-swizzle | swz conflicts - --fail-on-conflict
// RUN: swz-opt %s --swz-auto-swizzle --swz-lower | swz conflicts - --fail-on-conflict
// RUN: not swz-opt %s --swz-report-conflicts=fail-on-conflict

// RUN: swz conflicts %s --model=half-warp | FileCheck %s --check-prefix=OLD
// OLD: 16-way conflict: lanes 0-15 in bank 0

!tile = memref<32x32xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @transpose(%in: memref<1024x2048xi32>, %out: memref<2048x1024xi32>) workgroup(%tile: !tile)
      kernel attributes {known_block_size = array<i32: 32, 32, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %v = affine.load %in[%by * 32 + %y, %bx * 32 + %x] : memref<1024x2048xi32>
    memref.store %v, %tile[%x, %y] : !tile
    gpu.barrier
    %w = memref.load %tile[%y, %x] : !tile
    affine.store %w, %out[%bx * 32 + %y, %by * 32 + %x] : memref<2048x1024xi32>
    gpu.return
  }
}
