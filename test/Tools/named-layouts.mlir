// --layout gives a shared buffer any layout, by the name that it has in the text.
// DEFINE: %{count} = swz conflicts %s --kernel=columns
// DEFINE: %{verify} = swz verify %s --device=cpu

// RUN: %{count} | FileCheck %s -DCOUNT=66
// RUN: %{count} --layout=tile=none | FileCheck %s -DCOUNT=128
// RUN: %{count} --layout='table=strided<[33, 1]>' | FileCheck %s -DCOUNT=35
// RUN: %{count} --layout=tile=none --layout=table=auto | FileCheck %s -DCOUNT=97
// RUN: %{count} --layout=tile=none --auto-swizzle | FileCheck %s -DCOUNT=66
// RUN: %{count} --layout='table=lambda i, j: i * 32 + (i + j) %% 32' | FileCheck %s -DCOUNT=35
// CHECK: @columns, for each block of 32x1x1 threads: [[COUNT]] wavefronts

// No encoding expresses this function. It also makes the buffer larger, and reaches the helper's view.
// RUN: %{verify} --kernel=columns --layout='tile=lambda i, j: 35 * i + (j - i) %% 32' | FileCheck %s --check-prefix=AGREES
// A padded view of a pool moves the views after it.
// RUN: %{verify} --kernel=pool --layout='first=#swz.padded<[8:+1]>' --layout='second=Swizzle<1,0,1>' | FileCheck %s --check-prefix=AGREES
// AGREES: agrees with its plain lowering

// RUN: not swz compile %s --layout=tlie=none 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: no shared buffer is called 'tlie'; the names are tile, table, spare, first, second
// RUN: not swz compile %s --layout='tile=lambda i, j: i + j' 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: named-layouts.mlir:{{[0-9:]+}}: error: cannot set the layout of 'tile': the function is not injective: it gives the elements [0, 1] and [1, 0] the offset 1
// RUN: not swz compile %s --layout='tile=lambda i, j: i / j' 2>&1 | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: error: cannot set the layout of 'tile': expected an integer operator at '/ j'
// RUN: not swz compile %s --layout=tile 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: error: --layout takes a buffer's name and a layout

// TMA writes this tile in a layout of its own.
// RUN: swz gen transpose --rows=128 --cols=128 --variant=tma -o %t.mlir
// RUN: not swz compile %t.mlir --layout=source=none 2>&1 | FileCheck %s --check-prefix=FIXED
// FIXED: error: cannot set the layout of 'source': '{{.*}}' expects a fixed layout

!plain = memref<32x32xf32, 3>
!swizzled = memref<32x32xf32, #swz.xor<Swizzle<5, 0, 5>>, 3>
!half = memref<32x8xf32, #gpu.address_space<workgroup>>
!pool = memref<?xi8, #gpu.address_space<workgroup>>
gpu.module @kernels {
  memref.global "private" @table : !plain

  func.func private @first_of_row(%whole: !swizzled, %row: index) -> f32 {
    %c0 = arith.constant 0 : index
    %view = memref.subview %whole[%row, 0] [1, 32] [1, 1] : !swizzled to memref<32xf32, strided<[1], offset: ?>, 3>
    %value = memref.load %view[%c0] : memref<32xf32, strided<[1], offset: ?>, 3>
    return %value : f32
  }

  gpu.func @columns(%data: memref<32xf32>) workgroup(%tile: !swizzled) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c31 = arith.constant 31 : index
    %x = gpu.thread_id x
    %mirrored = arith.subi %c31, %x : index
    %global = memref.get_global @table : !plain
    %spare = memref.alloc() : !plain
    %value = memref.load %data[%x] : memref<32xf32>
    memref.store %value, %tile[%x, %c0] : !swizzled
    memref.store %value, %global[%x, %c0] : !plain
    memref.store %value, %spare[%x, %c0] : !plain
    gpu.barrier
    %other = func.call @first_of_row(%tile, %mirrored) : (!swizzled, index) -> f32
    memref.store %other, %data[%x] : memref<32xf32>
    gpu.return
  }

  gpu.func @pool(%data: memref<32x8xf32>) kernel
      attributes {known_block_size = array<i32: 8, 32, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1024 = arith.constant 1024 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %bytes = gpu.dynamic_shared_memory : !pool
    %first = memref.view %bytes[%c0][] : !pool to !half
    %second = memref.view %bytes[%c1024][] : !pool to !half
    %value = memref.load %data[%y, %x] : memref<32x8xf32>
    %square = arith.mulf %value, %value : f32
    memref.store %value, %first[%y, %x] : !half
    memref.store %square, %second[%y, %x] : !half
    gpu.barrier
    %a = memref.load %first[%y, %c0] : !half
    %b = memref.load %second[%c0, %x] : !half
    %sum = arith.addf %a, %b : f32
    memref.store %sum, %data[%y, %x] : memref<32x8xf32>
    gpu.return
  }
}
