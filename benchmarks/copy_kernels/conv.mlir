// 5x5 convolution of a 32x32 tile with its halo. A warp is 16x2 threads; each makes 2 outputs down a column, twice.
!in = memref<65536x36x36xf32>
!w = memref<5x5xf32>
!out = memref<65536x32x32xf32>
!tile = memref<36x36xf32, #gpu.address_space<workgroup>>
!part = memref<36x36xf32, strided<[36, 1], offset: ?>>
gpu.module @kernels {
  gpu.func @conv(%in: !in {llvm.noalias, llvm.align = 16}, %w: !w {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 65536, 1, 1>} {
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %n = gpu.block_id x
    %part = memref.subview %in[%n, 0, 0] [1, 36, 36] [1, 1, 1] : !in to !part
    swz.copy %part, %tile : !part to !tile
    gpu.barrier

    %x = affine.apply affine_map<(t) -> (t mod 16 + t floordiv 128 * 16)>(%t)
    affine.for %half = 0 to 2 {
      %y = affine.apply affine_map<(t, h) -> (t floordiv 16 mod 8 * 2 + h * 16)>(%t, %half)
      %sums:2 = affine.for %i = 0 to 5 iter_args(%upper_rows = %zero, %lower_rows = %zero) -> (f32, f32) {
        %row:2 = affine.for %j = 0 to 5 iter_args(%upper = %upper_rows, %lower = %lower_rows) -> (f32, f32) {
          %weight = affine.load %w[%i, %j] : !w
          %above = affine.load %tile[%y + %i, %x + %j] : !tile
          %below = affine.load %tile[%y + %i + 1, %x + %j] : !tile
          %next_upper = math.fma %above, %weight, %upper : f32
          %next_lower = math.fma %below, %weight, %lower : f32
          affine.yield %next_upper, %next_lower : f32, f32
        }
        affine.yield %row#0, %row#1 : f32, f32
      }
      affine.store %sums#0, %out[%n, %y, %x] : !out
      affine.store %sums#1, %out[%n, %y + 1, %x] : !out
    }
    gpu.return
  }
}
