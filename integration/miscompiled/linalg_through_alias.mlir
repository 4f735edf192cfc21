// A linalg.fill of the plain bytes lies between a store and a load of their swizzled view, so the load gives the fill's 0.
// RESULT: 0 0 0 0
!plain = memref<32x32xi32, #gpu.address_space<workgroup>>
!tile = memref<32x32xi32, #swz.xor<Swizzle<5, 0, 5>>, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @k(%out: memref<4xi32>) workgroup(%plain: !plain) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c3 = arith.constant 3 : index
    %zero = arith.constant 0 : i32
    %seven = arith.constant 7 : i32
    %tile = swz.view %plain : !plain to !tile
    memref.store %seven, %tile[%c3, %c3] : !tile
    linalg.fill ins(%zero : i32) outs(%plain : !plain)
    %v = memref.load %tile[%c3, %c3] : !tile
    linalg.fill ins(%v : i32) outs(%out : memref<4xi32>)
    gpu.return
  }
}
