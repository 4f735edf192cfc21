// RUN: swz-opt %s --swz-carry-matrices | FileCheck %s
// RUN: swz compile %s | FileCheck %s --check-prefix=PTX

// CHECK: scf.for {{.*}} -> (!llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>)
// PTX: wmma.mma.sync
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
gpu.module @kernels {
  gpu.func @sum(%in: memref<?xf16>, %out: memref<256xf32>, %first: index, %end: index, %step: index) kernel {
    %zero = arith.constant 0.0 : f32
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !c
    %sum = scf.for %k = %first to %end step %step iter_args(%c = %zeros) -> !c {
      %a = gpu.subgroup_mma_load_matrix %in[%k] {leadDimension = 16 : index} : memref<?xf16> -> !a
      %b = gpu.subgroup_mma_load_matrix %in[%k] {leadDimension = 16 : index} : memref<?xf16> -> !b
      %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
      scf.yield %d : !c
    }
    gpu.subgroup_mma_store_matrix %sum, %out[%first] {leadDimension = 16 : index} : !c, memref<256xf32>
    gpu.return
  }
}
