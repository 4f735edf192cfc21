// C = A * B from f16 to f32 with wmma, in 128x64 tiles. Each of eight warps holds 2x2 fragments of C.
!left = memref<2048x4096xf16>
!right = memref<4096x2048xf16>
!product = memref<2048x2048xf32>
!tile_a = memref<128x64xf16, #gpu.address_space<workgroup>>
!tile_b = memref<64x64xf16, #gpu.address_space<workgroup>>
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
gpu.module @kernels {
  gpu.func @wmma(%A: !left {llvm.noalias}, %B: !right {llvm.noalias}, %C: !product {llvm.noalias})
      kernel attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 32, 16, 1>} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %c4096 = arith.constant 4096 : index
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %tile_a = memref.alloc() {alignment = 32} : !tile_a
    %tile_b = memref.alloc() {alignment = 32} : !tile_b
    %chunk = affine.apply affine_map<(t) -> (t mod 8 * 8)>(%t)
    %m0 = affine.apply affine_map<(t) -> (t floordiv 64 * 32)>(%t)
    %n0 = affine.apply affine_map<(t) -> (t floordiv 32 mod 2 * 32)>(%t)
    %m1 = arith.addi %m0, %c16 : index
    %n1 = arith.addi %n0, %c16 : index
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !c
    %sum:4 = scf.for %k0 = %c0 to %c4096 step %c64
        iter_args(%s00 = %zeros, %s01 = %zeros, %s10 = %zeros, %s11 = %zeros) -> (!c, !c, !c, !c) {
      affine.for %step = 0 to 4 {
        %m = affine.apply affine_map<(t, s) -> (s * 32 + t floordiv 8)>(%t, %step)
        %row = affine.apply affine_map<(b, m) -> (b * 128 + m)>(%by, %m)
        %col = arith.addi %k0, %chunk : index
        %halves = vector.load %A[%row, %col] {alignment = 16} : !left, vector<8xf16>
        vector.store %halves, %tile_a[%m, %chunk] {alignment = 16} : !tile_a, vector<8xf16>
      }
      affine.for %step = 0 to 2 {
        %k = affine.apply affine_map<(t, s) -> (s * 32 + t floordiv 8)>(%t, %step)
        %row = arith.addi %k0, %k : index
        %col = affine.apply affine_map<(b, n) -> (b * 64 + n)>(%bx, %chunk)
        %halves = vector.load %B[%row, %col] {alignment = 16} : !right, vector<8xf16>
        vector.store %halves, %tile_b[%k, %chunk] {alignment = 16} : !tile_b, vector<8xf16>
      }
      gpu.barrier
      %next:4 = scf.for %k = %c0 to %c64 step %c16
          iter_args(%p00 = %s00, %p01 = %s01, %p10 = %s10, %p11 = %s11) -> (!c, !c, !c, !c) {
        %a0 = gpu.subgroup_mma_load_matrix %tile_a[%m0, %k] {leadDimension = 64 : index} : !tile_a -> !a
        %a1 = gpu.subgroup_mma_load_matrix %tile_a[%m1, %k] {leadDimension = 64 : index} : !tile_a -> !a
        %b0 = gpu.subgroup_mma_load_matrix %tile_b[%k, %n0] {leadDimension = 64 : index} : !tile_b -> !b
        %b1 = gpu.subgroup_mma_load_matrix %tile_b[%k, %n1] {leadDimension = 64 : index} : !tile_b -> !b
        %q00 = gpu.subgroup_mma_compute %a0, %b0, %p00 : !a, !b -> !c
        %q01 = gpu.subgroup_mma_compute %a0, %b1, %p01 : !a, !b -> !c
        %q10 = gpu.subgroup_mma_compute %a1, %b0, %p10 : !a, !b -> !c
        %q11 = gpu.subgroup_mma_compute %a1, %b1, %p11 : !a, !b -> !c
        scf.yield %q00, %q01, %q10, %q11 : !c, !c, !c, !c
      }
      gpu.barrier
      scf.yield %next#0, %next#1, %next#2, %next#3 : !c, !c, !c, !c
    }

    %row0 = affine.apply affine_map<(b, m) -> (b * 128 + m)>(%by, %m0)
    %col0 = affine.apply affine_map<(b, n) -> (b * 64 + n)>(%bx, %n0)
    %row1 = arith.addi %row0, %c16 : index
    %col1 = arith.addi %col0, %c16 : index
    gpu.subgroup_mma_store_matrix %sum#0, %C[%row0, %col0] {leadDimension = 2048 : index} : !c, !product
    gpu.subgroup_mma_store_matrix %sum#1, %C[%row0, %col1] {leadDimension = 2048 : index} : !c, !product
    gpu.subgroup_mma_store_matrix %sum#2, %C[%row1, %col0] {leadDimension = 2048 : index} : !c, !product
    gpu.subgroup_mma_store_matrix %sum#3, %C[%row1, %col1] {leadDimension = 2048 : index} : !c, !product
    gpu.return
  }
}
