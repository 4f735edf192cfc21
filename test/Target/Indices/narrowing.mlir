// RUN: swz compile %s --emit=llvm | FileCheck %s

gpu.module @kernels {
  // Neither end of a binary search passes the first upper end.
  // CHECK-LABEL: @binary_search
  // CHECK-NOT: phi i64
  // CHECK-COUNT-2: phi i32
  // CHECK-NOT: {{phi|icmp .*|lshr|select .*}} i64
  gpu.func @binary_search(%keys: memref<?xi32>, %key: i32) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %c64 = arith.constant 64 : index
    %at_least = arith.maxui %t, %c64 : index
    %first = arith.subi %at_least, %c64 : index
    %ends:2 = scf.while (%low = %first, %high = %t) : (index, index) -> (index, index) {
      %goes_on = arith.cmpi ult, %low, %high : index
      scf.condition(%goes_on) %low, %high : index, index
    } do {
    ^bb0(%low: index, %high: index):
      %sum = arith.addi %low, %high : index
      %middle = arith.shrui %sum, %c1 : index
      %found = memref.load %keys[%middle] : memref<?xi32>
      %is_below = arith.cmpi slt, %found, %key : i32
      %above = arith.addi %middle, %c1 : index
      %next_low = arith.select %is_below, %above, %low : index
      %next_high = arith.select %is_below, %high, %middle : index
      scf.yield %next_low, %next_high : index, index
    }
    memref.store %key, %keys[%ends#0] : memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: @unbounded
  // CHECK: phi i64
  // CHECK-NOT: trunc
  gpu.func @unbounded(%out: memref<?xi32>, %end: index, %x: i32) kernel {
    %c256 = arith.constant 256 : index
    %t = gpu.thread_id x
    scf.for %i = %t to %end step %c256 {
      memref.store %x, %out[%i] : memref<?xi32>
    }
    gpu.return
  }
}
