// Three-step motion search: each thread finds the best match of a 4x4 block of pixels within seven pixels of its place.
!reference = memref<2064x8208xi8>
!frame = memref<2048x8192xi8>
!out = memref<8192x128xi32>
!window = memref<32x144xi8, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @motion_search(%reference: !reference {llvm.noalias}, %frame: !frame {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%window: !window) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c6 = arith.constant 6 : index
    %c16 = arith.constant 16 : index
    %c63 = arith.constant 63 : index
    %c128 = arith.constant 128 : index
    %c288 = arith.constant 288 : index
    %c9 = arith.constant 9 : index
    %c5 = arith.constant 5 : index
    %c4 = arith.constant 4 : index
    %c31 = arith.constant 31 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %k13 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %k15 = arith.constant -1 : i32
    %k16 = arith.constant 4 : i32
    %k17 = arith.constant 15 : i32
    %k18 = arith.constant 16 : i32
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %1 = arith.shrui %bx, %c6 : index
    %2 = arith.muli %1, %c16 : index
    %3 = arith.andi %bx, %c63 : index
    %4 = arith.muli %3, %c128 : index
    scf.for %i5 = %tx to %c288 step %c128 {
      %7 = arith.divui %i5, %c9 : index
      %8 = arith.remui %i5, %c9 : index
      %9 = arith.muli %8, %c16 : index
      %10 = arith.addi %2, %7 : index
      %11 = arith.addi %4, %9 : index
      %12 = vector.load %reference[%10, %11] {alignment = 16} : !reference, vector<16xi8>
      vector.store %12, %window[%7, %9] {alignment = 16} : !window, vector<16xi8>
    }
    %13 = arith.shrui %tx, %c5 : index
    %14 = arith.muli %13, %c4 : index
    %15 = arith.andi %tx, %c31 : index
    %16 = arith.muli %15, %c4 : index
    %17 = arith.addi %2, %14 : index
    %18 = arith.addi %4, %16 : index
    %19 = vector.load %frame[%17, %18] {alignment = 4} : !frame, vector<4xi8>
    %20 = arith.addi %17, %c1 : index
    %21 = vector.load %frame[%20, %18] {alignment = 4} : !frame, vector<4xi8>
    %22 = arith.addi %17, %c2 : index
    %23 = vector.load %frame[%22, %18] {alignment = 4} : !frame, vector<4xi8>
    %24 = arith.addi %17, %c3 : index
    %25 = vector.load %frame[%24, %18] {alignment = 4} : !frame, vector<4xi8>
    %26 = vector.shuffle %19, %21 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi8>, vector<4xi8>
    %27 = vector.shuffle %23, %25 [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi8>, vector<4xi8>
    %28 = vector.shuffle %26, %27 [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] : vector<8xi8>, vector<8xi8>
    %29 = arith.extui %28 : vector<16xi8> to vector<16xi32>
    gpu.barrier
    %30 = arith.addi %14, %c8 : index
    %31 = arith.addi %16, %c8 : index
    %r36:3 = scf.for %i32 = %c0 to %c3 step %c1 iter_args(%a33 = %30, %a34 = %31, %a35 = %k13) -> (index, index, i32) {
      %37 = arith.shrui %c4, %i32 : index
      %r40:1 = scf.for %i38 = %c0 to %c9 step %c1 iter_args(%a39 = %k15) -> (i32) {
        %41 = arith.divui %i38, %c3 : index
        %42 = arith.muli %41, %37 : index
        %43 = arith.addi %a33, %42 : index
        %44 = arith.subi %43, %37 : index
        %45 = arith.remui %i38, %c3 : index
        %46 = arith.muli %45, %37 : index
        %47 = arith.addi %a34, %46 : index
        %48 = arith.subi %47, %37 : index
        %r51:1 = scf.for %i49 = %c0 to %c16 step %c1 iter_args(%a50 = %k13) -> (i32) {
          %52 = arith.shrui %i49, %c2 : index
          %53 = arith.addi %44, %52 : index
          %54 = arith.andi %i49, %c3 : index
          %55 = arith.addi %48, %54 : index
          %56 = memref.load %window[%53, %55] : !window
          %57 = arith.extui %56 : i8 to i32
          %58 = vector.extract %29[%i49] : i32 from vector<16xi32>
          %59 = arith.subi %57, %58 : i32
          %60 = math.absi %59 : i32
          %61 = arith.addi %a50, %60 : i32
          scf.yield %61 : i32
        } {loop_annotation = #unrolled}
        %62 = arith.shli %r51#0, %k16 : i32
        %63 = arith.index_castui %i38 : index to i32
        %64 = arith.ori %62, %63 : i32
        %65 = arith.minui %a39, %64 : i32
        scf.yield %65 : i32
      } {loop_annotation = #unrolled}
      %66 = arith.andi %r40#0, %k17 : i32
      %67 = arith.index_castui %66 : i32 to index
      %68 = arith.divui %67, %c3 : index
      %69 = arith.minui %68, %c2 : index
      %70 = arith.muli %69, %37 : index
      %71 = arith.addi %a33, %70 : index
      %72 = arith.subi %71, %37 : index
      %73 = arith.remui %67, %c3 : index
      %74 = arith.muli %73, %37 : index
      %75 = arith.addi %a34, %74 : index
      %76 = arith.subi %75, %37 : index
      %77 = arith.shrui %r40#0, %k16 : i32
      scf.yield %72, %76, %77 : index, index, i32
    }
    %78 = arith.shli %r36#2, %k18 : i32
    %79 = arith.subi %r36#0, %14 : index
    %80 = arith.shli %79, %c8 : index
    %81 = arith.subi %r36#1, %16 : index
    %82 = arith.ori %80, %81 : index
    %83 = arith.index_castui %82 : index to i32
    %84 = arith.ori %78, %83 : i32
    memref.store %84, %out[%bx, %tx] : !out
    gpu.return
  }
}
