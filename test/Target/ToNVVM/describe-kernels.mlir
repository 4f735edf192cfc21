// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(swz-describe-kernels)' | FileCheck %s

// CHECK: gpu.func @k({{.*}} swz.kernel_info = "{{.*}}\22block\22{{.*}}64{{.*}}\22kind\22{{.*}}\22buffer\22{{.*}}\22scalar\22
gpu.module @m {
  gpu.func @k(%m: memref<8xf32>, %n: i32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{1 to 1024 threads}}
  gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 64, 1>} { gpu.return }
}

// -----

// The driver wants rows that are a multiple of 16 bytes apart.
!map = !nvgpu.tensormap.descriptor<tensor = memref<8x16xf16, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>
gpu.module @m {
  // expected-error @+1 {{16 bytes}}
  gpu.func @k(%map: !map {swz.tensor = memref<64x50xf16>}) kernel { gpu.return }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k() kernel { gpu.return } }
  func.func @host() {
    %one = arith.constant 1 : index
    %many = arith.constant 2048 : index
    gpu.launch_func @m::@k blocks in (%one, %one, %one) threads in (%one, %one, %one)
    // expected-error @+1 {{1 to 1024 threads}}
    gpu.launch_func @m::@k blocks in (%one, %one, %one) threads in (%many, %one, %one)
    return
  }
}
