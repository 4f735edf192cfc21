// RUN: swz compile %s --arch=sm_90 -o %t.ptx && FileCheck %s --implicit-check-not=16x2 < %t.ptx
// RUN: swz conflicts %t.ptx --kernel=packed_add --block=32
// RUN: swz conflicts %t.ptx --kernel=high_product --block=32
// RUN: swz conflicts %t.ptx --kernel=negative_loop --block=32

// ptxas can drop the constant of an add.s16x2, so each half is added by itself.
// CHECK: add.s16 %half0, %half0, %half2; add.s16 %half1, %half1, %half3;
gpu.module @m {
  gpu.func @packed_add(%pairs: memref<2xi16> {llvm.align = 4}) kernel {
    %c0 = arith.constant 0 : index
    %steps = arith.constant dense<[5, 7]> : vector<2xi16>
    %pair = vector.load %pairs[%c0] {alignment = 4} : memref<2xi16>, vector<2xi16>
    %sum = arith.addi %pair, %steps : vector<2xi16>
    vector.store %sum, %pairs[%c0] {alignment = 4} : memref<2xi16>, vector<2xi16>
    gpu.return
  }

  // ptxas can confuse the addends of products with multiples of 2^32.
  // CHECK-LABEL: .entry high_product
  // CHECK: mul.lo.u32 %high, %high, 3; mov.b64 %wide, {0, %high}; add.s64 %rd{{[0-9]+}}, %wide, 21474836480;
  gpu.func @high_product(%x: i64, %out: memref<i64>) kernel {
    %factor = arith.constant 0x300000000 : i64
    %addend = arith.constant 0x500000000 : i64
    %product = arith.muli %x, %factor : i64
    %sum = arith.addi %product, %addend : i64
    memref.store %sum, %out[] : memref<i64>
    gpu.return
  }

  // ptxas can turn the unsigned i < -6 into i + 4 < -2, which also holds for i = -4.
  // CHECK-LABEL: .entry negative_loop
  // CHECK: not.b32 %flipped, %r{{[0-9]+}}; setp.gt.u32 %p{{[0-9]+}}, %flipped, 5;
  gpu.func @negative_loop(%out: memref<?xi32>, %x: i32) kernel {
    %start = arith.constant -800 : index
    %end = arith.constant -2 : index
    %step = arith.constant 4 : index
    scf.for %i = %start to %end step %step {
      %square = arith.muli %i, %i : index
      memref.store %x, %out[%square] : memref<?xi32>
    } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
    gpu.return
  }
}
