// Four rounds of the recursive filter v[n] += v[n-1] / 4 along x, y and z of a 16x16x16 brick, a brick for each block.
// A thread filters one line along each axis.
!bricks = memref<8192x16x16x16xf32>
!brick = memref<16x16x16xf32, #gpu.address_space<workgroup>>
!part = memref<16x16x16xf32, strided<[256, 16, 1], offset: ?>>
gpu.module @kernels {
  gpu.func @filter3d(%in: !bricks {llvm.noalias, llvm.align = 16}, %out: !bricks {llvm.noalias, llvm.align = 16})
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
    %from = memref.subview %in[%n, 0, 0, 0] [1, 16, 16, 16] [1, 1, 1, 1] : !bricks to !part
    swz.copy %from, %brick : !part to !brick
    gpu.barrier

    scf.for %round = %c0 to %c4 step %c1 {
      %last_x = scf.for %x = %c0 to %c16 step %c1 iter_args(%before = %zero) -> f32 {
        %value = memref.load %brick[%j, %i, %x] : !brick
        %filtered = math.fma %before, %decay, %value : f32
        memref.store %filtered, %brick[%j, %i, %x] : !brick
        scf.yield %filtered : f32
      }
      gpu.barrier
      %last_y = scf.for %y = %c0 to %c16 step %c1 iter_args(%before = %zero) -> f32 {
        %value = memref.load %brick[%j, %y, %i] : !brick
        %filtered = math.fma %before, %decay, %value : f32
        memref.store %filtered, %brick[%j, %y, %i] : !brick
        scf.yield %filtered : f32
      }
      gpu.barrier
      %last_z = scf.for %z = %c0 to %c16 step %c1 iter_args(%before = %zero) -> f32 {
        %value = memref.load %brick[%z, %j, %i] : !brick
        %filtered = math.fma %before, %decay, %value : f32
        memref.store %filtered, %brick[%z, %j, %i] : !brick
        scf.yield %filtered : f32
      }
      gpu.barrier
    }

    %to = memref.subview %out[%n, 0, 0, 0] [1, 16, 16, 16] [1, 1, 1, 1] : !bricks to !part
    swz.copy %brick, %to : !brick to !part
    gpu.return
  }
}
