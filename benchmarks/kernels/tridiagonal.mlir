// Solves a[i] x[i-1] + b[i] x[i] + c[i] x[i+1] = d[i] on 513 points by cyclic reduction, a system for each block.
// The two ends are fixed at x = d. Adding 25 to b makes the system diagonally dominant.
!array = memref<16384x513xf32>
!line = memref<513xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @tridiagonal(%lower: !array {llvm.noalias}, %diagonal: !array {llvm.noalias}, %upper: !array {llvm.noalias},
                        %rhs: !array {llvm.noalias}, %out: !array {llvm.noalias})
      workgroup(%a: !line, %b: !line, %c: !line, %d: !line) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 16384, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c9 = arith.constant 9 : index
    %c512 = arith.constant 512 : index
    %shift = arith.constant 25.0 : f32
    %t = gpu.thread_id x
    %system = gpu.block_id x
    affine.for %base = 0 to 513 step 256 {
      %i = arith.addi %base, %t : index
      %inside = arith.cmpi ule, %i, %c512 : index
      scf.if %inside {
        %ai = memref.load %lower[%system, %i] : !array
        %given = memref.load %diagonal[%system, %i] : !array
        %ci = memref.load %upper[%system, %i] : !array
        %di = memref.load %rhs[%system, %i] : !array
        %bi = arith.addf %given, %shift : f32
        memref.store %ai, %a[%i] : !line
        memref.store %bi, %b[%i] : !line
        memref.store %ci, %c[%i] : !line
        memref.store %di, %d[%i] : !line
      }
    }

    // Every second equation that is left absorbs its two neighbours.
    %even = affine.apply affine_map<(t) -> (2 * t + 2)>(%t)
    scf.for %level = %c0 to %c8 step %c1 {
      gpu.barrier
      %i = arith.shli %even, %level : index
      %active = arith.cmpi ult, %i, %c512 : index
      scf.if %active {
        %stride = arith.shli %c1, %level : index
        %l = arith.subi %i, %stride : index
        %r = arith.addi %i, %stride : index
        %al = memref.load %a[%l] : !line
        %bl = memref.load %b[%l] : !line
        %cl = memref.load %c[%l] : !line
        %dl = memref.load %d[%l] : !line
        %ai = memref.load %a[%i] : !line
        %bi = memref.load %b[%i] : !line
        %ci = memref.load %c[%i] : !line
        %di = memref.load %d[%i] : !line
        %ar = memref.load %a[%r] : !line
        %br = memref.load %b[%r] : !line
        %cr = memref.load %c[%r] : !line
        %dr = memref.load %d[%r] : !line
        %minus_a = arith.negf %ai : f32
        %minus_c = arith.negf %ci : f32
        %p = arith.divf %minus_a, %bl : f32
        %q = arith.divf %minus_c, %br : f32
        %new_a = arith.mulf %p, %al : f32
        %new_c = arith.mulf %q, %cr : f32
        %half_b = math.fma %p, %cl, %bi : f32
        %new_b = math.fma %q, %ar, %half_b : f32
        %half_d = math.fma %p, %dl, %di : f32
        %new_d = math.fma %q, %dr, %half_d : f32
        memref.store %new_a, %a[%i] : !line
        memref.store %new_b, %b[%i] : !line
        memref.store %new_c, %c[%i] : !line
        memref.store %new_d, %d[%i] : !line
      }
    } {loop_annotation = #unrolled}

    // Each unknown follows from two that are known, and takes the place of its d.
    %odd = affine.apply affine_map<(t) -> (2 * t + 1)>(%t)
    scf.for %step = %c0 to %c9 step %c1 {
      gpu.barrier
      %level = arith.subi %c8, %step : index
      %i = arith.shli %odd, %level : index
      %active = arith.cmpi ult, %i, %c512 : index
      scf.if %active {
        %stride = arith.shli %c1, %level : index
        %l = arith.subi %i, %stride : index
        %r = arith.addi %i, %stride : index
        %xl = memref.load %d[%l] : !line
        %xr = memref.load %d[%r] : !line
        %ai = memref.load %a[%i] : !line
        %bi = memref.load %b[%i] : !line
        %ci = memref.load %c[%i] : !line
        %di = memref.load %d[%i] : !line
        %left = arith.mulf %ai, %xl : f32
        %both = math.fma %ci, %xr, %left : f32
        %rest = arith.subf %di, %both : f32
        %x = arith.divf %rest, %bi : f32
        memref.store %x, %d[%i] : !line
      }
    } {loop_annotation = #unrolled}

    gpu.barrier
    affine.for %base = 0 to 513 step 256 {
      %i = arith.addi %base, %t : index
      %inside = arith.cmpi ule, %i, %c512 : index
      scf.if %inside {
        %x = memref.load %d[%i] : !line
        memref.store %x, %out[%system, %i] : !array
      }
    }
    gpu.return
  }
}
