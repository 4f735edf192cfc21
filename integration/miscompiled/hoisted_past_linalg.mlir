// A load stays in a loop in which a linalg op writes its bytes: it reads 7, then 0, 1 and 2.
// RESULT: 10
!plain = memref<8x8xi32, #gpu.address_space<workgroup>>
!tile = memref<8x8xi32, #swz.xor<Swizzle<3, 0, 3>>, #gpu.address_space<workgroup>>
!out = memref<32xi32>
gpu.module @kernels {
  gpu.func @k(%out: !out) workgroup(%plain: !plain) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0 : i32
    %seven = arith.constant 7 : i32
    %tile = swz.view %plain : !plain to !tile
    memref.store %seven, %tile[%c1, %c1] : !tile
    %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%so_far = %zero) -> i32 {
      %v = memref.load %tile[%c1, %c1] : !tile
      %n = arith.index_cast %i : index to i32
      linalg.fill ins(%n : i32) outs(%plain : !plain)
      %more = arith.addi %so_far, %v : i32
      scf.yield %more : i32
    }
    memref.store %sum, %out[%c0] : !out
    gpu.return
  }
}
