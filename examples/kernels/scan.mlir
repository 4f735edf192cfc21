// An exclusive prefix sum of each row, by a sweep up a tree and a sweep down.
// The stride between lanes doubles at each level of the tree.
// Launch with a block for each row.
!array = memref<32768x1024xi32>
!tile = memref<32x32xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @scan(%in: !array {llvm.noalias}, %out: !array {llvm.noalias})
      kernel attributes {known_block_size = array<i32: 512, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    %c10 = arith.constant 10 : index
    %c31 = arith.constant 31 : index
    %c512 = arith.constant 512 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %row = gpu.block_id x
    %tile = memref.alloc() : !tile
    %odd = affine.apply affine_map<(t) -> (2 * t + 1)>(%t)
    affine.for %half = 0 to 2 {
      %n = affine.apply affine_map<(t, h) -> (h * 512 + t)>(%t, %half)
      %at:2 = affine.delinearize_index %n into (32, 32) : index, index
      %value = memref.load %in[%row, %n] : !array
      memref.store %value, %tile[%at#0, %at#1] : !tile
    }

    scf.for %level = %c0 to %c10 step %c1 {
      gpu.barrier
      %nodes = arith.shrui %c512, %level : index
      %active = arith.cmpi ult, %t, %nodes : index
      scf.if %active {
        %stride = arith.shli %c1, %level : index
        %end = arith.muli %odd, %stride : index
        %left = arith.subi %end, %c1 : index
        %right = arith.addi %left, %stride : index
        %l:2 = affine.delinearize_index %left into (32, 32) : index, index
        %r:2 = affine.delinearize_index %right into (32, 32) : index, index
        %a = memref.load %tile[%l#0, %l#1] : !tile
        %b = memref.load %tile[%r#0, %r#1] : !tile
        %sum = arith.addi %a, %b : i32
        memref.store %sum, %tile[%r#0, %r#1] : !tile
      }
    } {loop_annotation = #unrolled}
    %is_first = arith.cmpi eq, %t, %c0 : index
    scf.if %is_first {
      memref.store %zero, %tile[%c31, %c31] : !tile
    }
    scf.for %step = %c0 to %c10 step %c1 {
      gpu.barrier
      %nodes = arith.shli %c1, %step : index
      %active = arith.cmpi ult, %t, %nodes : index
      scf.if %active {
        %level = arith.subi %c9, %step : index
        %stride = arith.shli %c1, %level : index
        %end = arith.muli %odd, %stride : index
        %left = arith.subi %end, %c1 : index
        %right = arith.addi %left, %stride : index
        %l:2 = affine.delinearize_index %left into (32, 32) : index, index
        %r:2 = affine.delinearize_index %right into (32, 32) : index, index
        %a = memref.load %tile[%l#0, %l#1] : !tile
        %b = memref.load %tile[%r#0, %r#1] : !tile
        %sum = arith.addi %a, %b : i32
        memref.store %b, %tile[%l#0, %l#1] : !tile
        memref.store %sum, %tile[%r#0, %r#1] : !tile
      }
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
