// RUN: swz-opt %s --swz-auto-swizzle=max-padding-bytes=4096 -split-input-file -verify-diagnostics -o /dev/null

// Every lane reads the same column. Stored by columns, its 32 loads become 8 wide ones.
!tile = memref<32x32xf32, 3>
func.func @order(%in: memref<32x32xf32>, %out: memref<32x32xf32>) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %x = gpu.thread_id x
  // expected-remark-re @+1 {{chose {{.*}}order = [0, 1]{{.*}}: 1056 wavefronts before, 544 after}}
  %tile = memref.alloc() : !tile
  affine.for %row = 0 to 32 {
    %value = memref.load %in[%row, %x] : memref<32x32xf32>
    memref.store %value, %tile[%row, %x] : !tile
  }
  affine.for %column = 0 to 32 {
    gpu.barrier
    %start = memref.load %in[%column, %x] : memref<32x32xf32>
    %total = affine.for %row = 0 to 32 iter_args(%sum = %start) -> f32 {
      %value = memref.load %tile[%row, %column] : !tile
      %next = arith.addf %sum, %value : f32
      affine.yield %next : f32
    }
    memref.store %total, %out[%column, %x] : memref<32x32xf32>
  }
  return
}

// -----

// One 16-byte store fills what 256 narrow loads read down the columns. It pays to split the store into words.
!tile = memref<32x32xf16, 3>
func.func @width(%fill: vector<8xf16>, %columns: memref<256xi5>, %out: memref<256x32xf16>)
    attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %x = gpu.thread_id x
  // expected-remark @+1 {{4112 wavefronts before, 272 after}}
  %tile = memref.alloc() : !tile
  affine.for %i = 0 to 4 {
    affine.vector_store %fill, %tile[%i * 8 + symbol(%x) floordiv 4, (symbol(%x) mod 4) * 8] : !tile, vector<8xf16>
  }
  gpu.barrier
  affine.for %n = 0 to 256 {
    %bits = memref.load %columns[%n] : memref<256xi5>
    %column = arith.index_castui %bits : i5 to index
    %value = memref.load %tile[%x, %column] : !tile
    memref.store %value, %out[%n, %x] : memref<256x32xf16>
  }
  return
}

// -----

// Every lane reads the same row of 11 floats. With rows of 12, that takes wide loads.
!tile = memref<64x11xf32, 3>
func.func @pitch(%fill: f32, %rows: memref<256xi6>, %out: memref<256x32xf32>)
    attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %x = gpu.thread_id x
  // expected-remark @+1 {{chose #swz.padded<[11:+1]>}}
  %tile = memref.alloc() : !tile
  affine.for %i = 0 to 22 {
    affine.store %fill, %tile[(%i * 32 + symbol(%x)) floordiv 11, (%i * 32 + symbol(%x)) mod 11] : !tile
  }
  gpu.barrier
  affine.for %n = 0 to 256 {
    %bits = memref.load %rows[%n] : memref<256xi6>
    %row = arith.index_castui %bits : i6 to index
    %total = affine.for %column = 0 to 11 iter_args(%sum = %fill) -> f32 {
      %value = memref.load %tile[%row, %column] : !tile
      %next = arith.addf %sum, %value : f32
      affine.yield %next : f32
    }
    memref.store %total, %out[%n, %x] : memref<256x32xf32>
  }
  return
}

// -----

// Twelve lanes walk the columns and the rows of each matrix. That needs both another order and a gap.
!matrices = memref<32x12x12xf32, 3>
func.func @interleaved(%fill: f32, %out: memref<12x384xf32>) attributes {gpu.known_block_size = array<i32: 384, 1, 1>} {
  %x = gpu.thread_id x
  // expected-remark-re @+1 {{chose #swz.padded<[384:+1], {{.*}}order = [2, 0, 1]}}
  %matrices = memref.alloc() : !matrices
  affine.for %i = 0 to 12 {
    affine.store %fill, %matrices[symbol(%x) floordiv 12, %i, symbol(%x) mod 12] : !matrices
  }
  gpu.barrier
  affine.for %i = 0 to 12 {
    %value = affine.load %matrices[symbol(%x) floordiv 12, symbol(%x) mod 12, %i] : !matrices
    memref.store %value, %out[%i, %x] : memref<12x384xf32>
  }
  return
}

// -----

// Some layout always does better on one draw of random addresses. That is no reason to take it.
!table = memref<256xi32, 3>
func.func @chance(%fill: i32, %keys: memref<4x256xi8>, %out: memref<4x256xi32>)
    attributes {gpu.known_block_size = array<i32: 256, 1, 1>} {
  %x = gpu.thread_id x
  // expected-remark @+1 {{left alone: its addresses depend on data, and on random data no layout beats}}
  %table = memref.alloc() : !table
  memref.store %fill, %table[%x] : !table
  gpu.barrier
  affine.for %n = 0 to 4 {
    %key = memref.load %keys[%n, %x] : memref<4x256xi8>
    %index = arith.index_castui %key : i8 to index
    %value = memref.load %table[%index] : !table
    memref.store %value, %out[%n, %x] : memref<4x256xi32>
  }
  return
}

// -----

// A layout would mend the one store, but add its arithmetic to each step of a long chain of dependent loads.
!links = memref<1024xi32, 3>
func.func @chain(%next: i32, %start: index, %out: memref<32xindex>) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %x = gpu.thread_id x
  // expected-remark-re @+1 {{left alone: {{.*}} does not pay for {{[0-9]+}} more instructions, on a chain of dependent loads}}
  %links = memref.alloc() : !links
  affine.store %next, %links[symbol(%x) * 32] : !links
  gpu.barrier
  %end = affine.for %step = 0 to 1000 iter_args(%at = %start) -> index {
    %link = memref.load %links[%at] : !links
    %target = arith.index_castui %link : i32 to index
    affine.yield %target : index
  }
  memref.store %end, %out[%x] : memref<32xindex>
  return
}
