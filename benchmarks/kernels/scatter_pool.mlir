// Each thread applies a cubic of its own to 512 numbers, and adds each result to the bin that a table
// names, from -8 to 8. The coefficients and the bins are views of one pool, so LLVM cannot tell that
// the stores leave the coefficients alone.
!in = memref<512x128xf32>
!labels = memref<512xi32>
!cubics = memref<4x128xf32>
!out = memref<4096x17x128xf32>
!pool = memref<?xi8, #gpu.address_space<workgroup>>
!bins = memref<17x128xf32, #gpu.address_space<workgroup>>
!table = memref<4x128xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @scatter_pool(%in: !in {llvm.noalias}, %labels: !labels {llvm.noalias}, %cubics: !cubics {llvm.noalias},
                         %out: !out {llvm.noalias}) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c2048 = arith.constant 2048 : index
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %b = gpu.block_id x
    %pool = gpu.dynamic_shared_memory : !pool
    %table = memref.view %pool[%c0][] : !pool to !table
    %bins = memref.view %pool[%c2048][] : !pool to !bins
    affine.for %i = 0 to 4 {
      %v = affine.load %cubics[%i, 127 - symbol(%t)] : !cubics
      affine.store %v, %table[%i, 127 - symbol(%t)] : !table
    }
    affine.for %i = 0 to 17 {
      affine.store %zero, %bins[%i, symbol(%t)] : !bins
    }
    gpu.barrier
    affine.for %i = 0 to 512 {
      %x = affine.load %in[%i, symbol(%t)] : !in
      %a3 = affine.load %table[3, symbol(%t)] : !table
      %a2 = affine.load %table[2, symbol(%t)] : !table
      %a1 = affine.load %table[1, symbol(%t)] : !table
      %a0 = affine.load %table[0, symbol(%t)] : !table
      %p2 = math.fma %a3, %x, %a2 : f32
      %p1 = math.fma %p2, %x, %a1 : f32
      %y = math.fma %p1, %x, %a0 : f32
      %label = affine.load %labels[%i] : !labels
      %signed = arith.index_cast %label : i32 to index
      %bin = arith.addi %signed, %c8 : index
      %old = memref.load %bins[%bin, %t] : !bins
      %sum = arith.addf %old, %y : f32
      memref.store %sum, %bins[%bin, %t] : !bins
    }
    affine.for %i = 0 to 17 {
      %v = affine.load %bins[%i, symbol(%t)] : !bins
      affine.store %v, %out[symbol(%b), %i, symbol(%t)] : !out
    }
    gpu.return
  }
}
