// RUN: swz-opt %s --swz-report-conflicts -verify-diagnostics -o /dev/null

// Indices are followed through a constant vector, and through a private array that the kernel fills once.
func.func @strides(%v: f32) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %x = gpu.thread_id x
  %strides = arith.constant dense<[1, 2, 32]> : vector<3xindex>
  %offsets = memref.alloca() : memref<3xindex>
  %tile = memref.alloc() : memref<1024xf32, 3>
  affine.for %i = 0 to 3 {
    %stride = vector.extract %strides[%i] : index from vector<3xindex>
    %offset = arith.muli %x, %stride : index
    memref.store %offset, %offsets[%i] : memref<3xindex>
  }
  affine.for %i = 0 to 3 {
    %offset = memref.load %offsets[%i] : memref<3xindex>
    // expected-remark @+1 {{35 wavefronts, ideal 3 (exact)}}
    %old = memref.atomic_rmw assign %v, %tile[%offset] : (f32, memref<1024xf32, 3>) -> f32
    gpu.barrier
  }
  return
}

// Each lane has its own data in a private array, so two lanes that share a bank choose different rows.
func.func @own_data(%in: memref<32x2xi32>, %v: i16) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c15 = arith.constant 15 : i32
  %x = gpu.thread_id x
  %keys = memref.alloca() : memref<2xi32>
  %counts = memref.alloc() : memref<16x64xi16, 3>
  %pair = vector.load %in[%x, %c0] : memref<32x2xi32>, vector<2xi32>
  vector.store %pair, %keys[%c0] : memref<2xi32>, vector<2xi32>
  %key = memref.load %keys[%c0] : memref<2xi32>
  %digit = arith.andi %key, %c15 : i32
  %row = arith.index_castui %digit : i32 to index
  // expected-remark @+1 {{2 wavefronts, ideal 1}}
  memref.store %v, %counts[%row, %x] : memref<16x64xi16, 3>
  return
}
