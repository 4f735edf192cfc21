// A chain of 24 Argon2 compressions for each warp: BLAKE2 rounds on the rows and then the columns of a block of 128 words.
!pool = memref<8192x128xi64>
!out = memref<4096x4x128xi64>
!blocks = memref<4x128xi64, #gpu.address_space<workgroup>>
!current = memref<4xi64>
!v = memref<4xi64>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @argon_chain(%pool: !pool {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%blocks: !blocks) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %c32 = arith.constant 32 : index
    %cm7046029254_i64 = arith.constant -7046029254386353131 : i64
    %c24 = arith.constant 24 : index
    %cm1640531535_i32 = arith.constant -1640531535 : i32
    %c15_i32 = arith.constant 15 : i32
    %cm2048144789_i32 = arith.constant -2048144789 : i32
    %c13_i32 = arith.constant 13 : i32
    %c8191_i32 = arith.constant 8191 : i32
    %cm1_i32 = arith.constant -1 : i32
    %c16 = arith.constant 16 : index
    %c4294967295_i64 = arith.constant 4294967295 : i64
    %c2_i64 = arith.constant 2 : i64
    %c32_i64 = arith.constant 32 : i64
    %c16_i64 = arith.constant 16 : i64
    %c64_i64 = arith.constant 64 : i64
    %c24_i64 = arith.constant 24 : i64
    %c63_i64 = arith.constant 63 : i64
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %current = memref.alloca() : !current
    %v = memref.alloca() : !v
    %1 = arith.shrui %tx, %c5 : index
    %2 = arith.andi %tx, %c31 : index
    %3 = arith.shrui %2, %c2 : index
    %4 = arith.andi %2, %c3 : index
    %5 = arith.muli %bx, %c4 : index
    %6 = arith.addi %5, %1 : index
    scf.for %k = %c0 to %c4 step %c1 {
      %7 = arith.muli %6, %c128 : index
      %8 = arith.muli %k, %c32 : index
      %9 = arith.addi %7, %8 : index
      %10 = arith.addi %9, %2 : index
      %11 = arith.index_castui %10 : index to i64
      %12 = arith.muli %11, %cm7046029254_i64 : i64
      memref.store %12, %current[%k] : !current
    } {loop_annotation = #unrolled}
    scf.for %n = %c0 to %c24 step %c1 {
      %13 = arith.muli %6, %c24 : index
      %14 = arith.addi %13, %n : index
      %15 = arith.index_castui %14 : index to i32
      %16 = arith.muli %15, %cm1640531535_i32 : i32
      %17 = arith.shrui %16, %c15_i32 : i32
      %18 = arith.xori %16, %17 : i32
      %19 = arith.muli %18, %cm2048144789_i32 : i32
      %20 = arith.shrui %19, %c13_i32 : i32
      %21 = arith.xori %19, %20 : i32
      %22 = arith.andi %21, %c8191_i32 : i32
      %23 = arith.index_castui %22 : i32 to index
      scf.for %k_2 = %c0 to %c4 step %c1 {
        %24 = memref.load %current[%k_2] : !current
        %25 = arith.muli %k_2, %c32 : index
        %26 = arith.addi %25, %2 : index
        %27 = memref.load %pool[%23, %26] : !pool
        %28 = arith.xori %24, %27 : i64
        memref.store %28, %current[%k_2] : !current
        memref.store %28, %blocks[%1, %26] : !blocks
      } {loop_annotation = #unrolled}
      nvvm.bar.warp.sync %cm1_i32 : i32
      scf.for %step = %c0 to %c4 step %c1 {
        scf.for %k_3 = %c0 to %c4 step %c1 {
          %29 = arith.muli %k_3, %c4 : index
          %30 = arith.andi %step, %c1 : index
          %31 = arith.muli %k_3, %30 : index
          %32 = arith.addi %4, %31 : index
          %33 = arith.andi %32, %c3 : index
          %34 = arith.addi %29, %33 : index
          %35 = arith.cmpi ult, %step, %c2 : index
          %36 = arith.muli %3, %c16 : index
          %37 = arith.addi %36, %34 : index
          %38 = arith.shrui %34, %c1 : index
          %39 = arith.muli %38, %c16 : index
          %40 = arith.muli %3, %c2 : index
          %41 = arith.addi %39, %40 : index
          %42 = arith.andi %34, %c1 : index
          %43 = arith.addi %41, %42 : index
          %44 = arith.select %35, %37, %43 : index
          %45 = memref.load %blocks[%1, %44] : !blocks
          memref.store %45, %v[%k_3] : !v
        } {loop_annotation = #unrolled}
        scf.for %half = %c0 to %c2 step %c1 {
          %46 = memref.load %v[%c0] : !v
          %47 = memref.load %v[%c1] : !v
          %48 = memref.load %v[%c2] : !v
          %49 = memref.load %v[%c3] : !v
          %50 = arith.addi %46, %47 : i64
          %51 = arith.andi %46, %c4294967295_i64 : i64
          %52 = arith.andi %47, %c4294967295_i64 : i64
          %53 = arith.muli %51, %52 : i64
          %54 = arith.muli %53, %c2_i64 : i64
          %55 = arith.addi %50, %54 : i64
          %56 = arith.xori %49, %55 : i64
          %57 = arith.cmpi eq, %half, %c0 : index
          %58 = arith.select %57, %c32_i64, %c16_i64 : i64
          %59 = arith.shrui %56, %58 : i64
          %60 = arith.subi %c64_i64, %58 : i64
          %61 = arith.shli %56, %60 : i64
          %62 = arith.ori %59, %61 : i64
          %63 = arith.addi %48, %62 : i64
          %64 = arith.andi %48, %c4294967295_i64 : i64
          %65 = arith.andi %62, %c4294967295_i64 : i64
          %66 = arith.muli %64, %65 : i64
          %67 = arith.muli %66, %c2_i64 : i64
          %68 = arith.addi %63, %67 : i64
          %69 = arith.xori %47, %68 : i64
          %70 = arith.select %57, %c24_i64, %c63_i64 : i64
          %71 = arith.shrui %69, %70 : i64
          %72 = arith.subi %c64_i64, %70 : i64
          %73 = arith.shli %69, %72 : i64
          %74 = arith.ori %71, %73 : i64
          memref.store %55, %v[%c0] : !v
          memref.store %74, %v[%c1] : !v
          memref.store %68, %v[%c2] : !v
          memref.store %62, %v[%c3] : !v
        } {loop_annotation = #unrolled}
        scf.for %k_4 = %c0 to %c4 step %c1 {
          %75 = memref.load %v[%k_4] : !v
          %76 = arith.muli %k_4, %c4 : index
          %77 = arith.andi %step, %c1 : index
          %78 = arith.muli %k_4, %77 : index
          %79 = arith.addi %4, %78 : index
          %80 = arith.andi %79, %c3 : index
          %81 = arith.addi %76, %80 : index
          %82 = arith.cmpi ult, %step, %c2 : index
          %83 = arith.muli %3, %c16 : index
          %84 = arith.addi %83, %81 : index
          %85 = arith.shrui %81, %c1 : index
          %86 = arith.muli %85, %c16 : index
          %87 = arith.muli %3, %c2 : index
          %88 = arith.addi %86, %87 : index
          %89 = arith.andi %81, %c1 : index
          %90 = arith.addi %88, %89 : index
          %91 = arith.select %82, %84, %90 : index
          memref.store %75, %blocks[%1, %91] : !blocks
        } {loop_annotation = #unrolled}
        nvvm.bar.warp.sync %cm1_i32 : i32
      } {loop_annotation = #unrolled}
      scf.for %k_5 = %c0 to %c4 step %c1 {
        %92 = memref.load %current[%k_5] : !current
        %93 = arith.muli %k_5, %c32 : index
        %94 = arith.addi %93, %2 : index
        %95 = memref.load %blocks[%1, %94] : !blocks
        %96 = arith.xori %92, %95 : i64
        memref.store %96, %current[%k_5] : !current
      } {loop_annotation = #unrolled}
    }
    scf.for %k_6 = %c0 to %c4 step %c1 {
      %97 = memref.load %current[%k_6] : !current
      %98 = arith.muli %k_6, %c32 : index
      %99 = arith.addi %98, %2 : index
      memref.store %97, %out[%bx, %1, %99] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
