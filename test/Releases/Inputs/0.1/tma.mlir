#swizzle = #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0], hasLeadingOffset = true}>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @transpose(%input: !nvgpu.tensormap.descriptor<tensor = memref<64x32xf32, #gpu.address_space<workgroup>>, swizzle = swizzle_128b, l2promo = l2promo_128b, oob = zero, interleave = none> {swz.tensor = memref<64x64xf32>}, %output: !nvgpu.tensormap.descriptor<tensor = memref<64x32xf32, #gpu.address_space<workgroup>>, swizzle = swizzle_128b, l2promo = l2promo_128b, oob = zero, interleave = none> {swz.tensor = memref<64x64xf32>}) kernel attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %c3_i32 = arith.constant 3 : i32
      %c1_i32 = arith.constant 1 : i32
      %c2_i32 = arith.constant 2 : i32
      %c4_i32 = arith.constant 4 : i32
      %c15_i32 = arith.constant 15 : i32
      %c10000000 = arith.constant 10000000 : index
      %false = arith.constant false
      %c1 = arith.constant 1 : index
      %c0_i32 = arith.constant 0 : i32
      %c16384 = arith.constant 16384 : index
      %c0 = arith.constant 0 : index
      %pool = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %view = memref.view %pool[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<64x64xf32, #gpu.address_space<workgroup>>
      %source = swz.view %view : memref<64x64xf32, #gpu.address_space<workgroup>> to memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>
      %view_0 = memref.view %pool[%c16384][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<64x64xf32, #gpu.address_space<workgroup>>
      %target = swz.view %view_0 : memref<64x64xf32, #gpu.address_space<workgroup>> to memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>
      %landed = nvgpu.mbarrier.create -> <memorySpace = #gpu.address_space<workgroup>>
      %thread_id_x = gpu.thread_id  x
      %thread = arith.index_castui %thread_id_x : index to i32
      %is_leader = arith.cmpi eq, %thread, %c0_i32 : i32
      scf.if %is_leader {
        nvgpu.mbarrier.init %landed[%c0], %c1 : <memorySpace = #gpu.address_space<workgroup>>
        nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
        nvgpu.mbarrier.arrive.expect_tx %landed[%c0], %c16384 : <memorySpace = #gpu.address_space<workgroup>>
        swz.tma_load %input[%c0, %c0], %landed[%c0] to %source : !nvgpu.tensormap.descriptor<tensor = memref<64x32xf32, #gpu.address_space<workgroup>>, swizzle = swizzle_128b, l2promo = l2promo_128b, oob = zero, interleave = none>, !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>> -> memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      nvgpu.mbarrier.try_wait.parity %landed[%c0], %false, %c10000000 : <memorySpace = #gpu.address_space<workgroup>>
      %0 = arith.andi %thread, %c15_i32 : i32
      %1 = arith.shrui %thread, %c4_i32 : i32
      %2 = arith.addi %1, %0 overflow<nsw> : i32
      %3 = arith.andi %2, %c15_i32 : i32
      %r = arith.shli %3, %c2_i32 : i32
      %c = arith.shli %0, %c2_i32 : i32
      %cst = arith.constant dense<0.000000e+00> : vector<4x4xf32>
      %4 = arith.index_castui %r : i32 to index
      %5 = arith.index_castui %c : i32 to index
      %6 = vector.load %source[%4, %5] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      %7 = vector.insert %6, %cst [0] : vector<4xf32> into vector<4x4xf32>
      %8 = arith.addi %r, %c1_i32 overflow<nsw> : i32
      %9 = arith.index_castui %8 : i32 to index
      %10 = arith.index_castui %c : i32 to index
      %11 = vector.load %source[%9, %10] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      %12 = vector.insert %11, %7 [1] : vector<4xf32> into vector<4x4xf32>
      %13 = arith.addi %r, %c2_i32 overflow<nsw> : i32
      %14 = arith.index_castui %13 : i32 to index
      %15 = arith.index_castui %c : i32 to index
      %16 = vector.load %source[%14, %15] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      %17 = vector.insert %16, %12 [2] : vector<4xf32> into vector<4x4xf32>
      %18 = arith.addi %r, %c3_i32 overflow<nsw> : i32
      %19 = arith.index_castui %18 : i32 to index
      %20 = arith.index_castui %c : i32 to index
      %21 = vector.load %source[%19, %20] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      %22 = vector.insert %21, %17 [3] : vector<4xf32> into vector<4x4xf32>
      %turned = vector.transpose %22, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
      %23 = vector.extract %turned[0] : vector<4xf32> from vector<4x4xf32>
      %24 = arith.index_castui %c : i32 to index
      %25 = arith.index_castui %r : i32 to index
      vector.store %23, %target[%24, %25] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      %26 = vector.extract %turned[1] : vector<4xf32> from vector<4x4xf32>
      %27 = arith.addi %c, %c1_i32 overflow<nsw> : i32
      %28 = arith.index_castui %27 : i32 to index
      %29 = arith.index_castui %r : i32 to index
      vector.store %26, %target[%28, %29] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      %30 = vector.extract %turned[2] : vector<4xf32> from vector<4x4xf32>
      %31 = arith.addi %c, %c2_i32 overflow<nsw> : i32
      %32 = arith.index_castui %31 : i32 to index
      %33 = arith.index_castui %r : i32 to index
      vector.store %30, %target[%32, %33] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      %34 = vector.extract %turned[3] : vector<4xf32> from vector<4x4xf32>
      %35 = arith.addi %c, %c3_i32 overflow<nsw> : i32
      %36 = arith.index_castui %35 : i32 to index
      %37 = arith.index_castui %r : i32 to index
      vector.store %34, %target[%36, %37] {alignment = 16 : i64} : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
      gpu.barrier
      scf.if %is_leader {
        swz.tma_store %target to %output[%c0, %c0] : memref<64x64xf32, #swizzle, #gpu.address_space<workgroup>> -> !nvgpu.tensormap.descriptor<tensor = memref<64x32xf32, #gpu.address_space<workgroup>>, swizzle = swizzle_128b, l2promo = l2promo_128b, oob = zero, interleave = none>
        nvvm.cp.async.bulk.commit.group
        nvvm.cp.async.bulk.wait_group 0 {read}
      }
      gpu.return
    }
  }
}
