// RUN: swz-opt %s --swz-lower -split-input-file -verify-diagnostics

!tile = memref<16x64xf16, #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
func.func @f(%i: index) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{moves 16 bytes at a time and cannot be split, but the layout keeps only 4 bytes together; raise vec to 8}}
  %m = nvgpu.ldmatrix %t[%i, %i] {numTiles = 4 : i32, transpose = false} : !tile -> vector<4x2xf16>
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
func.func @f(%i: index, %g: memref<64xf16>) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{'nvgpu.device_async_copy' moves 16 bytes at a time}}
  %c = nvgpu.device_async_copy %g[%i], %t[%i, %i], 8 : memref<64xf16> to !tile
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
func.func @f(%i: index) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  %c4 = arith.constant 4 : index
  // expected-error @+1 {{may straddle two chunks}}
  %m = nvgpu.ldmatrix %t[%i, %c4] {numTiles = 4 : i32, transpose = false} : !tile -> vector<4x2xf16>
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
func.func @f(%i: index) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{cannot follow a swizzle, because the hardware steps from row to row by a fixed stride; use #swz.padded, or nvgpu.ldmatrix}}
  %m = gpu.subgroup_mma_load_matrix %t[%i, %i] {leadDimension = 64 : index} : !tile -> !gpu.mma_matrix<16x16xf16, "AOp">
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<16x64xf16, 3>, swizzle = swizzle_64b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{has a descriptor in mode 64B (swizzle_64b), but the tile memref<16x64xf16}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<16x64xf16, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{has a descriptor in mode none (none), but the tile}}
  nvgpu.tma.async.store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<16x64xf16, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<16x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the plain buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{is in mode none}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<16x128xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<16x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{needs a tile in the hardware's 128B mode, such as}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<16x32xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{has a descriptor with the box memref<16x32xf16, 3>, but the tile}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<264x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<264x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{at most 256 elements a side}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<16x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = interleave_16b>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{has an interleaved descriptor}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

// The hardware's pattern would run on into the second stage, where this one restarts.
!tile = memref<2x4x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [2, 1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<2x4x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{needs panels and stages of a multiple of 8 rows}}
  swz.tma_store %t to %map[%i, %i, %i] : !tile -> !map
  return
}

// -----

// The hardware's pattern would run on into the second stage, where this one starts afresh.
!tile = memref<2x4x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [2, 1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<2x4x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{needs panels and stages of a multiple of 8 rows}}
  swz.tma_store %t to %map[%i, %i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<8x256xi4, #swz.shared<{vec = 32, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<8x256xi4, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{the hardware packs i4, but a memref gives each element a byte}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<12x128xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0], hasLeadingOffset = true}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<12x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{needs panels and stages of a multiple of 8 rows}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<8x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!view = memref<8x64xf16, strided<[64, 1], offset: 256>, 3>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  %v = memref.subview %t[4, 0] [8, 64] [1, 1] : !tile to !view
  // expected-error @+1 {{starts at a multiple of 8 rows and 64 columns}}
  swz.tma_store %v to %map[%i, %i] : !view -> !map
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<8x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!view = memref<8x64xf16, strided<[128, 1]>, 3>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  %v = memref.subview %t[0, 0] [8, 64] [2, 1] : !tile to !view
  // expected-error @+1 {{needs consecutive rows}}
  swz.tma_store %v to %map[%i, %i] : !view -> !map
  return
}

// -----

!tile = memref<64x16xf16, 3>
func.func @f(%i: index) {
  // expected-note @+1 {{the plain buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{cannot describe the unswizzled tile}}
  %d = swz.wgmma_descriptor %t : !tile
  return
}

// -----

!tile = memref<128x128xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0], hasLeadingOffset = true}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<128x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{only as a transposed B operand}}
  %d = nvgpu.warpgroup.generate.descriptor %t, %map : !tile, !map -> !nvgpu.warpgroup.descriptor<tensor = !tile>
  return
}

// -----

!tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<16x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map, %pool: memref<?xi8, 3>) {
  %c128 = arith.constant 128 : index
  %plain = memref.view %pool[%c128][] : memref<?xi8, 3> to memref<16x64xf16, 3>
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = swz.view %plain : memref<16x64xf16, 3> to !tile
  // expected-error @+1 {{to start at a multiple of 1024 bytes, but its memref.view is known to start only at one of 128}}
  swz.tma_store %t to %map[%i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<2x4x64xf16, #swz.xor<Swizzle<3, 3, 3>>, 3>
!stage = memref<4x64xf16, strided<[64, 1], offset: 256>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<4x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  %s = memref.subview %t[1, 0, 0] [1, 4, 64] [1, 1, 1] : !tile to !stage
  // expected-error @+1 {{starts at a multiple of 8 rows}}
  swz.tma_store %s to %map[%i, %i] : !stage -> !map
  return
}

// -----

// Under this order each row is a slice of its own, so nothing is swizzled.
!tile = memref<64x1x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [2, 1, 0]}>, 3>
!map = !nvgpu.tensormap.descriptor<tensor = memref<64x1x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @f(%i: index, %map: !map) {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{order = [2, 0, 1]}}
  swz.tma_store %t to %map[%i, %i, %i] : !tile -> !map
  return
}

// -----

!tile = memref<64x16xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [0, 1]}>, 3>
func.func @f() {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  // expected-error @+1 {{needs a slice whose K is 32 bytes of a column of the column-major tile}}
  %d = swz.wgmma_descriptor %t : !tile
  return
}

// -----

!tile = memref<64x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [0, 1]}>, 3>
!slice = memref<16x32xf16, strided<[64, 1], offset: 4>, 3>
func.func @f() {
  // expected-note @+1 {{the swizzled buffer comes from here}}
  %t = memref.alloca() : !tile
  %s = memref.subview %t[0, 4] [16, 32] [1, 1] : !tile to !slice
  // expected-error @+1 {{starts at a multiple of 16 rows and 8 columns}}
  %d = swz.wgmma_descriptor %s : !slice
  return
}
