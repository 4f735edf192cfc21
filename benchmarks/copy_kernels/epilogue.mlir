// GEMM epilogue: m16n8 f32 fragments of a 64x96 tile are ReLU'd, staged and stored as f16.
// A copy does no arithmetic, so the tile holds the f16 results. The hand-written forms stage f32.
!acc = memref<16384x12x128x4xf32>
!out = memref<16384x64x96xf16>
!tile = memref<64x96xf16, #gpu.address_space<workgroup>>
!part = memref<64x96xf16, strided<[96, 1], offset: ?>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @epilogue(%acc: !acc {llvm.noalias}, %out: !out {llvm.noalias, llvm.align = 16})
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 16384, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c12 = arith.constant 12 : index
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %t = gpu.thread_id x
    %n = gpu.block_id x
    %upper = affine.apply affine_map<(t) -> (t floordiv 32 * 16 + t mod 32 floordiv 4)>(%t)
    %lower = arith.addi %upper, %c8 : index
    scf.for %fragment = %c0 to %c12 step %c1 {
      %sums = vector.load %acc[%n, %fragment, %t, %c0] {alignment = 16} : !acc, vector<4xf32>
      %relu = arith.maxnumf %sums, %zeros : vector<4xf32>
      %halves = arith.truncf %relu : vector<4xf32> to vector<4xf16>
      %first = vector.shuffle %halves, %halves [0, 1] : vector<4xf16>, vector<4xf16>
      %second = vector.shuffle %halves, %halves [2, 3] : vector<4xf16>, vector<4xf16>
      %col = affine.apply affine_map<(f, t) -> (f * 8 + t mod 4 * 2)>(%fragment, %t)
      vector.store %first, %tile[%upper, %col] {alignment = 4} : !tile, vector<2xf16>
      vector.store %second, %tile[%lower, %col] {alignment = 4} : !tile, vector<2xf16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %part = memref.subview %out[%n, 0, 0] [1, 64, 96] [1, 1, 1] : !out to !part
    swz.copy %tile, %part : !tile to !part
    gpu.return
  }
}
