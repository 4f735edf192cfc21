// RUN: swz-opt %s --swz-lower=remarks -verify-diagnostics | FileCheck %s

#swizzle = #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>
!tile = memref<8x32xf32, #swizzle>

// CHECK: memref.global "private" @global {{.*}} {alignment = 8 : i64}
memref.global "private" @global : !tile = uninitialized

// CHECK-LABEL: @fits_a_chunk
// CHECK: memref.alloca() {alignment = 16 : i64}
// CHECK-COUNT-2: vector.store {{.*}} {alignment = 16 : i64} : memref<256xf32>, vector<4xf32>
// CHECK-NOT: vector.store
func.func @fits_a_chunk(%v: vector<4xf32>, %r: index, %c: index) {
  %t = memref.alloca() : !tile
  vector.store %v, %t[%r, %c] {alignment = 16} : !tile, vector<4xf32>
  affine.for %i = 0 to 32 step 4 {
    vector.store %v, %t[%r, %i] : !tile, vector<4xf32>
  }
  return
}

// CHECK-LABEL: @through_loops_and_calls
// CHECK: vector.store {{.*}} {alignment = 8 : i64} : memref<256xf32>, vector<2xf32>
func.func private @through_loops_and_calls(%v: vector<2xf32>, %start: index, %n: index) {
  %c2 = arith.constant 2 : index
  %t = memref.get_global @global : !tile
  %end = scf.for %i = %start to %n step %c2 iter_args(%c = %start) -> index {
    vector.store %v, %t[%n, %c] : !tile, vector<2xf32>
    %next = arith.addi %c, %c2 : index
    scf.yield %next : index
  }
  return
}
func.func @caller(%v: vector<2xf32>, %m: index, %n: index) {
  %c4 = arith.constant 4 : index
  %start = arith.muli %m, %c4 : index
  call @through_loops_and_calls(%v, %start, %n) : (vector<2xf32>, index, index) -> ()
  return
}

// An argument's alignment is the caller's business, so none is stated.
// CHECK-LABEL: @straddles
// CHECK: vector.load %{{.*}}] : memref<256xf32>, vector<2xf32>
// CHECK: vector.load %{{.*}}] : memref<256xf32>, vector<4xf32>
// CHECK: vector.load %{{.*}}] : memref<256xf32>, vector<2xf32>
// CHECK-NOT: load
func.func @straddles(%t: !tile, %r: index, %i: index) -> vector<8xf32> {
  %c = affine.apply affine_map<(i) -> (4 * i + 2)>(%i)
  %v = vector.load %t[%r, %c] : !tile, vector<8xf32>
  return %v : vector<8xf32>
}

// CHECK-LABEL: @unknown_start
// CHECK-COUNT-4: memref.load
func.func @unknown_start(%t: !tile, %i: index) -> vector<4xf32> {
  // expected-remark @+1 {{split into 4 single elements}}
  %v = vector.load %t[%i, %i] : !tile, vector<4xf32>
  return %v : vector<4xf32>
}

// The address is 16-byte aligned but the tile is not, so the offset is not.
// CHECK-LABEL: @misaligned_base
// CHECK-COUNT-2: vector.load {{.*}} {alignment = 8 : i64} : memref<256xf32>, vector<2xf32>
func.func @misaligned_base(%i: index) -> vector<4xf32> {
  %c8 = arith.constant 8 : index
  %pool = memref.alloca() : memref<2048xi8>
  %plain = memref.view %pool[%c8][] : memref<2048xi8> to memref<8x32xf32>
  %t = swz.view %plain : memref<8x32xf32> to !tile
  %v = vector.load %t[%i, %i] {alignment = 16} : !tile, vector<4xf32>
  return %v : vector<4xf32>
}

// Rows are aligned only before the padding. Were that still stated, LLVM would join the load with its neighbours.
// CHECK-LABEL: @alignment_lost_to_padding
// CHECK: memref.load %{{.*}}[%{{.*}}] : memref<
func.func @alignment_lost_to_padding(%t: memref<8x32xf32, #swz.padded<[32:+1]>>, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %v = memref.load %t[%i, %c0] {alignment = 16} : memref<8x32xf32, #swz.padded<[32:+1]>>
  return %v : f32
}

// CHECK-LABEL: @masked_transfer
// CHECK-NOT: vector.mask {{%}}
// CHECK-COUNT-2: vector.maskedload {{.*}} into vector<4xf32>
func.func @masked_transfer(%t: !tile, %mask: vector<2x4xi1>, %pad: f32) -> vector<4x2xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.mask %mask {
    vector.transfer_read %t[%c0, %c0], %pad {permutation_map = affine_map<(r, c) -> (c, r)>} : !tile, vector<4x2xf32>
  } : vector<2x4xi1> -> vector<4x2xf32>
  return %v : vector<4x2xf32>
}

// CHECK-LABEL: @odd_forms
// CHECK-COUNT-2: memref.load {{.*}} : memref<256xvector<4xf32>>
// CHECK: memref.load {{.*}} : memref<256xvector<4xf32>>
// CHECK-COUNT-2: memref.load {{.*}} : memref<256xi1>
// CHECK: memref.load {{.*}} : memref<256xf32>
func.func @odd_forms(%vectors: memref<8x32xvector<4xf32>, #swizzle>, %bits: memref<8x32xi1, #swizzle>,
                     %t: !tile, %i: index, %pad: vector<4xf32>) {
  %a = vector.transfer_read %vectors[%i, %i], %pad : memref<8x32xvector<4xf32>, #swizzle>, vector<2x4xf32>
  %b = vector.load %vectors[%i, %i] : memref<8x32xvector<4xf32>, #swizzle>, vector<4xf32>
  %c = vector.load %bits[%i, %i] : memref<8x32xi1, #swizzle>, vector<2xi1>
  %d = vector.load %t[%i, %i] : !tile, vector<f32>
  return
}

// A launch's attribution cannot state an alignment, so a global replaces it.
!shared = memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
// CHECK-LABEL: @launch
// CHECK-NOT: workgroup(
// CHECK: memref.get_global @shared_buffer
func.func @launch(%n: index, %v: vector<4xf32>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) workgroup(%t: !shared) {
    vector.store %v, %t[%x, %y] {alignment = 16} : !shared, vector<4xf32>
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @attribution
// CHECK-SAME: {llvm.align = 16 : i64}
gpu.module @kernels {
  gpu.func @attribution(%v: vector<4xf32>, %i: index) workgroup(%t: !shared) kernel {
    vector.store %v, %t[%i, %i] {alignment = 16} : !shared, vector<4xf32>
    gpu.return
  }
}
