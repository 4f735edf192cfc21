// C = A * B in 128x128 tiles, with an 8x8 register tile for each thread.
// A is stored transposed, so that a thread reads its part with 16-byte loads;
// the stores that transpose it collide.
// Launch with 32x32 blocks.
!matrix = memref<4096x4096xf32>
!tile = memref<16x128xf32, #gpu.address_space<workgroup>>
!rows = memref<16x128xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @sgemm(%A: !matrix {llvm.noalias}, %B: !matrix {llvm.noalias}, %C: !matrix {llvm.noalias})
      kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %size = memref.dim %A, %c0 : !matrix
    %t = gpu.thread_id x
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %tile_a = memref.alloc() : !tile
    %tile_b = memref.alloc() : !rows
    %m0 = affine.apply affine_map<(t) -> (t floordiv 16 * 4)>(%t)
    %m1 = affine.apply affine_map<(t) -> (t floordiv 16 * 4 + 64)>(%t)
    %n0 = affine.apply affine_map<(t) -> (t mod 16 * 4)>(%t)
    %n1 = affine.apply affine_map<(t) -> (t mod 16 * 4 + 64)>(%t)
    %zero = arith.constant dense<0.0> : vector<8x8xf32>
    %sum = scf.for %k0 = %c0 to %size step %c16 iter_args(%outer = %zero) -> vector<8x8xf32> {
      affine.for %half = 0 to 2 {
        %m = affine.apply affine_map<(t, h) -> (h * 64 + t floordiv 4)>(%t, %half)
        %row = affine.apply affine_map<(b, m) -> (b * 128 + m)>(%by, %m)
        %depth = affine.apply affine_map<(k, t) -> (k + t mod 4 * 4)>(%k0, %t)
        %a = vector.load %A[%row, %depth] {alignment = 16} : !matrix, vector<4xf32>
        scf.for %j = %c0 to %c4 step %c1 {
          %k = affine.apply affine_map<(t, j) -> (t mod 4 * 4 + j)>(%t, %j)
          %element = vector.extract %a[%j] : f32 from vector<4xf32>
          memref.store %element, %tile_a[%k, %m] : !tile
        }
        %k = affine.apply affine_map<(t, h) -> (h * 8 + t floordiv 32)>(%t, %half)
        %n = affine.apply affine_map<(t) -> (t mod 32 * 4)>(%t)
        %down = arith.addi %k0, %k : index
        %col = affine.apply affine_map<(b, n) -> (b * 128 + n)>(%bx, %n)
        %b = vector.load %B[%down, %col] {alignment = 16} : !matrix, vector<4xf32>
        vector.store %b, %tile_b[%k, %n] : !rows, vector<4xf32>
      }
      gpu.barrier
      %next = scf.for %k = %c0 to %c16 step %c1 iter_args(%inner = %outer) -> vector<8x8xf32> {
        %a0 = vector.load %tile_a[%k, %m0] : !tile, vector<4xf32>
        %a1 = vector.load %tile_a[%k, %m1] : !tile, vector<4xf32>
        %b0 = vector.load %tile_b[%k, %n0] : !rows, vector<4xf32>
        %b1 = vector.load %tile_b[%k, %n1] : !rows, vector<4xf32>
        %a = vector.shuffle %a0, %a1 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xf32>, vector<4xf32>
        %b = vector.shuffle %b0, %b1 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xf32>, vector<4xf32>
        %product = vector.outerproduct %a, %b, %inner : vector<8xf32>, vector<8xf32>
        scf.yield %product : vector<8x8xf32>
      } {loop_annotation = #unrolled}
      gpu.barrier
      scf.yield %next : vector<8x8xf32>
    }

    // A thread's four 4x4 patches lie 64 rows and 64 columns apart.
    %patches = vector.shape_cast %sum : vector<8x8xf32> to vector<2x4x2x4xf32>
    %grid = memref.expand_shape %C [[0, 1], [2, 3]] output_shape [64, 64, 64, 64]
        : !matrix into memref<64x64x64x64xf32>
    %top = affine.apply affine_map<(b) -> (b * 2)>(%by)
    %left = affine.apply affine_map<(b) -> (b * 2)>(%bx)
    vector.store %patches, %grid[%top, %m0, %left, %n0] {alignment = 16}
        : memref<64x64x64x64xf32>, vector<2x4x2x4xf32>
    gpu.return
  }
}
