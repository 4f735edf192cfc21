// The Walsh-Hadamard transform of each row: an FFT without twiddle factors.
// It reads the row in bit-reversed order, and then runs ten radix-2 stages.
// Launch with a block for each row.
!array = memref<32768x1024xf32>
!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
#reversed = affine_map<(n) -> (n mod 2 * 16 + n floordiv 2 mod 2 * 8 + n floordiv 4 mod 2 * 4
                               + n floordiv 8 mod 2 * 2 + n floordiv 16)>
gpu.module @kernels {
  gpu.func @butterfly(%in: !array {llvm.noalias}, %out: !array {llvm.noalias})
      kernel attributes {known_block_size = array<i32: 512, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c10 = arith.constant 10 : index
    %t = gpu.thread_id x
    %row = gpu.block_id x
    %tile = memref.alloc() : !tile
    affine.for %half = 0 to 2 {
      %n = affine.apply affine_map<(t, h) -> (h * 512 + t)>(%t, %half)
      %at:2 = affine.delinearize_index %n into (32, 32) : index, index
      %high = affine.apply #reversed(%at#1)
      %low = affine.apply #reversed(%at#0)
      %value = memref.load %in[%row, %n] : !array
      memref.store %value, %tile[%high, %low] : !tile
    }

    scf.for %stage = %c0 to %c10 step %c1 {
      gpu.barrier
      %span = arith.shli %c1, %stage : index
      %group = arith.shrui %t, %stage : index
      %skipped = arith.shli %group, %stage : index
      %first = arith.addi %t, %skipped : index
      %second = arith.xori %first, %span : index
      %p:2 = affine.delinearize_index %first into (32, 32) : index, index
      %q:2 = affine.delinearize_index %second into (32, 32) : index, index
      %a = memref.load %tile[%p#0, %p#1] : !tile
      %b = memref.load %tile[%q#0, %q#1] : !tile
      %sum = arith.addf %a, %b : f32
      %difference = arith.subf %a, %b : f32
      memref.store %sum, %tile[%p#0, %p#1] : !tile
      memref.store %difference, %tile[%q#0, %q#1] : !tile
    } {loop_annotation = #unrolled}

    gpu.barrier
    affine.for %half = 0 to 2 {
      %n = affine.apply affine_map<(t, h) -> (h * 512 + t)>(%t, %half)
      %at:2 = affine.delinearize_index %n into (32, 32) : index, index
      %value = memref.load %tile[%at#0, %at#1] : !tile
      memref.store %value, %out[%row, %n] : !array
    }
    gpu.return
  }
}
