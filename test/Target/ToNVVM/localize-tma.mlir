// RUN: swz gen transpose --rows=64 --cols=64 --variant=tma -o %t.mlir
// RUN: swz compile %t.mlir --arch=sm_120 | FileCheck %s --check-prefix=CTA --implicit-check-not=shared::cluster
// RUN: swz compile %t.mlir --arch=sm_90 | FileCheck %s --check-prefix=CLUSTER
// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-localize-tma{arch=sm_120}))' | FileCheck %s
// CTA: cp.async.bulk.tensor.{{.}}d.shared::cta.global
// CLUSTER: cp.async.bulk.tensor.{{.}}d.shared::cluster.global

gpu.module @m { llvm.func @f(%tile: !llvm.ptr<3>, %map: !llvm.ptr, %barrier: !llvm.ptr<3>, %i: i32) {
  %own = llvm.addrspacecast %tile : !llvm.ptr<3> to !llvm.ptr<7>
  // CHECK: nvvm.cp.async.bulk.tensor.shared.cluster.global %arg0, {{.*}} {isCTAOnly = true} : !llvm.ptr<3>
  nvvm.cp.async.bulk.tensor.shared.cluster.global %own, %map, %barrier, box[%i] : !llvm.ptr<7>, !llvm.ptr
  llvm.return
} }
