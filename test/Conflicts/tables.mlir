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
