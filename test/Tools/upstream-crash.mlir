// MLIR 22.1's verifier crashes on this op. Whether it still does or not, swz gives an error.
// RUN: not swz compile %s 2>&1 | FileCheck %s --implicit-check-not="Stack dump"
// CHECK: error:
!global = memref<8xvector<3xf32>>
!shared = memref<8xvector<3xf32>, 3>
func.func @copy(%from: !global, %to: !shared, %i: index) {
  %token = nvgpu.device_async_copy %from[%i], %to[%i], 4 : !global to !shared
  return
}
