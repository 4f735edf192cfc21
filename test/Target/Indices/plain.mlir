// The reference of `swz verify` shares no rewrite of indices with the code that it checks.
// RUN: swz-opt %s --swz-to-nvvm --swz-serialize=format=llvm | FileCheck %s --check-prefix=REWRITTEN
// RUN: swz-opt %s --swz-to-nvvm --swz-serialize='format=llvm plain' \
// RUN:   | FileCheck %s --check-prefix=PLAIN --implicit-check-not='sext i32'

// REWRITTEN: mul {{[a-z ]*}}i32 {{.*}} sext i32
// PLAIN: urem
gpu.module @kernels {
  gpu.func @store(%out: memref<64x12xi32>, %row: index, %x: i32) kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %t = gpu.thread_id x
    %c12 = arith.constant 12 : index
    %column = arith.remui %t, %c12 : index
    memref.store %x, %out[%row, %column] : memref<64x12xi32>
    gpu.return
  }
}
