// RUN: swz-opt %s --swz-to-llvm -split-input-file -verify-diagnostics -o %t.mlir
// RUN: FileCheck %s --check-prefix=MAP < %t.mlir
// RUN: sed '/^.. -----/,$d' %s > %t.first.mlir
// RUN: swz-opt %t.first.mlir --swz-to-llvm | env LD_LIBRARY_PATH=%mock SWZ_MOCK_SOURCE=%t.first.mlir \
// RUN:   mlir-runner --entry-point-result=f32 --shared-libs=%libraries/libSwzCudaRuntime.so | FileCheck %s

// Tokens fork, join and go round a loop. The result is 2^2 * 0.1 + 3 + 5 + erf(3), with 0.1 rounded to fp8.
// CHECK: 9.406
!device = memref<4xf64, #gpu.address_space<global>>
!half = memref<2xf64, strided<[1], offset: 2>, #gpu.address_space<global>>
func.func @main() -> f32 {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %tenth = arith.constant 0.1 : f64
  %three = arith.constant 3 : i8
  %five = arith.constant 5.0 : f64
  %host = memref.alloca() : memref<2xf64>
  affine.store %tenth, %host[0] : memref<2xf64>
  %kept = affine.load %host[0] : memref<2xf64>
  %small = arith.truncf %kept : f64 to f8E4M3FN
  %rounded = arith.extf %small : f8E4M3FN to f64

  %bytes = gpu.alloc host_shared () : memref<4xi8>
  %data, %t0 = gpu.alloc async () : !device
  %t1 = gpu.memset async [%t0] %data, %rounded : !device, f64
  %t2 = gpu.memset async [%t0] %bytes, %three : memref<4xi8>, i8
  %last = affine.for %trip = 0 to 2 iter_args(%t = %t1) -> !gpu.async.token {
    %next = gpu.launch async [%t, %t2] blocks(%i, %j, %k) in (%p = %c1, %q = %c1, %r = %c1)
        threads(%x, %y, %z) in (%e = %c4, %f = %c1, %g = %c1) {
      %old = memref.load %data[%x] : !device
      %new = arith.addf %old, %old : f64
      memref.store %new, %data[%x] : !device
      gpu.terminator
    }
    affine.yield %next : !gpu.async.token
  }
  %half = memref.subview %data[2] [2] [1] : !device to !half
  gpu.memcpy [%last] %host, %half : memref<2xf64>, !half
  gpu.wait [%t1, %t2]
  gpu.dealloc %data : !device

  %byte = affine.load %bytes[3] : memref<4xi8>
  %a = arith.sitofp %byte : i8 to f64
  %b = affine.load %host[1] : memref<2xf64>
  %c = math.erf %a : f64
  %ab = arith.addf %a, %b : f64
  %abc = arith.addf %ab, %c : f64
  %sum = arith.addf %abc, %five : f64
  %result = arith.truncf %sum : f64 to f32
  return %result : f32
}

// -----

// The type of a map of bytes is CU_TENSOR_MAP_DATA_TYPE_UINT8.
// MAP-LABEL: llvm.func @bytes
// MAP: %[[TYPE:[0-9]+]] = llvm.mlir.constant(0 : i32) : i64
// MAP: llvm.call @mgpuTensorMapEncodeTiledMemref(%{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %[[TYPE]],
!map = !nvgpu.tensormap.descriptor<tensor = memref<64x128xf8E5M2, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @bytes(%tensor: memref<*xf8E5M2>, %side: index) {
  %map = nvgpu.tma.create.descriptor %tensor box[%side, %side] : memref<*xf8E5M2> -> !map
  return
}

// -----

func.func @strided(%a: memref<4xf32>, %b: memref<4xf32, strided<[2]>>) {
  // expected-error @+1 {{'gpu.memcpy' needs contiguous elements}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @threads() {
  // expected-error @+1 {{'async.execute' cannot be compiled for the host}}
  %token = async.execute { async.yield }
  async.await %token : !async.token
  return
}
