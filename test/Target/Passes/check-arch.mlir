// RUN: swz-opt %s -split-input-file -verify-diagnostics -pass-pipeline='builtin.module(gpu.module(swz-check-arch{arch=sm_75}))' -o /dev/null

gpu.module @m { llvm.func @k() {
  nvvm.barrier0
  // expected-error @+1 {{needs sm_80 or later}}
  nvvm.cp.async.commit.group
  llvm.return
} }

// -----

gpu.module @m { llvm.func @k() {
  // expected-error @+1 {{needs sm_90 or later}}
  %id = llvm.call_intrinsic "llvm.nvvm.read.ptx.sreg.clusterid.x"() : () -> i32
  llvm.return
} }

// -----

gpu.module @m { llvm.func @k() {
  // expected-error @+1 {{needs sm_90a}}
  llvm.inline_asm has_side_effects "wgmma.fence.sync.aligned;", "" : () -> ()
  llvm.return
} }
