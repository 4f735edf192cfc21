// RUN: swz-opt %s --swz-auto-swizzle -split-input-file -verify-diagnostics | FileCheck %s
// RUN: swz-opt %s --swz-auto-swizzle=remarks=false --swz-lower -split-input-file -o /dev/null

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @alloc
// CHECK: memref.alloc() : memref<32x32xf32, #swizzle, 3>
gpu.module @alloc {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{chose #swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>: 33 wavefronts before, 2 after}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    affine.store %v, %t[%x, 0] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @global
// CHECK: memref.global {{.*}} memref<32x32xf32, #swizzle, 3>
gpu.module @global {
  memref.global "private" @tile : !tile = uninitialized
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{chose #swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>: 33 wavefronts before, 2 after}}
    %t = memref.get_global @tile : !tile
    affine.store %v, %t[0, %x] : !tile
    affine.store %v, %t[%x, 0] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
// CHECK-LABEL: @pool
// CHECK-COUNT-2: swz.view
gpu.module @pool {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    %pool = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    // expected-remark @+1 {{chose #swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>: 33 wavefronts before, 2 after}}
    %t = memref.view %pool[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to !tile
    affine.store %v, %t[0, %x] : !tile
    %twin = memref.view %pool[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to !tile
    affine.store %v, %twin[%x, 0] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @flat_view
// CHECK: memref.cast
gpu.module @flat_view {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{chose #swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>: 33 wavefronts before, 2 after}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    %flat = memref.collapse_shape %t [[0, 1]] : !tile into memref<1024xf32, 3>
    affine.store %v, %flat[%x * 32] : memref<1024xf32, 3>
    gpu.return
  }
}

// -----

!tile = memref<512xf32, 3>
// CHECK-LABEL: @rank_one
gpu.module @rank_one {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{chose #swz.xor<Swizzle<4, 0, 5>>: 17 wavefronts before, 2 after}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[%x] : !tile
    affine.store %v, %t[%x * 16] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @three_patterns
gpu.module @three_patterns {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{chose #swz.xor<bases = [1, 2, 4, 8, 16, 36, 72, 144, 257, 514]>: 4100 wavefronts before, 300 after}}
    %t = memref.alloc() : !tile
    affine.for %i = 0 to 100 {
      affine.store %v, %t[0, %x] : !tile
      affine.store %v, %t[%x, 0] : !tile
      affine.store %v, %t[%x floordiv 4, %x mod 4] : !tile
      gpu.barrier
    }
    gpu.return
  }
}

// -----

!tile = memref<32x48xf32, 3>
// CHECK-LABEL: @width_48
gpu.module @width_48 {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{17 wavefronts before, 2 after}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    affine.store %v, %t[%x, 0] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @keeps_vectors
gpu.module @keeps_vectors {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{chose #swz.shared<{vec = 4,}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    %w = vector.load %t[%x, %c0] : !tile, vector<4xf32>
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @keeps_merges
gpu.module @keeps_merges {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{chose #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>: 33 wavefronts before, 5 after (ideal 5}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    affine.for %i = 0 to 4 {
      affine.store %v, %t[%x, %i] : !tile
    }
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @free
// CHECK-NOT: xf32, #swizzle
gpu.module @free {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{left alone: it has no conflicts}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[0, %x] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, #swz.xor<Swizzle<1, 0, 5>>, 3>
// CHECK-LABEL: @encoded
gpu.module @encoded {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{left alone: it already has an encoding}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[%x, 0] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
// CHECK-LABEL: @aliased
// CHECK-NOT: xf32, #swizzle
gpu.module @aliased {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    %pool = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    // expected-remark @+1 {{left alone: it may share its bytes with a live alias of another type}}
    %t = memref.view %pool[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to !tile
    affine.store %v, %t[%x, 0] : !tile
    // expected-remark @+1 {{live alias}}
    %ints = memref.view %pool[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<8xi32, #gpu.address_space<workgroup>>
    %i = affine.load %ints[0] : memref<8xi32, #gpu.address_space<workgroup>>
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @fixed
// CHECK-NOT: xf32, #swizzle
gpu.module @fixed {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{left alone: 'gpu.subgroup_mma_load_matrix' cannot follow a swizzle}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[%x, 0] : !tile
    %m = gpu.subgroup_mma_load_matrix %t[%c0, %c0] {leadDimension = 32 : index} : !tile -> !gpu.mma_matrix<16x16xf32, "COp">
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @escapes
// CHECK-NOT: xf32, #swizzle
gpu.module @escapes {
  func.func private @external(!tile)
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{left alone: swz-lower would refuse its use by 'func.call'}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[%x, 0] : !tile
    func.call @external(%t) : (!tile) -> ()
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @unproven
gpu.module @unproven {
  gpu.func @kernel(%v: f32, %c: index) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{'vector.load' moves single elements, since it is not known to start at a multiple of its width}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[%x, 0] : !tile
    %w = vector.load %t[%x, %c] : !tile, vector<4xf32>
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @no_block_size
// CHECK-NOT: xf32, #swizzle
gpu.module @no_block_size {
  gpu.func @kernel(%v: f32) kernel {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{left alone: the block size is unknown}}
    %t = memref.alloc() : !tile
    affine.store %v, %t[%x, 0] : !tile
    gpu.return
  }
}

// -----

!tile = memref<32x32xf32, 3>
// CHECK-LABEL: @data_dependent
// CHECK: xf32, #swizzle
gpu.module @data_dependent {
  gpu.func @kernel(%v: f32, %table: memref<32xindex>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{1 after}}
    %t = memref.alloc() : !tile
    %i = memref.load %table[%x] : memref<32xindex>
    memref.store %v, %t[%i, %c0] : !tile
    gpu.return
  }
}

// -----

// CHECK-LABEL: @launch
// CHECK: workgroup({{.*}} : memref<32x32xf32, #{{swizzle|swz.*}}, 3>)
func.func @launch(%v: f32) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%t: memref<32x32xf32, 3>) { // expected-remark {{32 wavefronts before, 1 after}}
    memref.store %v, %t[%x, %y] : memref<32x32xf32, 3>
    gpu.terminator
  }
  return
}

// -----

// CHECK-LABEL: @sizes
// CHECK-NOT: #swizzle
gpu.module @sizes {
  gpu.func @kernel(%v: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %x = gpu.thread_id x
    // expected-remark @+1 {{left alone: it is empty}}
    %empty = memref.alloc() : memref<0x32xf32, 3>
    affine.store %v, %empty[%x, 0] : memref<0x32xf32, 3>
    // expected-remark @+1 {{left alone: it is larger than 16 MiB}}
    %vast = memref.alloc() : memref<4294967296x4294967296xf32, 3>
    affine.store %v, %vast[0, %x * 32] : memref<4294967296x4294967296xf32, 3>
    gpu.return
  }
}
