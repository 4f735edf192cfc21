// RUN: swz-opt %s -pass-pipeline='builtin.module(gpu.module(swz-rewrite-unconverted))' | FileCheck %s

gpu.module @m {

// A subgroup is a warp. A partial warp counts as one.
// CHECK-LABEL: @queries(
// CHECK: %[[SIZE:.*]] = arith.constant 32 : index
// CHECK: gpu.block_dim x
// CHECK: gpu.block_dim y
// CHECK: gpu.block_dim z
// CHECK: %[[COUNT:.*]] = arith.ceildivui %{{.*}}, %[[SIZE]]
// CHECK: return %[[SIZE]], %[[COUNT]]
func.func @queries() -> (index, index) {
  %size = gpu.subgroup_size : index
  %count = gpu.num_subgroups : index
  return %size, %count : index, index
}

// With a width below 32, a shuffle up names its source lane. The first lanes have none, and read themselves.
// CHECK-LABEL: @shuffle_up(
// CHECK: gpu.lane_id
// CHECK: %[[VALID:.*]] = arith.cmpi uge, %[[LANE:.*]], %arg1
// CHECK: %[[BELOW:.*]] = arith.subi %[[LANE]], %arg1
// CHECK: %[[SOURCE:.*]] = arith.select %[[VALID]], %[[BELOW]], %[[LANE]]
// CHECK: %[[RESULT:.*]], %{{.*}} = gpu.shuffle idx %arg0, %[[SOURCE]], %c16_i32
// CHECK: return %[[RESULT]], %[[VALID]]
func.func @shuffle_up(%x: f32, %by: i32) -> (f32, i1) {
  %c16 = arith.constant 16 : i32
  %0, %valid = gpu.shuffle up %x, %by, %c16 : f32
  return %0, %valid : f32, i1
}

// shfl moves 32 bits, so a wider value is split...
// CHECK-LABEL: @shuffle_wide(
// CHECK: %[[WORDS:.*]]:2 = vector.to_elements %{{.*}} : vector<2xi32>
// CHECK: %[[LOW:.*]], %{{.*}} = gpu.shuffle xor %[[WORDS]]#0, %arg1, %arg2 : i32
// CHECK: %[[HIGH:.*]], %{{.*}} = gpu.shuffle xor %[[WORDS]]#1, %arg1, %arg2 : i32
// CHECK: vector.from_elements %[[LOW]], %[[HIGH]]
func.func @shuffle_wide(%x: f64, %by: i32, %width: i32) -> f64 {
  %0, %valid = gpu.shuffle xor %x, %by, %width : f64
  return %0 : f64
}

// ...and a narrower one extended.
// CHECK-LABEL: @shuffle_narrow(
// CHECK: llvm.zext %arg0 : i8 to i32
// CHECK: gpu.shuffle down %{{.*}}, %arg1, %arg2 : i32
// CHECK: llvm.trunc %{{.*}} : i32 to i8
func.func @shuffle_narrow(%x: i8, %by: i32, %width: i32) -> i8 {
  %0, %valid = gpu.shuffle down %x, %by, %width : i8
  return %0 : i8
}

// The first active lane is the lowest bit of the active mask.
// CHECK-LABEL: @broadcast(
// CHECK: %[[ACTIVE:.*]] = llvm.call_intrinsic "llvm.nvvm.activemask"
// CHECK: %[[FIRST:.*]] = "llvm.intr.cttz"(%[[ACTIVE]])
// CHECK: nvvm.shfl.sync idx %[[ACTIVE]], %{{.*}}, %[[FIRST]], %c31_i32
func.func @broadcast(%x: i32) -> i32 {
  %0 = gpu.subgroup_broadcast %x, first_active_lane : i32
  return %0 : i32
}

// All 32 lanes take part, so a butterfly suffices. Lanes 0, 8, 16 and 24 form one cluster.
// CHECK-LABEL: @reduce_full_warps(
// CHECK-NOT: scf.if
// CHECK: gpu.shuffle xor %arg0, %c8_i32, %c32_i32
// CHECK-NEXT: %[[PAIR:.*]] = arith.addf
// CHECK-NEXT: gpu.shuffle xor %[[PAIR]], %c16_i32, %c32_i32
// CHECK-NEXT: %[[SUM:.*]] = arith.addf
// CHECK-NEXT: memref.store %[[SUM]]
gpu.func @reduce_full_warps(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
  %sum = gpu.subgroup_reduce add %x cluster(size = 4, stride = 8) : (f32) -> f32
  memref.store %sum, %out[] : memref<f32>
  gpu.return
}

// The second warp has 16 lanes. A ballot detects that, and a loop then reads those lanes one by one.
// CHECK-LABEL: @reduce_partial_warp(
// CHECK: %[[LANES:.*]] = nvvm.vote.sync ballot
// CHECK: %[[FULL:.*]] = arith.cmpi eq, %[[LANES]], %c-1_i32
// CHECK: scf.if %[[FULL]]
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK: } else {
// CHECK:   scf.while (%{{.*}} = %[[LANES]],
// CHECK:     nvvm.shfl.sync idx %[[LANES]]
// CHECK:     arith.addf
gpu.func @reduce_partial_warp(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 48, 1, 1>} {
  %sum = gpu.subgroup_reduce add %x : (f32) -> f32
  memref.store %sum, %out[] : memref<f32>
  gpu.return
}

}
