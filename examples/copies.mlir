// A transpose of 128x192 halves, in tiles of 64x64. swz chooses which thread moves what.
!in = memref<128x192xf16>
!out = memref<192x128xf16>
!tile = memref<64x64xf16, #gpu.address_space<workgroup>>
!from = memref<64x64xf16, strided<[192, 1], offset: ?>>
!to = memref<64x64xf16, strided<[128, 1], offset: ?>>
!transposed = memref<64x64xf16, strided<[1, 128], offset: ?>>
gpu.module @kernels {
  gpu.func @transpose(%in: !in {llvm.noalias, llvm.align = 16}, %out: !out {llvm.noalias, llvm.align = 16})
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 2, 3, 1>} {
    %side = arith.constant 64 : index
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %row = arith.muli %bx, %side : index
    %col = arith.muli %by, %side : index
    %from = memref.subview %in[%row, %col] [64, 64] [1, 1] : !in to !from
    %to = memref.subview %out[%col, %row] [64, 64] [1, 1] : !out to !to
    %transposed = memref.transpose %to (i, j) -> (j, i) : !to to !transposed
    swz.copy %from, %tile : !from to !tile
    gpu.barrier
    swz.copy %tile, %transposed : !tile to !transposed
    gpu.return
  }
}
