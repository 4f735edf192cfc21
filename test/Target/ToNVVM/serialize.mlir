// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(swz-serialize{arch=sm_80})' | FileCheck %s

// CHECK: gpu.binary @m {swz.manifest =
// CHECK-SAME: chip = "sm_80"
// CHECK-SAME: .target sm_80
// CHECK-SAME: .entry k
gpu.module @m { llvm.func @k() attributes {nvvm.kernel} { llvm.return } }
