// RUN: swz-opt %s --swz-prepare-host -split-input-file -verify-diagnostics | FileCheck %s

// A copy becomes a call on the null stream, here of 4 * 8 * 4 bytes. Address spaces are dropped.
// CHECK-LABEL: @copy(
// CHECK-SAME: %arg0: memref<4x8xf32>,
// CHECK: %[[STREAM:.*]] = llvm.mlir.zero
// CHECK: memref.extract_aligned_pointer_as_index %arg1
// CHECK: %[[FROM:.*]] = llvm.inttoptr
// CHECK: memref.extract_aligned_pointer_as_index %arg0
// CHECK: %[[TO:.*]] = llvm.inttoptr
// CHECK: llvm.call @mgpuMemcpy(%[[TO]], %[[FROM]], %c128_i64, %[[STREAM]])
// CHECK-NEXT: llvm.call @mgpuStreamSynchronize(%[[STREAM]])
func.func @copy(%device: memref<4x8xf32, 1>, %host: memref<4x8xf32>) {
  gpu.memcpy %device, %host : memref<4x8xf32, 1>, memref<4x8xf32>
  return
}

// Asynchronous ops share that stream, so only gpu.wait waits. The fill is 200 bytes of the 2-byte pattern 0x3C00.
// CHECK-LABEL: @asynchronous(
// CHECK: %[[STREAM:.*]] = llvm.mlir.zero
// CHECK: %[[TOKEN:.*]] = builtin.unrealized_conversion_cast %[[STREAM]]
// CHECK: gpu.alloc async [%[[TOKEN]]]
// CHECK-NOT: mgpuStreamSynchronize
// CHECK: llvm.call @swzFill(%{{.*}}, %c200_i64, %c[[#%d, 0x3C00]]_i64, %c2_i64, %[[STREAM]])
// CHECK-NEXT: llvm.call @mgpuStreamSynchronize(%[[STREAM]])
// CHECK-NEXT: return
func.func @asynchronous() {
  %one = arith.constant 1.0 : f16
  %buffer, %allocated = gpu.alloc async () : memref<100xf16>
  %filled = gpu.memset async [%allocated] %buffer, %one : memref<100xf16>, f16
  gpu.wait [%allocated, %filled]
  return
}

!map = !nvgpu.tensormap.descriptor<tensor = memref<8x128xi8, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>
// Upstream's conversion knows 8-bit elements only as ui8.
// CHECK-LABEL: @tensor_map(
// CHECK: %[[BYTES:.*]] = builtin.unrealized_conversion_cast %arg0 : memref<*xi8> to memref<*xui8>
// CHECK: nvgpu.tma.create.descriptor %[[BYTES]]
func.func @tensor_map(%array: memref<*xi8>, %rows: index, %cols: index) -> !map {
  %map = nvgpu.tma.create.descriptor %array box[%rows, %cols] : memref<*xi8> -> !map
  return %map : !map
}

// -----

func.func @gaps(%to: memref<8xf32>, %from: memref<8xf32, strided<[2]>>) {
  // expected-error @+1 {{'gpu.memcpy' needs contiguous elements}}
  gpu.memcpy %to, %from : memref<8xf32>, memref<8xf32, strided<[2]>>
  return
}
