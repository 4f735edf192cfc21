// Four rounds of the recursive filter v[n] += v[n-1] / 4 along x, y and z of a 16x16x16 brick, a brick for each block.
// A thread filters one line along each axis.
// Padded: 4 elements follow every second row, and 16 more every plane.
!bricks = memref<8192x16x16x16xf32>
!brick = memref<16x304xf32, #gpu.address_space<workgroup>>
#padded = affine_map<(y, x) -> (y * 16 + y floordiv 2 * 4 + x)>
gpu.module @kernels {
  gpu.func @filter3d(%in: !bricks {llvm.noalias}, %out: !bricks {llvm.noalias})
      workgroup(%brick: !brick) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %zero = arith.constant 0.0 : f32
    %decay = arith.constant 0.25 : f32
    %i = gpu.thread_id x
    %j = gpu.thread_id y
    %n = gpu.block_id x
    %own = affine.apply #padded(%j, %i)
    scf.for %z = %c0 to %c16 step %c1 {
      %value = memref.load %in[%n, %z, %j, %i] : !bricks
      memref.store %value, %brick[%z, %own] : !brick
    }
    gpu.barrier

    scf.for %round = %c0 to %c4 step %c1 {
      %last_x = scf.for %x = %c0 to %c16 step %c1 iter_args(%before = %zero) -> f32 {
        %at = affine.apply #padded(%i, %x)
        %value = memref.load %brick[%j, %at] : !brick
        %filtered = math.fma %before, %decay, %value : f32
        memref.store %filtered, %brick[%j, %at] : !brick
        scf.yield %filtered : f32
      }
      gpu.barrier
      %last_y = scf.for %y = %c0 to %c16 step %c1 iter_args(%before = %zero) -> f32 {
        %at = affine.apply #padded(%y, %i)
        %value = memref.load %brick[%j, %at] : !brick
        %filtered = math.fma %before, %decay, %value : f32
        memref.store %filtered, %brick[%j, %at] : !brick
        scf.yield %filtered : f32
      }
      gpu.barrier
      %last_z = scf.for %z = %c0 to %c16 step %c1 iter_args(%before = %zero) -> f32 {
        %value = memref.load %brick[%z, %own] : !brick
        %filtered = math.fma %before, %decay, %value : f32
        memref.store %filtered, %brick[%z, %own] : !brick
        scf.yield %filtered : f32
      }
      gpu.barrier
    }

    scf.for %z = %c0 to %c16 step %c1 {
      %value = memref.load %brick[%z, %own] : !brick
      memref.store %value, %out[%n, %z, %j, %i] : !bricks
    }
    gpu.return
  }
}
