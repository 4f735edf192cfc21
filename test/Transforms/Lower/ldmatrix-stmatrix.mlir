// RUN: swz-opt %s --swz-lower --canonicalize \
// RUN:   | FileCheck %s %if mlir-22 %{ --check-prefixes=CHECK,MLIR22 %}

// Element (r, c) of this tile is at offset 64 * r + (c ^ 8 * (r % 8)).
!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>

// ldmatrix stays, and reads the flattened tile at 64 * 3 + (16 ^ 24) = 200. Its rows need 16-byte alignment.
// CHECK-LABEL: @ldmatrix(
// CHECK: %[[OFFSET:.*]] = arith.constant 200 : index
// CHECK: %[[TILE:.*]] = memref.alloca() {alignment = 16 : i64} : memref<16x64xf16, 3>
// CHECK: %[[FLAT:.*]] = memref.reinterpret_cast %[[TILE]] to offset: [0], sizes: [1024], strides: [1]
// CHECK: nvgpu.ldmatrix %[[FLAT]][%[[OFFSET]]] {numTiles = 4 : i32, transpose = true}
func.func @ldmatrix() -> vector<4x2xf16> {
  %tile = memref.alloca() : !tile
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  %m = nvgpu.ldmatrix %tile[%c3, %c16] {numTiles = 4 : i32, transpose = true} : !tile -> vector<4x2xf16>
  return %m : vector<4x2xf16>
}

// In column 0, the offset is (row << 6) ^ ((row << 3) & 56).
// CHECK-LABEL: @row_per_lane(
// CHECK-DAG: %[[START:.*]] = arith.shli %[[ROW:.*]], %c6_i32
// CHECK-DAG: %[[SHIFTED:.*]] = arith.shli %[[ROW]], %c3_i32
// CHECK-DAG: %[[CHUNK:.*]] = arith.andi %[[SHIFTED]], %c56_i32
// CHECK: %[[SUM:.*]] = arith.xori %[[START]], %[[CHUNK]]
// CHECK: %[[OFFSET:.*]] = arith.index_castui %[[SUM]]
// CHECK: nvgpu.ldmatrix %{{.*}}[%[[OFFSET]]]
func.func @row_per_lane(%tile: !tile) -> vector<2x2xf16> {
  %c0 = arith.constant 0 : index
  %row = gpu.thread_id x upper_bound 16
  %m = nvgpu.ldmatrix %tile[%row, %c0] {numTiles = 2 : i32, transpose = false} : !tile -> vector<2x2xf16>
  return %m : vector<2x2xf16>
}

// nvvm.stmatrix takes an address, here 2 * (64 * 13 + (8 ^ 40)) = 1728 bytes in, and a register for each matrix.
// CHECK-LABEL: @stmatrix(
// CHECK: %[[BASE:.*]] = memref.extract_aligned_pointer_as_index %arg1
// CHECK: %[[SUM:.*]] = arith.addi %[[BASE]], %c1728
// CHECK: %[[ADDRESS:.*]] = arith.index_castui %[[SUM]]
// CHECK: %[[POINTER:.*]] = llvm.inttoptr %[[ADDRESS]] : i64 to !llvm.ptr<3>
// CHECK: vector.extract %arg0[0]
// CHECK-NEXT: %[[FIRST:.*]] = llvm.bitcast {{.*}} to i32
// CHECK: vector.extract %arg0[1]
// CHECK-NEXT: %[[SECOND:.*]] = llvm.bitcast {{.*}} to i32
// CHECK: nvvm.stmatrix %[[POINTER]], %[[FIRST]], %[[SECOND]] {{.*}}layout = #nvvm.mma_layout<row>
// MLIR22-SAME: <m = 8, n = 8>
func.func @stmatrix(%m: vector<2x2xf16>, %tile: !tile) {
  %c13 = arith.constant 13 : index
  %c8 = arith.constant 8 : index
  swz.stmatrix %m, %tile[%c13, %c8] : vector<2x2xf16>, !tile
  return
}

// NVVM calls PTX's .trans a column layout.
// CHECK-LABEL: @stmatrix_transposed(
// CHECK: nvvm.stmatrix {{.*}}layout = #nvvm.mma_layout<col>{{.*}} : !llvm.ptr<3>, i32{{$}}
func.func @stmatrix_transposed(%m: vector<1x2xf16>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  swz.stmatrix %m, %tile[%c0, %c0] {transpose} : vector<1x2xf16>, !tile
  return
}
