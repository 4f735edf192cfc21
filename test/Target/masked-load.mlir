// RUN: swz compile %s | FileCheck %s

// The element that is masked off comes from the argument, and not from memory.
// CHECK: ld.param.b32 [[PASSED:%r[0-9]+]], [k_param_2]
// CHECK: st.global.v4.b32 [{{.*}}], {[[PASSED]],
gpu.module @m { gpu.func @k(%in: memref<4xi32>, %out: memref<4xi32>, %passed: i32) kernel {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<[false, true, true, true]> : vector<4xi1>
  %others = vector.broadcast %passed : i32 to vector<4xi32>
  %v = vector.maskedload %in[%c0], %mask, %others {alignment = 16}
      : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.store %v, %out[%c0] {alignment = 16} : memref<4xi32>, vector<4xi32>
  gpu.return
} }

// CHECK: .entry odd(
gpu.module @odd { gpu.func @odd(%i: index, %out: memref<3xi32>) workgroup(%tile: memref<8x4xi32, 3>) kernel {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<[true, true, false]> : vector<3xi1>
  %others = arith.constant dense<7> : vector<3xi32>
  vector.store %others, %tile[%c0, %c0] : memref<8x4xi32, 3>, vector<3xi32>
  gpu.barrier
  %v = vector.maskedload %tile[%i, %c0], %mask, %others : memref<8x4xi32, 3>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.store %v, %out[%c0] : memref<3xi32>, vector<3xi32>
  gpu.return
} }
