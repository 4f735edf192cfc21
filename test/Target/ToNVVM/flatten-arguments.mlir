// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(swz-describe-kernels,swz-flatten-arguments)' | FileCheck %s

!rows = memref<?x8xf32, strided<[?, 1]>>
module attributes {gpu.container_module} {
  // CHECK: gpu.func @k(%{{[^:]*}}: !llvm.ptr{{[^%]*}}, %{{[^:]*}}: i64, %{{[^:]*}}: i64, %{{[^:]*}}: f32)
  gpu.module @m { gpu.func @k(%m: !rows, %x: f32) kernel { gpu.return } }

  // CHECK: gpu.launch_func @m::@k {{.*}} args(%{{[^:]*}} : !llvm.ptr, %{{[^:]*}} : i64, %{{[^:]*}} : i64, %{{[^:]*}} : f32)
  func.func @host(%m: !rows, %x: f32, %n: index) {
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : !rows, %x : f32)
    return
  }
}

// -----

!map = !nvgpu.tensormap.descriptor<tensor = memref<8x16xf16, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>
module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k(%map: !map {swz.tensor = memref<64x64xf16>}) kernel { gpu.return } }
  func.func @host(%map: !map, %n: index) {
    // expected-error @+1 {{by value}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%map : !map)
    return
  }
}

// -----

module { module {
  // expected-error @+1 {{this kernel is in a nested module}}
  gpu.module @m { gpu.func @k() kernel { gpu.return } }
} func.func private @outer() }
