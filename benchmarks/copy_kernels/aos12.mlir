// Array of 12-word structs to struct of arrays, 256 structs a block.
!in = memref<16384x3072xf32>
!out = memref<16384x12x256xf32>
!tile = memref<256x12xf32, #gpu.address_space<workgroup>>
!words = memref<3072xf32, strided<[1], offset: ?>>
!structs = memref<256x12xf32, strided<[12, 1], offset: ?>>
!arrays = memref<12x256xf32, strided<[256, 1], offset: ?>>
!transposed = memref<256x12xf32, strided<[1, 256], offset: ?>>
gpu.module @kernels {
  gpu.func @aos12(%in: !in {llvm.noalias, llvm.align = 16}, %out: !out {llvm.noalias, llvm.align = 16})
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 16384, 1, 1>} {
    %n = gpu.block_id x
    %words = memref.subview %in[%n, 0] [1, 3072] [1, 1] : !in to !words
    %structs = memref.expand_shape %words [[0, 1]] output_shape [256, 12] : !words into !structs
    %arrays = memref.subview %out[%n, 0, 0] [1, 12, 256] [1, 1, 1] : !out to !arrays
    %transposed = memref.transpose %arrays (i, j) -> (j, i) : !arrays to !transposed
    swz.copy %structs, %tile : !structs to !tile
    gpu.barrier
    swz.copy %tile, %transposed : !tile to !transposed
    gpu.return
  }
}
