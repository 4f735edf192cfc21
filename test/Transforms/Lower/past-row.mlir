// RUN: swz-opt %s --swz-lower=merge=false | FileCheck %s

// Padded rows become strides only where the column is proved to be inside its row. Otherwise it may
// mean an element of a later row, and the logical offset is divided to count the gaps before it.
!tile = memref<8x24xf32, #swz.padded<[24:+1]>, 3>

// CHECK-LABEL: @unknown_column
// CHECK: arith.divui %{{.*}}, %c24_i32
func.func @unknown_column(%tile: !tile, %r: index, %c: index) -> f32 {
  %v = memref.load %tile[%r, %c] : !tile
  return %v : f32
}

// If the indices have bounds, only the column is divided. So two rows share the division.
// CHECK-LABEL: @bounded_column
// CHECK: arith.divui
// CHECK-NOT: arith.divui
// CHECK: return
func.func @bounded_column(%tile: !tile, %i: i1, %j: i1, %byte: i8, %x: f32) {
  %upper = arith.index_castui %i : i1 to index
  %lower = arith.index_castui %j : i1 to index
  %c = arith.index_castui %byte : i8 to index
  memref.store %x, %tile[%upper, %c] : !tile
  memref.store %x, %tile[%lower, %c] : !tile
  return
}

// CHECK-LABEL: @induction_variable
// CHECK-COUNT-2: memref.store {{.*}} strided<[25, 1]>
// CHECK: arith.divui
// CHECK: memref.store {{.*}} memref<199xf32
func.func @induction_variable(%tile: !tile, %r: index, %x: f32) {
  affine.for %c = 0 to 24 step 3 {
    affine.store %x, %tile[symbol(%r), %c] : !tile
    affine.store %x, %tile[symbol(%r), %c + 2] : !tile
    affine.store %x, %tile[symbol(%r), %c + 3] : !tile
  }
  return
}

// CHECK-LABEL: @condition
// CHECK: memref.store {{.*}} strided<[25, 1]>
// CHECK: else
// CHECK: memref.store {{.*}} memref<199xf32
func.func @condition(%tile: !tile, %r: index, %c: index, %x: f32) {
  %c24 = arith.constant 24 : index
  %inside = arith.cmpi ult, %c, %c24 : index
  scf.if %inside {
    memref.store %x, %tile[%r, %c] : !tile
  } else {
    memref.store %x, %tile[%r, %c] : !tile
  }
  return
}

// A signed comparison leaves the column free to be negative, and one that allows 24 is one too weak.
// CHECK-LABEL: @weak_conditions
// CHECK-NOT: strided<[25, 1]>
// CHECK: return
func.func @weak_conditions(%tile: !tile, %r: index, %c: index, %x: f32) {
  %c24 = arith.constant 24 : index
  %signed = arith.cmpi slt, %c, %c24 : index
  scf.if %signed {
    memref.store %x, %tile[%r, %c] : !tile
  }
  %inclusive = arith.cmpi uge, %c24, %c : index
  scf.if %inclusive {
    memref.store %x, %tile[%r, %c] : !tile
  }
  return
}

// The condition bounds this iteration's %next, not the one that was carried here.
// CHECK-LABEL: @carried
// CHECK-NOT: strided<[25, 1]>
// CHECK: return
func.func @carried(%tile: !tile, %columns: memref<8xindex>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c24 = arith.constant 24 : index
  affine.for %i = 0 to 8 iter_args(%c = %c0) -> index {
    %next = memref.load %columns[%i] : memref<8xindex>
    %inside = arith.cmpi ult, %next, %c24 : index
    scf.if %inside {
      memref.store %x, %tile[%c0, %c] : !tile
    }
    affine.yield %next : index
  }
  return
}

// CHECK-LABEL: @block_sizes
// CHECK: memref.store {{.*}} strided<[25, 1]>
// CHECK: memref.store {{.*}} memref<199xf32
func.func @block_sizes(%x: f32) {
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  %c25 = arith.constant 25 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c24, %sy = %c25, %sz = %c1) workgroup(%tile: memref<8x24xf32, #swz.padded<[24:+1]>, #gpu.address_space<workgroup>>) {
    memref.store %x, %tile[%c1, %tx] : memref<8x24xf32, #swz.padded<[24:+1]>, #gpu.address_space<workgroup>>
    memref.store %x, %tile[%c1, %ty] : memref<8x24xf32, #swz.padded<[24:+1]>, #gpu.address_space<workgroup>>
    gpu.terminator
  }
  return
}

// Two matrices take the indices of 16 lanes, so it does not matter that the others' are past the row.
// CHECK-LABEL: @unused_lanes
// CHECK: nvgpu.ldmatrix {{.*}}numTiles = 2 {{.*}} strided<[24, 1]>
// CHECK: nvgpu.ldmatrix {{.*}}numTiles = 4 {{.*}} memref<760xf16, 3>
!halves = memref<32x16xf16, #swz.padded<[16:+8]>, 3>
func.func @unused_lanes(%tile: !halves) -> (vector<2x2xf16>, vector<4x2xf16>) {
  %lane = gpu.lane_id
  %r = affine.apply affine_map<(l) -> (l mod 8)>(%lane)
  %c = affine.apply affine_map<(l) -> (l floordiv 8 * 8)>(%lane)
  %two = nvgpu.ldmatrix %tile[%r, %c] {numTiles = 2 : i32, transpose = false} : !halves -> vector<2x2xf16>
  %four = nvgpu.ldmatrix %tile[%r, %c] {numTiles = 4 : i32, transpose = false} : !halves -> vector<4x2xf16>
  return %two, %four : vector<2x2xf16>, vector<4x2xf16>
}
