// RUN: swz compile %s --emit=llvm | FileCheck %s

// Elements whose indices differ by a constant XOR share one shift to bytes.
// CHECK-LABEL: @partners
// CHECK: %[[BYTES:.*]] = shl i32 %{{.*}}, 3
// CHECK: %[[FIRST:.*]] = zext i32 %[[BYTES]] to i64
// CHECK: getelementptr i8, ptr addrspace(3) @{{.*}}, i64 %[[FIRST]]
// CHECK: %[[FLIPPED:.*]] = xor i32 %[[BYTES]], 264
// CHECK: %[[SECOND:.*]] = zext i32 %[[FLIPPED]] to i64
// CHECK: getelementptr i8, ptr addrspace(3) @{{.*}}, i64 %[[SECOND]]
// CHECK-LABEL: @alone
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
  gpu.func @alone(%at: index, %value: f64) kernel {
    %tile = memref.get_global @tile : !tile
    memref.store %value, %tile[%at] : !tile
    gpu.return
  }
}
