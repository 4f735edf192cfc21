// RUN: swz compile %s --arch=sm_90 -o %t.ptx && FileCheck %s --implicit-check-not=16x2 < %t.ptx
// RUN: swz conflicts %t.ptx --block=32

// ptxas can drop the constant of an add.s16x2, so each half is added by itself.
// CHECK: add.s16 %half0, %half0, %half2; add.s16 %half1, %half1, %half3;
gpu.module @m {
  gpu.func @k(%pairs: memref<2xi16> {llvm.align = 4}) kernel {
    %c0 = arith.constant 0 : index
    %steps = arith.constant dense<[5, 7]> : vector<2xi16>
    %pair = vector.load %pairs[%c0] {alignment = 4} : memref<2xi16>, vector<2xi16>
    %sum = arith.addi %pair, %steps : vector<2xi16>
    vector.store %sum, %pairs[%c0] {alignment = 4} : memref<2xi16>, vector<2xi16>
    gpu.return
  }
}
