"""Kernels for the tests."""

TRANSPOSE = """!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @transpose(%in: memref<32x32xf32>, %out: memref<32x32xf32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 32, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %v = memref.load %in[%y, %x] : memref<32x32xf32>
    memref.store %v, %tile[%y, %x] : !tile
    gpu.barrier
    %w = memref.load %tile[%x, %y] : !tile
    memref.store %w, %out[%y, %x] : memref<32x32xf32>
    gpu.return
  }
}
"""

SCALE = """!any = memref<?xf32, strided<[?], offset: ?>>
gpu.module @kernels {
  gpu.func @scale(%in: !any, %factor: f32, %out: !any) kernel {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : !any
    %w = arith.mulf %v, %factor : f32
    memref.store %w, %out[%i] : !any
    gpu.return
  }
  gpu.func @fill(%value: i16, %even: memref<4xi16, strided<[2]>>, %odd: memref<4xi16, strided<[2], offset: 1>>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %twice = arith.addi %value, %value : i16
    memref.store %value, %even[%i] : memref<4xi16, strided<[2]>>
    memref.store %twice, %odd[%i] : memref<4xi16, strided<[2], offset: 1>>
    gpu.return
  }
}
"""
