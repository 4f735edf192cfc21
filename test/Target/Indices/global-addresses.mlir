// RUN: swz compile %s --emit=llvm | FileCheck %s

gpu.module @kernels {
  // The quotient and the remainder cancel, and the second access is a constant away from the first.
  // CHECK-LABEL: @delinearized
  // CHECK-NOT: {{mul|div|lshr}}
  // CHECK: %[[FIRST:.*]] = getelementptr [4 x i8], ptr %0
  // CHECK-NOT: {{mul|div|lshr}}
  // CHECK: getelementptr i8, ptr %[[FIRST]], i64 512
  gpu.func @delinearized(%out: memref<64x12xi32>, %x: i32) kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %t = gpu.thread_id x
    affine.for %step = 0 to 2 {
      %row = affine.apply affine_map<(t, s) -> ((t + s * 128) floordiv 12)>(%t, %step)
      %column = affine.apply affine_map<(t, s) -> ((t + s * 128) mod 12)>(%t, %step)
      memref.store %x, %out[%row, %column] : memref<64x12xi32>
    }
    gpu.return
  }

  // Nothing is known of the indices, but the array has 2^30 elements.
  // CHECK-LABEL: @bounded_by_shape
  // CHECK: %[[INDEX:.*]] = add i32
  // CHECK-NEXT: sext i32 %[[INDEX]] to i64
  gpu.func @bounded_by_shape(%out: memref<32768x32768xi32>, %row: index, %column: index, %x: i32) kernel {
    memref.store %x, %out[%row, %column] : memref<32768x32768xi32>
    gpu.return
  }

  // %half is never negative, but its product wraps: for %n = -2, the index is 0. So the low word acts as -1.
  // CHECK-LABEL: @wrapping_product
  // CHECK: %[[LOW:.*]] = trunc i64
  // CHECK-NEXT: sext i32 %[[LOW]] to i64
  gpu.func @wrapping_product(%out: memref<1024xindex>, %n: index) kernel {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %half = arith.shrui %n, %c1 : index
    %product = arith.muli %half, %c4 : index
    %index = arith.addi %product, %c4 : index
    memref.store %half, %out[%index] : memref<1024xindex>
    gpu.return
  }

  // CHECK-LABEL: @too_large
  // CHECK-NOT: trunc
  gpu.func @too_large(%out: memref<65536x32769xi8>, %row: index, %column: index, %x: i8) kernel {
    memref.store %x, %out[%row, %column] : memref<65536x32769xi8>
    gpu.return
  }

  // The argument's type says nothing about the size of the array.
  // CHECK-LABEL: @reinterpreted
  // CHECK-NOT: trunc
  // CHECK: ret void
  gpu.func @reinterpreted(%start: memref<1xi8>, %row: index, %column: index, %x: i8) kernel {
    %out = memref.reinterpret_cast %start to offset: [0], sizes: [65536, 65536], strides: [65536, 1]
        : memref<1xi8> to memref<65536x65536xi8>
    memref.store %x, %out[%row, %column] : memref<65536x65536xi8>
    gpu.return
  }
}
