// RUN: swz-opt %s --swz-bind-cluster-sizes --gpu-kernel-outlining --cse | FileCheck %s

// CHECK: gpu.func @host_kernel
// CHECK-NOT: gpu.cluster_dim {{[xyz]}}
// CHECK: %[[SIZE:.*]] = gpu.cluster_dim_blocks y
// CHECK: memref.store %[[SIZE]]
func.func @host(%out: memref<index>, %n: index) {
  gpu.launch clusters(%cx, %cy, %cz) in (%a = %n, %b = %n, %c = %n) blocks(%bx, %by, %bz) in (%d = %n, %e = %n, %f = %n)
             threads(%tx, %ty, %tz) in (%g = %n, %h = %n, %i = %n) {
    memref.store %b, %out[] : memref<index>
    gpu.terminator
  }
  return
}
