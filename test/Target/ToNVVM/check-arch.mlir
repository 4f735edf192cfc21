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

// -----

gpu.module @m { llvm.func @k(%i: i32) {
  // expected-error @+1 {{are for 0 results and 1 operands, but there are 1 and 1}}
  %r = llvm.inline_asm "mov.b32 $0, $1;", "r" %i : (i32) -> i32
  llvm.return
} }

// -----

gpu.module @m { llvm.func @k(%i: i32) {
  // expected-error @+1 {{names $3, but it has only 2}}
  %r = llvm.inline_asm "mov.b32 $0, $3;", "=r,r" %i : (i32) -> i32
  llvm.return
} }

// -----

gpu.module @m { llvm.func @k(%i: i32) {
  // expected-error @+1 {{has no constraint 'z'}}
  llvm.inline_asm "nanosleep.u32 $0;", "z" %i : (i32) -> ()
  llvm.return
} }

// -----

gpu.module @m { llvm.func @k(%i: i32, %c: !llvm.ptr<7>, %p: !llvm.ptr, %s: !llvm.ptr<3>) {
  // expected-error @+1 {{needs one of sm_100a}}
  nvvm.cp.async.bulk.tensor.shared.cluster.global %c, %p, %s, box[%i] {group = #nvvm.cta_group<cta_2>} : !llvm.ptr<7>, !llvm.ptr
  llvm.return
} }
