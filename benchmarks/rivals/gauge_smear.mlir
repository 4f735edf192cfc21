// Four steps of APE smearing of SU(2) gauge links, held as quaternions, on a periodic 16x16 lattice: a thread for each site.
!in = memref<8192x2048xf64>
!out = memref<8192x2048xf64>
!links = memref<16x16x2x4xf64, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  func.func private @product(%a: vector<4xf64>, %b: vector<4xf64>) -> vector<4xf64> {
    %n = arith.negf %b : vector<4xf64>
    %a0 = vector.shuffle %a, %a [0, 0, 0, 0] : vector<4xf64>, vector<4xf64>
    %s0 = arith.mulf %a0, %b : vector<4xf64>
    %a1 = vector.shuffle %a, %a [1, 1, 1, 1] : vector<4xf64>, vector<4xf64>
    %b1 = vector.shuffle %b, %n [5, 0, 7, 2] : vector<4xf64>, vector<4xf64>
    %p1 = arith.mulf %a1, %b1 : vector<4xf64>
    %s1 = arith.addf %s0, %p1 : vector<4xf64>
    %a2 = vector.shuffle %a, %a [2, 2, 2, 2] : vector<4xf64>, vector<4xf64>
    %b2 = vector.shuffle %b, %n [6, 3, 0, 5] : vector<4xf64>, vector<4xf64>
    %p2 = arith.mulf %a2, %b2 : vector<4xf64>
    %s2 = arith.addf %s1, %p2 : vector<4xf64>
    %a3 = vector.shuffle %a, %a [3, 3, 3, 3] : vector<4xf64>, vector<4xf64>
    %b3 = vector.shuffle %b, %n [7, 6, 1, 0] : vector<4xf64>, vector<4xf64>
    %p3 = arith.mulf %a3, %b3 : vector<4xf64>
    %s3 = arith.addf %s2, %p3 : vector<4xf64>
    return %s3 : vector<4xf64>
  }
  gpu.func @gauge_smear(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%links: !links) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c512 = arith.constant 512 : index
    %c2 = arith.constant 2 : index
    %c6 = arith.constant 6 : index
    %c15 = arith.constant 15 : index
    %k7 = arith.constant dense<0.25> : vector<4xf64>
    %k8 = arith.constant 1.000000000e-30 : f64
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    scf.for %i1 = %c0 to %c4 step %c1 {
      %3 = arith.muli %i1, %c512 : index
      %4 = arith.muli %tx, %c2 : index
      %5 = arith.addi %3, %4 : index
      %6 = vector.load %in[%bx, %5] {alignment = 16} : !in, vector<2xf64>
      %7 = arith.muli %i1, %c4 : index
      %8 = arith.shrui %tx, %c6 : index
      %9 = arith.addi %7, %8 : index
      %10 = arith.shrui %tx, %c2 : index
      %11 = arith.andi %10, %c15 : index
      %12 = arith.shrui %tx, %c1 : index
      %13 = arith.andi %12, %c1 : index
      %14 = arith.andi %tx, %c1 : index
      %15 = arith.muli %14, %c2 : index
      vector.store %6, %links[%9, %11, %13, %15] {alignment = 16} : !links, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %16 = arith.shrui %tx, %c4 : index
    %17 = arith.andi %tx, %c15 : index
    scf.for %i18 = %c0 to %c4 step %c1 {
      %20 = vector.load %links[%16, %17, %c0, %c0] {alignment = 16} : !links, vector<4xf64>
      %21 = vector.load %links[%16, %17, %c1, %c0] {alignment = 16} : !links, vector<4xf64>
      %22 = arith.addi %16, %c1 : index
      %23 = arith.andi %22, %c15 : index
      %24 = vector.load %links[%23, %17, %c0, %c0] {alignment = 16} : !links, vector<4xf64>
      %25 = func.call @product(%21, %24) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %26 = arith.addi %17, %c1 : index
      %27 = arith.andi %26, %c15 : index
      %28 = vector.load %links[%16, %27, %c1, %c0] {alignment = 16} : !links, vector<4xf64>
      %29 = arith.negf %28 : vector<4xf64>
      %30 = vector.shuffle %28, %29 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %31 = func.call @product(%25, %30) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %32 = arith.addi %16, %c15 : index
      %33 = arith.andi %32, %c15 : index
      %34 = vector.load %links[%33, %17, %c1, %c0] {alignment = 16} : !links, vector<4xf64>
      %35 = arith.negf %34 : vector<4xf64>
      %36 = vector.shuffle %34, %35 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %37 = vector.load %links[%33, %17, %c0, %c0] {alignment = 16} : !links, vector<4xf64>
      %38 = func.call @product(%36, %37) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %39 = vector.load %links[%33, %27, %c1, %c0] {alignment = 16} : !links, vector<4xf64>
      %40 = func.call @product(%38, %39) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %41 = arith.addf %31, %40 : vector<4xf64>
      %42 = arith.mulf %41, %k7 : vector<4xf64>
      %43 = arith.addf %20, %42 : vector<4xf64>
      %44 = arith.mulf %43, %43 : vector<4xf64>
      %45 = vector.extract %44[0] : f64 from vector<4xf64>
      %46 = vector.extract %44[1] : f64 from vector<4xf64>
      %47 = arith.addf %45, %46 : f64
      %48 = vector.extract %44[2] : f64 from vector<4xf64>
      %49 = arith.addf %47, %48 : f64
      %50 = vector.extract %44[3] : f64 from vector<4xf64>
      %51 = arith.addf %49, %50 : f64
      %52 = arith.addf %51, %k8 : f64
      %53 = math.rsqrt %52 : f64
      %54 = vector.broadcast %53 : f64 to vector<4xf64>
      %55 = arith.mulf %43, %54 : vector<4xf64>
      %56 = func.call @product(%20, %28) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %57 = arith.negf %24 : vector<4xf64>
      %58 = vector.shuffle %24, %57 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %59 = func.call @product(%56, %58) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %60 = arith.addi %17, %c15 : index
      %61 = arith.andi %60, %c15 : index
      %62 = vector.load %links[%16, %61, %c0, %c0] {alignment = 16} : !links, vector<4xf64>
      %63 = arith.negf %62 : vector<4xf64>
      %64 = vector.shuffle %62, %63 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %65 = vector.load %links[%16, %61, %c1, %c0] {alignment = 16} : !links, vector<4xf64>
      %66 = func.call @product(%64, %65) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %67 = vector.load %links[%23, %61, %c0, %c0] {alignment = 16} : !links, vector<4xf64>
      %68 = func.call @product(%66, %67) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %69 = arith.addf %59, %68 : vector<4xf64>
      %70 = arith.mulf %69, %k7 : vector<4xf64>
      %71 = arith.addf %21, %70 : vector<4xf64>
      %72 = arith.mulf %71, %71 : vector<4xf64>
      %73 = vector.extract %72[0] : f64 from vector<4xf64>
      %74 = vector.extract %72[1] : f64 from vector<4xf64>
      %75 = arith.addf %73, %74 : f64
      %76 = vector.extract %72[2] : f64 from vector<4xf64>
      %77 = arith.addf %75, %76 : f64
      %78 = vector.extract %72[3] : f64 from vector<4xf64>
      %79 = arith.addf %77, %78 : f64
      %80 = arith.addf %79, %k8 : f64
      %81 = math.rsqrt %80 : f64
      %82 = vector.broadcast %81 : f64 to vector<4xf64>
      %83 = arith.mulf %71, %82 : vector<4xf64>
      gpu.barrier
      vector.store %55, %links[%16, %17, %c0, %c0] {alignment = 16} : !links, vector<4xf64>
      vector.store %83, %links[%16, %17, %c1, %c0] {alignment = 16} : !links, vector<4xf64>
      gpu.barrier
    }
    scf.for %i84 = %c0 to %c4 step %c1 {
      %86 = arith.muli %i84, %c4 : index
      %87 = arith.shrui %tx, %c6 : index
      %88 = arith.addi %86, %87 : index
      %89 = arith.shrui %tx, %c2 : index
      %90 = arith.andi %89, %c15 : index
      %91 = arith.shrui %tx, %c1 : index
      %92 = arith.andi %91, %c1 : index
      %93 = arith.andi %tx, %c1 : index
      %94 = arith.muli %93, %c2 : index
      %95 = vector.load %links[%88, %90, %92, %94] {alignment = 16} : !links, vector<2xf64>
      %96 = arith.muli %i84, %c512 : index
      %97 = arith.muli %tx, %c2 : index
      %98 = arith.addi %96, %97 : index
      vector.store %95, %out[%bx, %98] {alignment = 16} : !out, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
