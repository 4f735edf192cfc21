#swizzle = #swz.xor<Swizzle<3, 2, 3>>
module {
  gpu.module @kernels {
    memref.global @global : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
    func.func private @read(%arg0: memref<32xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>, %arg1: index) -> vector<4xf32> {
      %0 = vector.load %arg0[%arg1] {alignment = 16 : i64} : memref<32xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>, vector<4xf32>
      return %0 : vector<4xf32>
    }
    gpu.func @allocations(%arg0: memref<?x32xf32>, %arg1: index) workgroup(%arg2 : memref<8x32xf32, strided<[36, 1]>, #gpu.address_space<workgroup>>) kernel {
      %c65536 = arith.constant 65536 : index
      %alloc = memref.alloc() : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      %alloca = memref.alloca() : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      %0 = memref.get_global @global : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      %1 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %view = memref.view %1[%c65536][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<8x32xf32, #gpu.address_space<workgroup>>
      %2 = swz.view %view : memref<8x32xf32, #gpu.address_space<workgroup>> to memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      %3 = vector.load %arg0[%arg1, %arg1] {alignment = 16 : i64} : memref<?x32xf32>, vector<4xf32>
      vector.store %3, %alloc[%arg1, %arg1] {alignment = 16 : i64} : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>, vector<4xf32>
      memref.copy %alloc, %alloca : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>> to memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      linalg.copy ins(%alloca : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>) outs(%0 : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>)
      memref.copy %0, %arg2 : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>> to memref<8x32xf32, strided<[36, 1]>, #gpu.address_space<workgroup>>
      memref.copy %arg2, %2 : memref<8x32xf32, strided<[36, 1]>, #gpu.address_space<workgroup>> to memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      %subview = memref.subview %2[%arg1, 0] [1, 32] [1, 1] : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>> to memref<32xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>
      %4 = func.call @read(%subview, %arg1) : (memref<32xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>, index) -> vector<4xf32>
      vector.store %4, %arg0[%arg1, %arg1] : memref<?x32xf32>, vector<4xf32>
      memref.dealloc %alloc : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      gpu.return
    }
  }
  func.func @host(%arg0: memref<f32>, %arg1: f32) {
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    gpu.launch blocks(%arg2, %arg3, %arg4) in (%arg8 = %c7, %arg9 = %c1, %arg10 = %c1) threads(%arg5, %arg6, %arg7) in (%arg11 = %c7, %arg12 = %c1, %arg13 = %c1) workgroup(%arg14 : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>) {
      memref.store %arg1, %arg14[%arg5, %arg2] : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      gpu.barrier
      %0 = memref.load %arg14[%arg2, %arg5] : memref<8x32xf32, #swizzle, #gpu.address_space<workgroup>>
      memref.store %0, %arg0[] : memref<f32>
      gpu.terminator
    }
    gpu.launch blocks(%arg2, %arg3, %arg4) in (%arg8 = %c1, %arg9 = %c1, %arg10 = %c1) threads(%arg5, %arg6, %arg7) in (%arg11 = %c1, %arg12 = %c1, %arg13 = %c1) {
      memref.store %arg1, %arg0[] : memref<f32>
      gpu.terminator
    }
    return
  }
}

