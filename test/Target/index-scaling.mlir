// RUN: swz compile %s --emit=llvm | FileCheck %s

// A swizzled index is computed in bytes, so its partner costs one XOR and no shift.
// CHECK-LABEL: @partners
// CHECK: %[[BYTES:.*]] = xor i32
// CHECK-NEXT: %[[FIRST:.*]] = zext i32 %[[BYTES]] to i64
// CHECK-NEXT: getelementptr i8, ptr addrspace(3) @{{.*}}, i64 %[[FIRST]]
// CHECK: %[[FLIPPED:.*]] = xor i32 %[[BYTES]], 264
// CHECK-NEXT: %[[SECOND:.*]] = zext i32 %[[FLIPPED]] to i64
// CHECK-NEXT: getelementptr i8, ptr addrspace(3) @{{.*}}, i64 %[[SECOND]]
// CHECK-LABEL: @plain
// CHECK: getelementptr inbounds nuw double, ptr addrspace(3)
!tile = memref<1024xf64, #swz.xor<Swizzle<4, 0, 5>>, 3>
gpu.module @kernels {
  memref.global "private" @tile : !tile = uninitialized
  gpu.func @partners(%first: index) kernel {
    %tile = memref.get_global @tile : !tile
    %span = arith.constant 32 : index
    %second = arith.xori %first, %span : index
    %value = memref.load %tile[%first] : !tile
    memref.store %value, %tile[%second] : !tile
    gpu.return
  }
  gpu.func @plain(%at: index, %value: f64) workgroup(%own: memref<1024xf64, 3>) kernel {
    memref.store %value, %own[%at] : memref<1024xf64, 3>
    gpu.barrier
    %first = affine.load %own[0] : memref<1024xf64, 3>
    gpu.printf "%f", %first : f64
    gpu.return
  }
}
