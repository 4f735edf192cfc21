// A five-point stencil with arms 4 long that writes its result transposed, as a
// sweep of an alternating-direction solver does. A 32x32 tile and its halo make
// rows of 40 elements, and lanes read them down the columns.
// Launch with 128x128 blocks.
!input = memref<4104x4104xf32>
!output = memref<4096x4096xf32>
!tile = memref<40x40xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @stencil(%in: !input {llvm.noalias}, %out: !output {llvm.noalias})
      kernel attributes {known_block_size = array<i32: 32, 10, 1>} {
    %c8 = arith.constant 8 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %tile = memref.alloc() : !tile
    affine.for %step = 0 to 5 {
      %r = affine.apply affine_map<(x, y, s) -> ((y * 32 + x) floordiv 40 + s * 8)>(%x, %y, %step)
      %c = affine.apply affine_map<(x, y) -> ((y * 32 + x) mod 40)>(%x, %y)
      %row = affine.apply affine_map<(b, r) -> (b * 32 + r)>(%bx, %r)
      %col = affine.apply affine_map<(b, c) -> (b * 32 + c)>(%by, %c)
      %value = memref.load %in[%row, %col] : !input
      memref.store %value, %tile[%r, %c] : !tile
    }
    gpu.barrier

    %computes = arith.cmpi ult, %y, %c8 : index
    scf.if %computes {
      affine.for %step = 0 to 4 {
        %c = affine.apply affine_map<(y, s) -> (y + s * 8)>(%y, %step)
        %mid_r = affine.apply affine_map<(x) -> (x + 4)>(%x)
        %mid_c = affine.apply affine_map<(c) -> (c + 4)>(%c)
        %centre = memref.load %tile[%mid_r, %mid_c] : !tile
        %sum = affine.for %d = 0 to 9 step 8 iter_args(%partial = %centre) -> f32 {
          %far_r = arith.addi %x, %d : index
          %far_c = arith.addi %c, %d : index
          %vertical = memref.load %tile[%far_r, %mid_c] : !tile
          %horizontal = memref.load %tile[%mid_r, %far_c] : !tile
          %pair = arith.addf %vertical, %horizontal : f32
          %next = arith.addf %partial, %pair : f32
          affine.yield %next : f32
        }
        %row = affine.apply affine_map<(b, r) -> (b * 32 + r)>(%bx, %x)
        %col = affine.apply affine_map<(b, c) -> (b * 32 + c)>(%by, %c)
        memref.store %sum, %out[%col, %row] : !output
      }
    }
    gpu.return
  }
}
