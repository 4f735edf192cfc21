// RUN: swz compile %s --manifest=%t.json -o %t.ptx
// RUN: FileCheck %s --implicit-check-not=malloc < %t.ptx
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o /dev/null %}
// RUN: swz compile %s --emit=llvm | FileCheck %s --check-prefix=LLVM
// RUN: swz compile %s --emit=nvvm | mlir-opt | FileCheck %s --check-prefix=NVVM
// RUN: %if ptxas %{ swz compile %s --emit=cubin --arch=sm_80 -o %t.cubin && grep -a ELF %t.cubin > /dev/null %}
// LLVM: define ptx_kernel void @allocations
// NVVM: llvm.func @allocations({{.*}} nvvm.kernel

!tile = memref<8x32xf32, #swz.xor<Swizzle<3, 2, 3>>, #gpu.address_space<workgroup>>
!padded = memref<8x32xf32, strided<[36, 1]>, #gpu.address_space<workgroup>>
!plain = memref<8x32xf32, #gpu.address_space<workgroup>>
!pool = memref<?xi8, #gpu.address_space<workgroup>>
!row = memref<32xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>

// CHECK-DAG: .extern .shared .align 1024 .b8 dynamic_shared[];
// CHECK-LABEL: .entry allocations(
// CHECK-COUNT-3: .shared .align 16 .b8 {{.*}}[1024];
// CHECK: st.shared.v{{2.b64|4.b32}}
// JSON: "name": "allocations"
// JSON-NEXT: "grid": null
// JSON: "dynamicSharedBytes": 66560
// 4208 bytes of arrays, and then the gap up to the pool's alignment.
// JSON-NEXT: "staticSharedBytes": 5120
// JSON: "kind": "buffer"
// JSON: "shape": [
// JSON-NEXT: null,
// JSON: "alignment": 16
// JSON-NEXT: "written": true
// JSON: "kind": "size"
// JSON: "kind": "scalar"
// JSON-NEXT: "type": "index"
gpu.module @kernels {
  memref.global @global : !tile

  func.func private @read(%row: !row, %i: index) -> vector<4xf32> {
    %v = vector.load %row[%i] {alignment = 16} : !row, vector<4xf32>
    return %v : vector<4xf32>
  }

  gpu.func @allocations(%data: memref<?x32xf32>, %i: index) workgroup(%padded: !padded) kernel {
    %start = arith.constant 65536 : index
    %alloc = memref.alloc() : !tile
    %alloca = memref.alloca() : !tile
    %global = memref.get_global @global : !tile
    %pool = gpu.dynamic_shared_memory : !pool
    %bytes = memref.view %pool[%start][] : !pool to !plain
    %dynamic = swz.view %bytes : !plain to !tile
    %v = vector.load %data[%i, %i] {alignment = 16} : memref<?x32xf32>, vector<4xf32>
    vector.store %v, %alloc[%i, %i] {alignment = 16} : !tile, vector<4xf32>
    memref.copy %alloc, %alloca : !tile to !tile
    linalg.copy ins(%alloca : !tile) outs(%global : !tile)
    memref.copy %global, %padded : !tile to !padded
    memref.copy %padded, %dynamic : !padded to !tile
    %row = memref.subview %dynamic[%i, 0] [1, 32] [1, 1] : !tile to !row
    %w = func.call @read(%row, %i) : (!row, index) -> vector<4xf32>
    vector.store %w, %data[%i, %i] : memref<?x32xf32>, vector<4xf32>
    memref.dealloc %alloc : !tile
    gpu.return
  }
}

// Both launches are outlined under one name.
// CHECK: .entry host_kernel(
// CHECK: .entry host_kernel_{{[0-9]+}}(
// JSON: "name": "host_kernel"
// JSON-NEXT: "grid": [
// JSON-NEXT: 7,
// JSON: "name": "host_kernel_
func.func @host(%out: memref<f32>, %v: f32) {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c7, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c7, %sy = %c1, %sz = %c1) workgroup(%t: !tile) {
    memref.store %v, %t[%x, %bx] : !tile
    gpu.barrier
    %w = memref.load %t[%bx, %x] : !tile
    memref.store %w, %out[] : memref<f32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %v, %out[] : memref<f32>
    gpu.terminator
  }
  return
}
