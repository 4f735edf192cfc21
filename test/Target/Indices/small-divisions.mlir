// RUN: swz compile %s | FileCheck %s --implicit-check-not=.b16 --implicit-check-not=.u16

// A thread's number is under 1000, and for those, n / 40 is n * 205 >> 13.
// CHECK: mul.lo.s32 [[PRODUCT:%r[0-9]+]], %r{{[0-9]+}}, 205;
// CHECK: shr.u32 %r{{[0-9]+}}, [[PRODUCT]], 13;
gpu.module @m { gpu.func @k(%out: memref<25x41xi32>) kernel attributes {known_block_size = array<i32: 1000, 1, 1>} {
  %c40 = arith.constant 40 : index
  %one = arith.constant 1 : i32
  %thread = gpu.thread_id x
  %row = arith.divui %thread, %c40 : index
  %col = arith.remui %thread, %c40 : index
  memref.store %one, %out[%row, %col] : memref<25x41xi32>
  gpu.return
} }
