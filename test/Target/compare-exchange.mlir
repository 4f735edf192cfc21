// RUN: swz compile %s --emit=llvm | FileCheck %s --implicit-check-not='call i32'

// CHECK: %[[A:.*]] = load i32
// CHECK: %[[B:.*]] = load i32
// CHECK: %[[LESS:.*]] = icmp slt i32 %[[A]], %[[B]]
// CHECK: %[[SWAPS:.*]] = xor i1 %[[LESS]]
// CHECK: select i1 %[[SWAPS]], i32 %[[B]], i32 %[[A]]
// CHECK: select i1 %{{.*}}, i32 %[[A]], i32 %[[B]]
gpu.module @kernels {
  gpu.func @order(%pair: memref<2xi32>, %direction: i32) kernel {
    %zero = arith.constant 0 : i32
    %ascends = arith.cmpi eq, %direction, %zero : i32
    %a = affine.load %pair[0] : memref<2xi32>
    %b = affine.load %pair[1] : memref<2xi32>
    %least = arith.minsi %a, %b : i32
    %most = arith.maxsi %a, %b : i32
    %first = arith.select %ascends, %least, %most : i32
    %second = arith.select %ascends, %most, %least : i32
    affine.store %first, %pair[0] : memref<2xi32>
    affine.store %second, %pair[1] : memref<2xi32>
    gpu.return
  }
}
