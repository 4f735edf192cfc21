// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-number-address-spaces))' | FileCheck %s

// Private memory becomes generic, which LLVM can keep in registers.
// CHECK: func.func private @f(memref<8xf32, 1>, memref<8xf32, 3>, memref<8xf32>)
gpu.module @m {
  func.func private @f(memref<8xf32, #gpu.address_space<global>>, memref<8xf32, #gpu.address_space<workgroup>>,
                       memref<8xf32, #gpu.address_space<private>>)
}
