// Four steps of APE smearing of SU(2) gauge links, held as quaternions, on a periodic 16x16 lattice: a thread for each site.
// By hand: planes of 16-byte halves of a link, padded by two sites.
!in = memref<8192x2048xf64>
!out = memref<8192x2048xf64>
!links = memref<4x258x2xf64, #gpu.address_space<workgroup>>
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
    %c16 = arith.constant 16 : index
    %c3 = arith.constant 3 : index
    %k9 = arith.constant dense<0.25> : vector<4xf64>
    %k10 = arith.constant 1.000000000e-30 : f64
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
      %16 = arith.muli %13, %c2 : index
      %17 = arith.shrui %15, %c1 : index
      %18 = arith.addi %16, %17 : index
      %19 = arith.muli %9, %c16 : index
      %20 = arith.addi %19, %11 : index
      %21 = arith.andi %15, %c1 : index
      vector.store %6, %links[%18, %20, %21] {alignment = 16} : !links, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %22 = arith.shrui %tx, %c4 : index
    %23 = arith.andi %tx, %c15 : index
    scf.for %i24 = %c0 to %c4 step %c1 {
      %26 = arith.muli %22, %c16 : index
      %27 = arith.addi %26, %23 : index
      %28 = vector.load %links[%c0, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      %29 = vector.load %links[%c1, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      %30 = vector.shuffle %28, %29 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %31 = vector.load %links[%c2, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      %32 = vector.load %links[%c3, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      %33 = vector.shuffle %31, %32 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %34 = arith.addi %22, %c1 : index
      %35 = arith.andi %34, %c15 : index
      %36 = arith.muli %35, %c16 : index
      %37 = arith.addi %36, %23 : index
      %38 = vector.load %links[%c0, %37, %c0] {alignment = 16} : !links, vector<2xf64>
      %39 = vector.load %links[%c1, %37, %c0] {alignment = 16} : !links, vector<2xf64>
      %40 = vector.shuffle %38, %39 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %41 = func.call @product(%33, %40) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %42 = arith.addi %23, %c1 : index
      %43 = arith.andi %42, %c15 : index
      %44 = arith.addi %26, %43 : index
      %45 = vector.load %links[%c2, %44, %c0] {alignment = 16} : !links, vector<2xf64>
      %46 = vector.load %links[%c3, %44, %c0] {alignment = 16} : !links, vector<2xf64>
      %47 = vector.shuffle %45, %46 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %48 = arith.negf %47 : vector<4xf64>
      %49 = vector.shuffle %47, %48 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %50 = func.call @product(%41, %49) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %51 = arith.addi %22, %c15 : index
      %52 = arith.andi %51, %c15 : index
      %53 = arith.muli %52, %c16 : index
      %54 = arith.addi %53, %23 : index
      %55 = vector.load %links[%c2, %54, %c0] {alignment = 16} : !links, vector<2xf64>
      %56 = vector.load %links[%c3, %54, %c0] {alignment = 16} : !links, vector<2xf64>
      %57 = vector.shuffle %55, %56 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %58 = arith.negf %57 : vector<4xf64>
      %59 = vector.shuffle %57, %58 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %60 = vector.load %links[%c0, %54, %c0] {alignment = 16} : !links, vector<2xf64>
      %61 = vector.load %links[%c1, %54, %c0] {alignment = 16} : !links, vector<2xf64>
      %62 = vector.shuffle %60, %61 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %63 = func.call @product(%59, %62) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %64 = arith.addi %53, %43 : index
      %65 = vector.load %links[%c2, %64, %c0] {alignment = 16} : !links, vector<2xf64>
      %66 = vector.load %links[%c3, %64, %c0] {alignment = 16} : !links, vector<2xf64>
      %67 = vector.shuffle %65, %66 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %68 = func.call @product(%63, %67) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %69 = arith.addf %50, %68 : vector<4xf64>
      %70 = arith.mulf %69, %k9 : vector<4xf64>
      %71 = arith.addf %30, %70 : vector<4xf64>
      %72 = arith.mulf %71, %71 : vector<4xf64>
      %73 = vector.extract %72[0] : f64 from vector<4xf64>
      %74 = vector.extract %72[1] : f64 from vector<4xf64>
      %75 = arith.addf %73, %74 : f64
      %76 = vector.extract %72[2] : f64 from vector<4xf64>
      %77 = arith.addf %75, %76 : f64
      %78 = vector.extract %72[3] : f64 from vector<4xf64>
      %79 = arith.addf %77, %78 : f64
      %80 = arith.addf %79, %k10 : f64
      %81 = math.rsqrt %80 : f64
      %82 = vector.broadcast %81 : f64 to vector<4xf64>
      %83 = arith.mulf %71, %82 : vector<4xf64>
      %84 = func.call @product(%30, %47) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %85 = arith.negf %40 : vector<4xf64>
      %86 = vector.shuffle %40, %85 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %87 = func.call @product(%84, %86) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %88 = arith.addi %23, %c15 : index
      %89 = arith.andi %88, %c15 : index
      %90 = arith.addi %26, %89 : index
      %91 = vector.load %links[%c0, %90, %c0] {alignment = 16} : !links, vector<2xf64>
      %92 = vector.load %links[%c1, %90, %c0] {alignment = 16} : !links, vector<2xf64>
      %93 = vector.shuffle %91, %92 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %94 = arith.negf %93 : vector<4xf64>
      %95 = vector.shuffle %93, %94 [0, 5, 6, 7] : vector<4xf64>, vector<4xf64>
      %96 = vector.load %links[%c2, %90, %c0] {alignment = 16} : !links, vector<2xf64>
      %97 = vector.load %links[%c3, %90, %c0] {alignment = 16} : !links, vector<2xf64>
      %98 = vector.shuffle %96, %97 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %99 = func.call @product(%95, %98) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %100 = arith.addi %36, %89 : index
      %101 = vector.load %links[%c0, %100, %c0] {alignment = 16} : !links, vector<2xf64>
      %102 = vector.load %links[%c1, %100, %c0] {alignment = 16} : !links, vector<2xf64>
      %103 = vector.shuffle %101, %102 [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
      %104 = func.call @product(%99, %103) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
      %105 = arith.addf %87, %104 : vector<4xf64>
      %106 = arith.mulf %105, %k9 : vector<4xf64>
      %107 = arith.addf %33, %106 : vector<4xf64>
      %108 = arith.mulf %107, %107 : vector<4xf64>
      %109 = vector.extract %108[0] : f64 from vector<4xf64>
      %110 = vector.extract %108[1] : f64 from vector<4xf64>
      %111 = arith.addf %109, %110 : f64
      %112 = vector.extract %108[2] : f64 from vector<4xf64>
      %113 = arith.addf %111, %112 : f64
      %114 = vector.extract %108[3] : f64 from vector<4xf64>
      %115 = arith.addf %113, %114 : f64
      %116 = arith.addf %115, %k10 : f64
      %117 = math.rsqrt %116 : f64
      %118 = vector.broadcast %117 : f64 to vector<4xf64>
      %119 = arith.mulf %107, %118 : vector<4xf64>
      gpu.barrier
      %120 = vector.shuffle %83, %83 [0, 1] : vector<4xf64>, vector<4xf64>
      vector.store %120, %links[%c0, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      %121 = vector.shuffle %83, %83 [2, 3] : vector<4xf64>, vector<4xf64>
      vector.store %121, %links[%c1, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      %122 = vector.shuffle %119, %119 [0, 1] : vector<4xf64>, vector<4xf64>
      vector.store %122, %links[%c2, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      %123 = vector.shuffle %119, %119 [2, 3] : vector<4xf64>, vector<4xf64>
      vector.store %123, %links[%c3, %27, %c0] {alignment = 16} : !links, vector<2xf64>
      gpu.barrier
    }
    scf.for %i124 = %c0 to %c4 step %c1 {
      %126 = arith.muli %i124, %c4 : index
      %127 = arith.shrui %tx, %c6 : index
      %128 = arith.addi %126, %127 : index
      %129 = arith.shrui %tx, %c2 : index
      %130 = arith.andi %129, %c15 : index
      %131 = arith.shrui %tx, %c1 : index
      %132 = arith.andi %131, %c1 : index
      %133 = arith.andi %tx, %c1 : index
      %134 = arith.muli %133, %c2 : index
      %135 = arith.muli %132, %c2 : index
      %136 = arith.shrui %134, %c1 : index
      %137 = arith.addi %135, %136 : index
      %138 = arith.muli %128, %c16 : index
      %139 = arith.addi %138, %130 : index
      %140 = arith.andi %134, %c1 : index
      %141 = vector.load %links[%137, %139, %140] {alignment = 16} : !links, vector<2xf64>
      %142 = arith.muli %i124, %c512 : index
      %143 = arith.muli %tx, %c2 : index
      %144 = arith.addi %142, %143 : index
      vector.store %141, %out[%bx, %144] {alignment = 16} : !out, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
