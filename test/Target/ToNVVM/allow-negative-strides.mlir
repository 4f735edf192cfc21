// RUN: swz-opt %s --finalize-memref-to-llvm --swz-allow-negative-strides | FileCheck %s

// CHECK-LABEL: func @mirrored
// CHECK: llvm.mul {{.*}} overflow<nsw, nuw>
// CHECK: llvm.mul {{.*}} overflow<nsw> :
// CHECK: llvm.add {{.*}} overflow<nsw> :
// CHECK: llvm.getelementptr inbounds %
func.func @mirrored(%a: memref<8x8xf32, strided<[8, -1], offset: 7>>, %i: index) -> f32 {
  %value = memref.load %a[%i, %i] : memref<8x8xf32, strided<[8, -1], offset: 7>>
  return %value : f32
}

// CHECK-LABEL: func @dynamic
// CHECK-NOT: nuw
func.func @dynamic(%a: memref<8x8xf32, strided<[?, 1]>>, %i: index, %value: f32) {
  memref.store %value, %a[%i, %i] : memref<8x8xf32, strided<[?, 1]>>
  return
}

// CHECK-LABEL: func @row_major
// CHECK: llvm.add {{.*}} overflow<nsw, nuw>
// CHECK: llvm.getelementptr inbounds|nuw
func.func @row_major(%a: memref<8x8xf32>, %i: index) -> f32 {
  %value = memref.load %a[%i, %i] : memref<8x8xf32>
  return %value : f32
}
