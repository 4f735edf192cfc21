// The Cholesky factor of a symmetric 32x32 matrix of f64, given by its lower triangle, a matrix for each block.
// Adding 300 to the diagonal makes the matrix positive definite.
// Padded: rows are 1 element wider.
!matrices = memref<8192x32x32xf64>
!matrix = memref<32x33xf64, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @cholesky(%in: !matrices {llvm.noalias}, %out: !matrices {llvm.noalias})
      workgroup(%a: !matrix) kernel
      attributes {known_block_size = array<i32: 32, 4, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c31 = arith.constant 31 : index
    %c32 = arith.constant 32 : index
    %zero = arith.constant 0.0 : f64
    %shift = arith.constant 300.0 : f64
    %lane = gpu.thread_id x
    %warp = gpu.thread_id y
    %n = gpu.block_id x
    affine.for %step = 0 to 8 {
      %row = affine.apply affine_map<(w, s) -> (s * 4 + w)>(%warp, %step)
      %given = memref.load %in[%n, %row, %lane] : !matrices
      %on_diagonal = arith.cmpi eq, %row, %lane : index
      %extra = arith.select %on_diagonal, %shift, %zero : f64
      %value = arith.addf %given, %extra : f64
      memref.store %value, %a[%row, %lane] : !matrix
    }
    gpu.barrier

    // A lane has a row, and the warps share out the columns to the right of the pivot.
    // Columns are scaled only at the end, so that a step needs one barrier.
    scf.for %k = %c0 to %c31 step %c1 {
      %below = arith.cmpi ugt, %lane, %k : index
      scf.if %below {
        %pivot = memref.load %a[%k, %k] : !matrix
        %own = memref.load %a[%lane, %k] : !matrix
        %negated = arith.negf %own : f64
        %factor = arith.divf %negated, %pivot : f64
        %first = affine.apply affine_map<(k, w) -> (k + w + 1)>(%k, %warp)
        scf.for %col = %first to %c32 step %c4 {
          %inside = arith.cmpi ule, %col, %lane : index
          scf.if %inside {
            %other = memref.load %a[%col, %k] : !matrix
            %old = memref.load %a[%lane, %col] : !matrix
            %new = math.fma %factor, %other, %old : f64
            memref.store %new, %a[%lane, %col] : !matrix
          }
        }
      }
      gpu.barrier
    }

    %pivot = memref.load %a[%lane, %lane] : !matrix
    %scale = math.rsqrt %pivot : f64
    affine.for %step = 0 to 8 {
      %row = affine.apply affine_map<(w, s) -> (s * 4 + w)>(%warp, %step)
      %value = memref.load %a[%row, %lane] : !matrix
      %scaled = arith.mulf %value, %scale : f64
      %inside = arith.cmpi ule, %lane, %row : index
      %result = arith.select %inside, %scaled, %zero : f64
      memref.store %result, %out[%n, %row, %lane] : !matrices
    }
    gpu.return
  }
}
