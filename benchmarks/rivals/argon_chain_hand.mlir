// A chain of 24 Argon2 compressions for each warp: BLAKE2 rounds on the rows and then the columns of a block of 128 words.
// By hand: eight words of padding after every 16, and four more after every 32.
!pool = memref<8192x128xi64>
!out = memref<4096x4x128xi64>
!blocks = memref<4x196xi64, #gpu.address_space<workgroup>>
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
    %c8 = arith.constant 8 : index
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
        %29 = arith.shrui %26, %c4 : index
        %30 = arith.muli %29, %c8 : index
        %31 = arith.addi %26, %30 : index
        %32 = arith.shrui %26, %c5 : index
        %33 = arith.muli %32, %c4 : index
        %34 = arith.addi %31, %33 : index
        memref.store %28, %blocks[%1, %34] : !blocks
      } {loop_annotation = #unrolled}
      nvvm.bar.warp.sync %cm1_i32 : i32
      scf.for %step = %c0 to %c4 step %c1 {
        scf.for %k_3 = %c0 to %c4 step %c1 {
          %35 = arith.muli %k_3, %c4 : index
          %36 = arith.andi %step, %c1 : index
          %37 = arith.muli %k_3, %36 : index
          %38 = arith.addi %4, %37 : index
          %39 = arith.andi %38, %c3 : index
          %40 = arith.addi %35, %39 : index
          %41 = arith.cmpi ult, %step, %c2 : index
          %42 = arith.muli %3, %c16 : index
          %43 = arith.addi %42, %40 : index
          %44 = arith.shrui %40, %c1 : index
          %45 = arith.muli %44, %c16 : index
          %46 = arith.muli %3, %c2 : index
          %47 = arith.addi %45, %46 : index
          %48 = arith.andi %40, %c1 : index
          %49 = arith.addi %47, %48 : index
          %50 = arith.select %41, %43, %49 : index
          %51 = arith.shrui %50, %c4 : index
          %52 = arith.muli %51, %c8 : index
          %53 = arith.addi %50, %52 : index
          %54 = arith.shrui %50, %c5 : index
          %55 = arith.muli %54, %c4 : index
          %56 = arith.addi %53, %55 : index
          %57 = memref.load %blocks[%1, %56] : !blocks
          memref.store %57, %v[%k_3] : !v
        } {loop_annotation = #unrolled}
        scf.for %half = %c0 to %c2 step %c1 {
          %58 = memref.load %v[%c0] : !v
          %59 = memref.load %v[%c1] : !v
          %60 = memref.load %v[%c2] : !v
          %61 = memref.load %v[%c3] : !v
          %62 = arith.addi %58, %59 : i64
          %63 = arith.andi %58, %c4294967295_i64 : i64
          %64 = arith.andi %59, %c4294967295_i64 : i64
          %65 = arith.muli %63, %64 : i64
          %66 = arith.muli %65, %c2_i64 : i64
          %67 = arith.addi %62, %66 : i64
          %68 = arith.xori %61, %67 : i64
          %69 = arith.cmpi eq, %half, %c0 : index
          %70 = arith.select %69, %c32_i64, %c16_i64 : i64
          %71 = arith.shrui %68, %70 : i64
          %72 = arith.subi %c64_i64, %70 : i64
          %73 = arith.shli %68, %72 : i64
          %74 = arith.ori %71, %73 : i64
          %75 = arith.addi %60, %74 : i64
          %76 = arith.andi %60, %c4294967295_i64 : i64
          %77 = arith.andi %74, %c4294967295_i64 : i64
          %78 = arith.muli %76, %77 : i64
          %79 = arith.muli %78, %c2_i64 : i64
          %80 = arith.addi %75, %79 : i64
          %81 = arith.xori %59, %80 : i64
          %82 = arith.select %69, %c24_i64, %c63_i64 : i64
          %83 = arith.shrui %81, %82 : i64
          %84 = arith.subi %c64_i64, %82 : i64
          %85 = arith.shli %81, %84 : i64
          %86 = arith.ori %83, %85 : i64
          memref.store %67, %v[%c0] : !v
          memref.store %86, %v[%c1] : !v
          memref.store %80, %v[%c2] : !v
          memref.store %74, %v[%c3] : !v
        } {loop_annotation = #unrolled}
        scf.for %k_4 = %c0 to %c4 step %c1 {
          %87 = memref.load %v[%k_4] : !v
          %88 = arith.muli %k_4, %c4 : index
          %89 = arith.andi %step, %c1 : index
          %90 = arith.muli %k_4, %89 : index
          %91 = arith.addi %4, %90 : index
          %92 = arith.andi %91, %c3 : index
          %93 = arith.addi %88, %92 : index
          %94 = arith.cmpi ult, %step, %c2 : index
          %95 = arith.muli %3, %c16 : index
          %96 = arith.addi %95, %93 : index
          %97 = arith.shrui %93, %c1 : index
          %98 = arith.muli %97, %c16 : index
          %99 = arith.muli %3, %c2 : index
          %100 = arith.addi %98, %99 : index
          %101 = arith.andi %93, %c1 : index
          %102 = arith.addi %100, %101 : index
          %103 = arith.select %94, %96, %102 : index
          %104 = arith.shrui %103, %c4 : index
          %105 = arith.muli %104, %c8 : index
          %106 = arith.addi %103, %105 : index
          %107 = arith.shrui %103, %c5 : index
          %108 = arith.muli %107, %c4 : index
          %109 = arith.addi %106, %108 : index
          memref.store %87, %blocks[%1, %109] : !blocks
        } {loop_annotation = #unrolled}
        nvvm.bar.warp.sync %cm1_i32 : i32
      } {loop_annotation = #unrolled}
      scf.for %k_5 = %c0 to %c4 step %c1 {
        %110 = memref.load %current[%k_5] : !current
        %111 = arith.muli %k_5, %c32 : index
        %112 = arith.addi %111, %2 : index
        %113 = arith.shrui %112, %c4 : index
        %114 = arith.muli %113, %c8 : index
        %115 = arith.addi %112, %114 : index
        %116 = arith.shrui %112, %c5 : index
        %117 = arith.muli %116, %c4 : index
        %118 = arith.addi %115, %117 : index
        %119 = memref.load %blocks[%1, %118] : !blocks
        %120 = arith.xori %110, %119 : i64
        memref.store %120, %current[%k_5] : !current
      } {loop_annotation = #unrolled}
    }
    scf.for %k_6 = %c0 to %c4 step %c1 {
      %121 = memref.load %current[%k_6] : !current
      %122 = arith.muli %k_6, %c32 : index
      %123 = arith.addi %122, %2 : index
      memref.store %121, %out[%bx, %1, %123] : !out
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
