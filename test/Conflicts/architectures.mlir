// RUN: swz conflicts %s --grid=8 | FileCheck %s --check-prefixes=CHECK,HOPPER --implicit-check-not=Hopper
// RUN: swz conflicts %s --grid=8 --arch=sm_75 | FileCheck %s --check-prefixes=CHECK,TURING

!words = memref<1024xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  // Eight lanes add 1 to each word. From sm_80 on, the hardware adds their number once.
  // HOPPER: @increment, {{.*}}: 1 wavefronts, ideal 1 (exact)
  // TURING: @increment, {{.*}}: 8 wavefronts, ideal 1 (exact)
  // TURING-NEXT: This is the code for sm_75. Only Hopper's banks were measured
  gpu.func @increment() workgroup(%words: !words) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c3 = arith.constant 3 : index
    %one = arith.constant 1 : i32
    %thread = gpu.thread_id x
    %word = arith.andi %thread, %c3 : index
    %old = memref.atomic_rmw addi %one, %words[%word] : (i32, !words) -> i32
    gpu.return
  }

  // Eight blocks are four clusters, so the stride is 4.
  // CHECK: @clusters, {{.*}}: 4 wavefronts, ideal 1 (exact)
  gpu.func @clusters(%value: i32) workgroup(%words: !words) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, nvvm.cluster_dim = array<i32: 2, 1, 1>} {
    %thread = gpu.thread_id x
    %clusters = gpu.cluster_dim x
    %word = arith.muli %thread, %clusters : index
    %old = memref.atomic_rmw addi %value, %words[%word] : (i32, !words) -> i32
    gpu.return
  }

  // A product that reads shared memory through descriptors is never left out.
  // CHECK: @product, {{.*}}: wavefronts unknown
  // CHECK: swz has no model of 'llvm.inline_asm'
  gpu.func @product(%tile: i32, %descriptor: i64) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    llvm.inline_asm has_side_effects "tcgen05.cp.cta_group::1.128x256b [$0], $1;", "r,l" %tile, %descriptor : (i32, i64) -> ()
    gpu.return
  }
}
