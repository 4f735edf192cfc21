// The two-dimensional DCT of each 8x8 block of an image of bytes, rounded to 16 bits.
// A tile of 32x64 pixels holds 32 blocks. Eight threads take a block's rows, and then its columns.
!image = memref<8192x16384xi8>
!spectrum = memref<8192x16384xi16>
!tile = memref<32x64xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  // Row n is what sample n adds to each frequency.
  memref.global "private" constant @cosines : memref<8x8xf32> = dense<[
    [ 0.3535534,  0.4903926,  0.4619398,  0.4157348,  0.3535534,  0.2777851,  0.1913417,  0.0975452],
    [ 0.3535534,  0.4157348,  0.1913417, -0.0975452, -0.3535534, -0.4903926, -0.4619398, -0.2777851],
    [ 0.3535534,  0.2777851, -0.1913417, -0.4903926, -0.3535534,  0.0975452,  0.4619398,  0.4157348],
    [ 0.3535534,  0.0975452, -0.4619398, -0.2777851,  0.3535534,  0.4157348, -0.1913417, -0.4903926],
    [ 0.3535534, -0.0975452, -0.4619398,  0.2777851,  0.3535534, -0.4157348, -0.1913417,  0.4903926],
    [ 0.3535534, -0.2777851, -0.1913417,  0.4903926, -0.3535534, -0.0975452,  0.4619398, -0.4157348],
    [ 0.3535534, -0.4157348,  0.1913417,  0.0975452, -0.3535534,  0.4903926, -0.4619398,  0.2777851],
    [ 0.3535534, -0.4903926,  0.4619398, -0.4157348,  0.3535534, -0.2777851,  0.1913417, -0.0975452]]>

  gpu.func @dct(%in: !image {llvm.noalias}, %out: !spectrum {llvm.noalias})
      workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 256, 256, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %zeros = arith.constant dense<0.0> : vector<8xf32>
    %cosines = memref.get_global @cosines : memref<8x8xf32>
    %t = gpu.thread_id x
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %x = affine.apply affine_map<(t) -> (t mod 16 * 4)>(%t)
    %image_x = affine.apply affine_map<(b, x) -> (b * 64 + x)>(%bx, %x)
    affine.for %half = 0 to 2 {
      %y = affine.apply affine_map<(t, h) -> (h * 16 + t floordiv 16)>(%t, %half)
      %image_y = affine.apply affine_map<(b, y) -> (b * 32 + y)>(%by, %y)
      %bytes = vector.load %in[%image_y, %image_x] {alignment = 4} : !image, vector<4xi8>
      %pixels = arith.sitofp %bytes : vector<4xi8> to vector<4xf32>
      vector.store %pixels, %tile[%y, %x] {alignment = 16} : !tile, vector<4xf32>
    }
    gpu.barrier

    %top = affine.apply affine_map<(t) -> (t floordiv 64 * 8)>(%t)
    %left = affine.apply affine_map<(t) -> (t floordiv 8 mod 8 * 8)>(%t)
    %line = arith.remui %t, %c8 : index
    %row = arith.addi %top, %line : index
    %across = scf.for %n = %c0 to %c8 step %c1 iter_args(%partial = %zeros) -> vector<8xf32> {
      %at = arith.addi %left, %n : index
      %sample = memref.load %tile[%row, %at] : !tile
      %samples = vector.broadcast %sample : f32 to vector<8xf32>
      %weights = vector.load %cosines[%n, %c0] : memref<8x8xf32>, vector<8xf32>
      %next = math.fma %samples, %weights, %partial : vector<8xf32>
      scf.yield %next : vector<8xf32>
    } {loop_annotation = #unrolled}
    scf.for %u = %c0 to %c8 step %c1 {
      %at = arith.addi %left, %u : index
      %value = vector.extract %across[%u] : f32 from vector<8xf32>
      memref.store %value, %tile[%row, %at] : !tile
    } {loop_annotation = #unrolled}
    gpu.barrier

    %col = arith.addi %left, %line : index
    %down = scf.for %n = %c0 to %c8 step %c1 iter_args(%partial = %zeros) -> vector<8xf32> {
      %at = arith.addi %top, %n : index
      %sample = memref.load %tile[%at, %col] : !tile
      %samples = vector.broadcast %sample : f32 to vector<8xf32>
      %weights = vector.load %cosines[%n, %c0] : memref<8x8xf32>, vector<8xf32>
      %next = math.fma %samples, %weights, %partial : vector<8xf32>
      scf.yield %next : vector<8xf32>
    } {loop_annotation = #unrolled}
    scf.for %u = %c0 to %c8 step %c1 {
      %at = arith.addi %top, %u : index
      %value = vector.extract %down[%u] : f32 from vector<8xf32>
      memref.store %value, %tile[%at, %col] : !tile
    } {loop_annotation = #unrolled}
    gpu.barrier

    affine.for %half = 0 to 2 {
      %y = affine.apply affine_map<(t, h) -> (h * 16 + t floordiv 16)>(%t, %half)
      %image_y = affine.apply affine_map<(b, y) -> (b * 32 + y)>(%by, %y)
      %values = vector.load %tile[%y, %x] {alignment = 16} : !tile, vector<4xf32>
      %rounded = math.roundeven %values : vector<4xf32>
      %shorts = arith.fptosi %rounded : vector<4xf32> to vector<4xi16>
      vector.store %shorts, %out[%image_y, %image_x] {alignment = 8} : !spectrum, vector<4xi16>
    }
    gpu.return
  }
}
