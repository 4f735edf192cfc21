// A selective scan with 32 states and a gate for each step. A thread has two channels; the steps in each chunk are read
// at run time. B and C are transposed on their way into shared memory.
!x = memref<128x2048x256xf16>
!gate = memref<128x256xf32>
!b = memref<128x32x256xf32>
!lengths = memref<128x8xi32>
!xs = memref<128x32xf16, #gpu.address_space<workgroup>>
!gates = memref<32xf32, #gpu.address_space<workgroup>>
!bs = memref<32x32xf32, #gpu.address_space<workgroup>>
!state = memref<2x32xf32>
!x_part = memref<128x32xf16, strided<[256, 1], offset: ?>>
!b_part = memref<32x32xf32, strided<[256, 1], offset: ?>>
!b_transposed = memref<32x32xf32, strided<[1, 256], offset: ?>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @selective_scan(%x: !x {llvm.noalias, llvm.align = 16}, %gate: !gate {llvm.noalias},
                           %b: !b {llvm.noalias, llvm.align = 16}, %c: !b {llvm.noalias, llvm.align = 16},
                           %lengths: !lengths {llvm.noalias}, %out: !x {llvm.noalias, llvm.align = 16})
      workgroup(%xs: !xs, %gates: !gates, %bs: !bs, %cs: !bs) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 16, 128, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c25 = arith.constant 25 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %seven = arith.constant 7 : i32
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %t = gpu.thread_id x
    %bx = gpu.block_id x
    %batch = gpu.block_id y
    %channel = arith.muli %bx, %c128 : index
    %other = arith.addi %t, %c64 : index
    %state = memref.alloca() : !state
    scf.for %s = %c0 to %c32 step %c1 {
      memref.store %zero, %state[%c0, %s] : !state
      memref.store %zero, %state[%c1, %s] : !state
    } {loop_annotation = #unrolled}
    scf.for %chunk = %c0 to %c8 step %c1 {
      %start = arith.muli %chunk, %c32 : index
      %x_part = memref.subview %x[%batch, %channel, %start] [1, 128, 32] [1, 1, 1] : !x to !x_part
      %b_part = memref.subview %b[%batch, 0, %start] [1, 32, 32] [1, 1, 1] : !b to !b_part
      %c_part = memref.subview %c[%batch, 0, %start] [1, 32, 32] [1, 1, 1] : !b to !b_part
      %b_transposed = memref.transpose %b_part (i, j) -> (j, i) : !b_part to !b_transposed
      %c_transposed = memref.transpose %c_part (i, j) -> (j, i) : !b_part to !b_transposed
      swz.copy %x_part, %xs : !x_part to !xs
      swz.copy %b_transposed, %bs : !b_transposed to !bs
      swz.copy %c_transposed, %cs : !b_transposed to !bs
      %has_gate = arith.cmpi ult, %t, %c32 : index
      scf.if %has_gate {
        %at = arith.addi %start, %t : index
        %raw = memref.load %gate[%batch, %at] : !gate
        %square = math.fma %raw, %raw, %one : f32
        %decay = arith.divf %one, %square : f32
        memref.store %decay, %gates[%t] : !gates
      }
      gpu.barrier

      %length = memref.load %lengths[%batch, %chunk] : !lengths
      %low_bits = arith.andi %length, %seven : i32
      %extra = arith.index_castui %low_bits : i32 to index
      %steps = arith.addi %extra, %c25 : index
      scf.for %i = %c0 to %steps step %c1 {
        %decay = memref.load %gates[%i] : !gates
        %half0 = memref.load %xs[%t, %i] : !xs
        %half1 = memref.load %xs[%other, %i] : !xs
        %x0 = arith.extf %half0 : f16 to f32
        %x1 = arith.extf %half1 : f16 to f32
        %y:2 = scf.for %s = %c0 to %c32 step %c1 iter_args(%sum0 = %zero, %sum1 = %zero) -> (f32, f32) {
          %b_value = memref.load %bs[%i, %s] : !bs
          %c_value = memref.load %cs[%i, %s] : !bs
          %old0 = memref.load %state[%c0, %s] : !state
          %old1 = memref.load %state[%c1, %s] : !state
          %input0 = arith.mulf %b_value, %x0 : f32
          %input1 = arith.mulf %b_value, %x1 : f32
          %new0 = math.fma %decay, %old0, %input0 : f32
          %new1 = math.fma %decay, %old1, %input1 : f32
          memref.store %new0, %state[%c0, %s] : !state
          memref.store %new1, %state[%c1, %s] : !state
          %next0 = math.fma %c_value, %new0, %sum0 : f32
          %next1 = math.fma %c_value, %new1, %sum1 : f32
          scf.yield %next0, %next1 : f32, f32
        } {loop_annotation = #unrolled}
        %y0 = arith.truncf %y#0 : f32 to f16
        %y1 = arith.truncf %y#1 : f32 to f16
        memref.store %y0, %xs[%t, %i] : !xs
        memref.store %y1, %xs[%other, %i] : !xs
      }
      gpu.barrier
      %out_part = memref.subview %out[%batch, %channel, %start] [1, 128, 32] [1, 1, 1] : !x to !x_part
      swz.copy %xs, %out_part : !xs to !x_part
      gpu.barrier
    }
    gpu.return
  }
}
