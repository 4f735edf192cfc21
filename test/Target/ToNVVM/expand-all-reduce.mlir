// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-expand-all-reduce))' | FileCheck %s

gpu.module @m {
  // Five shuffles sum a warp. After a barrier one more sums the two warps, and after another all threads load the total.
  // CHECK-LABEL: @two_warps(
  // CHECK: %[[SUMS:.*]] = memref.get_global {{.*}} : memref<32xf32, 3>
  // CHECK: gpu.shuffle xor %arg0, %c1_i32, %c32_i32
  // CHECK: gpu.shuffle xor %{{.*}}, %c2_i32, %c32_i32
  // CHECK: gpu.shuffle xor %{{.*}}, %c4_i32, %c32_i32
  // CHECK: gpu.shuffle xor %{{.*}}, %c8_i32, %c32_i32
  // CHECK: gpu.shuffle xor %{{.*}}, %c16_i32, %c32_i32
  // CHECK-NEXT: %[[OF_WARP:.*]] = arith.addf
  // CHECK: memref.store %[[OF_WARP]], %[[SUMS]]
  // CHECK: gpu.barrier
  // CHECK: memref.load %[[SUMS]]
  // CHECK: gpu.shuffle xor %{{.*}}, %c1_i32, %c2_i32
  // CHECK-NEXT: %[[TOTAL:.*]] = arith.addf
  // CHECK: memref.store %[[TOTAL]], %[[SUMS]][%c0]
  // CHECK: gpu.barrier
  // CHECK-NEXT: %[[RESULT:.*]] = memref.load %[[SUMS]][%c0]
  // CHECK-NEXT: memref.store %[[RESULT]], %arg1[]
  gpu.func @two_warps(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %sum = gpu.all_reduce add %x uniform {} : (f32) -> f32
    memref.store %sum, %out[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m {
  func.func @not_uniform(%x: f32) -> f32 {
    // expected-error @+1 {{if they do, mark it 'uniform'}}
    %sum = gpu.all_reduce add %x {} : (f32) -> f32
    return %sum : f32
  }
}
