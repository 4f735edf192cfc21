// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-check-converted))' -o /dev/null

gpu.module @m { llvm.func @k() {
  nvvm.barrier0
  llvm.return
} }

// -----

gpu.module @m { llvm.func @k(%x: i32) {
  %i = builtin.unrealized_conversion_cast %x : i32 to index
  // expected-error @+1 {{'tensor.empty' cannot be compiled for a GPU}}
  %t = tensor.empty(%i) : tensor<?xf32>
  llvm.return
} }
