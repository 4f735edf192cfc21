// RUN: swz-opt %s -split-input-file --swz-report-conflicts=block-size=32 -verify-diagnostics -o /dev/null
// A kernel counts the same once it is all in the LLVM dialect.
// RUN: swz-opt %examples/kernels/transpose.mlir --swz-to-nvvm | swz conflicts - | grep "1056 wavefronts, ideal 64 (exact)"
// RUN: swz gen transpose --rows=8191 --cols=8193 | swz conflicts - | FileCheck %s --check-prefix=EDGES
// EDGES: threads: {{[0-9]+}} wavefronts

gpu.module @m {
  llvm.mlir.global internal @array() {addr_space = 3 : i32} : !llvm.array<32 x struct<(i8, array<31 x f32>)>>
  gpu.func @pointers(%x: f32) kernel {
    %t = nvvm.read.ptx.sreg.tid.x : i32
    %shared = llvm.mlir.addressof @array : !llvm.ptr<3>
    %generic = llvm.addrspacecast %shared : !llvm.ptr<3> to !llvm.ptr
    %p = llvm.getelementptr %generic[%t, 1, 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, array<31 x f32>)>
    // expected-remark @+1 {{32 wavefronts, ideal 1 (exact); 32-way conflict: lanes 0-31 in bank 3}}
    llvm.store %x, %p : f32, !llvm.ptr
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
gpu.module @m { gpu.func @exchanges() workgroup(%tile: !tile) kernel {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : i32
  %t = gpu.thread_id x
  %lane = arith.index_cast %t : index to i32
  %first = gpu.subgroup_broadcast %t, first_active_lane : index
  // expected-remark @+1 {{1 wavefronts, ideal 1 (exact)}}
  %x = memref.load %tile[%first, %c0] : !tile
  gpu.barrier
  // The last 8 lanes have no source, and keep their own.
  %c32 = arith.constant 32 : i32
  %moved, %valid = gpu.shuffle down %lane, %c8, %c32 : i32
  %row = arith.index_cast %moved : i32 to index
  // expected-remark @+1 {{24 wavefronts, ideal 1 (exact)}}
  memref.store %x, %tile[%row, %c0] : !tile
  gpu.return
} }

// -----

!halves = memref<16x64xf16, 3>
!sums = memref<16x36xf32, 3>
!acc = !gpu.mma_matrix<16x16xf32, "COp">
gpu.module @m { gpu.func @wmma(%right: !gpu.mma_matrix<16x16xf16, "BOp">) workgroup(%a: !halves, %c: !sums) kernel {
  %c0 = arith.constant 0 : index
  // expected-remark @+1 {{32 wavefronts, ideal 4 (exact); 8-way conflict: lanes 0-7 in bank 0; 4 wavefronts with #swz.padded<[64:+8]>, for 240 more bytes}}
  %left = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 64 : index} : !halves -> !gpu.mma_matrix<16x16xf16, "AOp">
  // expected-remark @+1 {{8 wavefronts, ideal 8 (exact)}}
  %old = gpu.subgroup_mma_load_matrix %c[%c0, %c0] {leadDimension = 36 : index, transpose} : !sums -> !acc
  %new = gpu.subgroup_mma_compute %left, %right, %old : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !acc
  // expected-remark @+1 {{16 wavefronts, ideal 8 (exact)}}
  gpu.subgroup_mma_store_matrix %new, %c[%c0, %c0] {leadDimension = 36 : index} : !acc, !sums
  gpu.return
} }

// -----

!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
gpu.module @m { gpu.func @warpgroup(%out: memref<128xf32>) workgroup(%c: memref<64x64xf32, 3>) kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
  %zero = nvgpu.warpgroup.mma.init.accumulator -> !sums
  // expected-remark @+1 {{512 wavefronts, ideal 128 (exact); 4-way}}
  nvgpu.warpgroup.mma.store %zero, %c : !sums to memref<64x64xf32, 3>
  gpu.barrier
  %t = gpu.thread_id x
  // expected-remark @+1 {{4 wavefronts, ideal 4 (exact)}}
  %v = affine.load %c[%t floordiv 64, %t mod 64] : memref<64x64xf32, 3>
  memref.store %v, %out[%t] : memref<128xf32>
  gpu.return
} }

// -----

// NVPTX aligns an i64 to 8 bytes, so these structs are 16 apart.
gpu.module @m {
  llvm.mlir.global internal @array() {addr_space = 3 : i32} : !llvm.array<32 x struct<(i32, i64)>>
  gpu.func @fields() kernel {
    %t = nvvm.read.ptx.sreg.tid.x : i32
    %array = llvm.mlir.addressof @array : !llvm.ptr<3>
    %p = llvm.getelementptr %array[%t, 0] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.struct<(i32, i64)>
    // expected-remark @+1 {{4 wavefronts, ideal 1 (exact)}}
    llvm.store %t, %p : i32, !llvm.ptr<3>
    gpu.return
  }
}
