// The report names the layout that the pass takes, and what it gives each kernel.

// RUN: swz-opt %s --swz-auto-swizzle=max-padding-bytes=4096 -o %t.mlir 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: %if back-end %{ swz conflicts %s | FileCheck %s %}
// RUN: %if back-end %{ swz conflicts %s --kernel=wider | FileCheck %s --check-prefix=ALONE %}

!square = memref<32x32xf32, 3>
!rows = memref<16x32xf64, 3>
!cube = memref<8x6x16xf16, 3>
!blocks = memref<4x8x8x4xf32, 3>
gpu.module @kernels {
  // Two kernels share a global, and only one of them gains from its layout.
  // PASS: remark: chose {{.*}}: 33 wavefronts before, 2 after
  memref.global "private" @tile : !square

  // CHECK-LABEL: @column,
  // CHECK: tile: 32 wavefronts, ideal 1; 1 with #swz
  gpu.func @column(%out: memref<32xf32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %tile = memref.get_global @tile : !square
    %v = memref.load %tile[%t, %c0] : !square
    memref.store %v, %out[%t] : memref<32xf32>
    gpu.return
  }

  // CHECK-LABEL: @row,
  // CHECK: tile: 1 wavefronts, ideal 1; 1 with #swz
  gpu.func @row(%out: memref<32xf32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %tile = memref.get_global @tile : !square
    %v = memref.load %tile[%c0, %t] : !square
    memref.store %v, %out[%t] : memref<32xf32>
    gpu.return
  }

  // Under order [0, 2, 1], merging unrolls the fill and its divisions fold. They
  // fold under any layout in the end, so that does not pay for new conflicts.
  // PASS: remark: chose {{.*}}: 36 wavefronts before, {{3[0-6]}} after
  gpu.func @unrolled(%in: memref<768xf16> {llvm.noalias}, %out: memref<64xf16> {llvm.noalias}) workgroup(%cube: !cube)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %zero = arith.constant 0.0 : f16
    %t = gpu.thread_id x
    affine.for %step = 0 to 12 {
      %i = affine.apply affine_map<(t, s) -> (s * 64 + t)>(%t, %step)
      %z = affine.apply affine_map<(t, s) -> ((s * 64 + t) floordiv 96)>(%t, %step)
      %y = affine.apply affine_map<(t, s) -> ((s * 64 + t) floordiv 16 mod 6)>(%t, %step)
      %x = affine.apply affine_map<(t) -> (t mod 16)>(%t)
      %v = memref.load %in[%i] : memref<768xf16>
      memref.store %v, %cube[%z, %y, %x] : !cube
    }
    gpu.barrier
    %z = affine.apply affine_map<(t) -> (t floordiv 16)>(%t)
    %x = affine.apply affine_map<(t) -> (t mod 16)>(%t)
    %sum = affine.for %y = 0 to 6 iter_args(%a = %zero) -> f16 {
      %v = memref.load %cube[%z, %y, %x] : !cube
      %b = arith.addf %a, %v : f16
      affine.yield %b : f16
    }
    memref.store %sum, %out[%t] : memref<64xf16>
    gpu.return
  }

  // There is no conflict, but another order halves the accesses.
  // PASS: remark: chose {{.*}}order = [0, 1]{{.*}}: 32 wavefronts before, 32 after (ideal 32), in {{[0-9]+}} instructions instead of
  // CHECK-LABEL: @wider,
  // CHECK: rows: 32 wavefronts, ideal 32; 32 with #swz.shared<{{.*}}order = [0, 1]
  // ALONE: rows: 32 wavefronts, ideal 32; 32 with #swz.shared
  gpu.func @wider(%out: memref<32xf64>) workgroup(%rows: !rows) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %zero = arith.constant 0.0 : f64
    %t = gpu.thread_id x
    %sum = affine.for %y = 0 to 16 iter_args(%a = %zero) -> f64 {
      %v = memref.load %rows[%y, %t] : !rows
      %b = arith.addf %a, %v : f64
      affine.yield %b : f64
    }
    memref.store %sum, %out[%t] : memref<32xf64>
    gpu.return
  }

  // Two paddings are equally fast. The shorter wins, with or without a limit.
  // PASS: remark: chose #swz.padded<[32:+4], {{.*}}, for 496 more bytes
  // CHECK-LABEL: @tie,
  // CHECK: blocks: {{.*}} with #swz.padded<[32:+4], {{.*}}, for 496 more bytes
  gpu.func @tie(%in: memref<1024xf32> {llvm.noalias}, %out: memref<32xf32> {llvm.noalias}) workgroup(%blocks: !blocks)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %low = affine.apply affine_map<(t) -> (t mod 4)>(%t)
    %high = affine.apply affine_map<(t) -> (t floordiv 4)>(%t)
    affine.for %s = 0 to 32 {
      %i = affine.apply affine_map<(t, s) -> (s * 32 + t)>(%t, %s)
      %w = affine.apply affine_map<(s) -> (s floordiv 8)>(%s)
      %z = affine.apply affine_map<(s) -> (s mod 8)>(%s)
      %v = memref.load %in[%i] : memref<1024xf32>
      memref.store %v, %blocks[%w, %z, %high, %low] : !blocks
    }
    gpu.barrier
    %sum = affine.for %s = 0 to 32 iter_args(%a = %zero) -> f32 {
      %y = affine.apply affine_map<(s) -> (s mod 8)>(%s)
      %x = affine.apply affine_map<(s) -> (s floordiv 8)>(%s)
      %v = memref.load %blocks[%low, %high, %y, %x] : !blocks
      %b = arith.addf %a, %v : f32
      affine.yield %b : f32
    }
    memref.store %sum, %out[%t] : memref<32xf32>
    gpu.return
  }
}
