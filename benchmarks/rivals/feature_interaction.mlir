// The feature interaction of a recommender: all dot products of 32 int8 embeddings on tensor cores, packed as a triangle; a sample for each warp.
!in = memref<24576x8192xi8>
!out = memref<24576x4x496xf16>
!emb = memref<4x32x64xf16, #gpu.address_space<workgroup>>
!dots = memref<4x32x32xf16, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @feature_interaction(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%emb: !emb, %dots: !dots) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 24576, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %c1024 = arith.constant 1024 : index
    %c16 = arith.constant 16 : index
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c4 = arith.constant 4 : index
    %c15 = arith.constant 15 : index
    %c24 = arith.constant 24 : index
    %c2 = arith.constant 2 : index
    %c0_0009765625_f32 = arith.constant 9.765625000e-04 : f32
    %c32 = arith.constant 32 : index
    scf.for %v1 = %c0 to %c8 step %c1 {
      %v2 = arith.muli %v1, %c128 : index
      %v3 = arith.addi %tx, %v2 : index
      %v4 = arith.shrui %v3, %c8 : index
      %v5 = arith.shrui %tx, %c3 : index
      %v6 = arith.andi %v1, %c1 : index
      %v7 = arith.andi %tx, %c7 : index
      %v8 = arith.muli %tx, %c8 : index
      %v9 = arith.muli %v1, %c1024 : index
      %v10 = arith.addi %v8, %v9 : index
      %v11 = vector.load %in[%bx, %v10] {alignment = 8} : !in, vector<8xi8>
      %v12 = vector.extract %v11[0] : i8 from vector<8xi8>
      %v13 = vector.extract %v11[1] : i8 from vector<8xi8>
      %v14 = vector.extract %v11[2] : i8 from vector<8xi8>
      %v15 = vector.extract %v11[3] : i8 from vector<8xi8>
      %v16 = vector.extract %v11[4] : i8 from vector<8xi8>
      %v17 = vector.extract %v11[5] : i8 from vector<8xi8>
      %v18 = vector.extract %v11[6] : i8 from vector<8xi8>
      %v19 = vector.extract %v11[7] : i8 from vector<8xi8>
      %v20 = arith.sitofp %v12 : i8 to f16
      %v21 = arith.sitofp %v13 : i8 to f16
      %v22 = arith.sitofp %v14 : i8 to f16
      %v23 = arith.sitofp %v15 : i8 to f16
      %v24 = arith.sitofp %v16 : i8 to f16
      %v25 = arith.sitofp %v17 : i8 to f16
      %v26 = arith.sitofp %v18 : i8 to f16
      %v27 = arith.sitofp %v19 : i8 to f16
      %v28 = arith.muli %v6, %c16 : index
      %v29 = arith.addi %v5, %v28 : index
      %v30 = arith.muli %v7, %c8 : index
      %v31 = vector.from_elements %v20, %v21, %v22, %v23, %v24, %v25, %v26, %v27 : vector<8xf16>
      vector.store %v31, %emb[%v4, %v29, %v30] {alignment = 16} : !emb, vector<8xf16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v32 = arith.shrui %tx, %c5 : index
    %v33 = arith.andi %tx, %c31 : index
    %v34 = arith.constant dense<0.0> : vector<2x2xf32>
    %v36:6 = scf.for %v35 = %c0 to %c4 step %c1 iter_args(%v37 = %v34, %v38 = %v34, %v39 = %v34, %v40 = %v34, %v41 = %v34, %v42 = %v34) -> (vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>) {
      %v43 = arith.andi %v33, %c15 : index
      %v44 = arith.shrui %v33, %c4 : index
      %v45 = arith.muli %v35, %c16 : index
      %v46 = arith.muli %v44, %c8 : index
      %v47 = arith.addi %v45, %v46 : index
      %v48 = nvgpu.ldmatrix %emb[%v32, %v43, %v47] {numTiles = 4 : i32, transpose = false} : !emb -> vector<4x2xf16>
      %v49 = arith.addi %v43, %c16 : index
      %v50 = nvgpu.ldmatrix %emb[%v32, %v49, %v47] {numTiles = 4 : i32, transpose = false} : !emb -> vector<4x2xf16>
      %v51 = arith.andi %v33, %c7 : index
      %v52 = arith.shrui %v33, %c3 : index
      %v53 = arith.andi %v52, %c1 : index
      %v54 = arith.muli %v53, %c8 : index
      %v55 = arith.addi %v45, %v54 : index
      %v56 = nvgpu.ldmatrix %emb[%v32, %v51, %v55] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v57 = arith.addi %v51, %c8 : index
      %v58 = nvgpu.ldmatrix %emb[%v32, %v57, %v55] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v59 = arith.addi %v51, %c16 : index
      %v60 = nvgpu.ldmatrix %emb[%v32, %v59, %v55] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v61 = arith.addi %v51, %c24 : index
      %v62 = nvgpu.ldmatrix %emb[%v32, %v61, %v55] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v63 = nvgpu.mma.sync(%v48, %v56, %v37) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v64 = nvgpu.mma.sync(%v48, %v58, %v38) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v65 = nvgpu.mma.sync(%v50, %v56, %v39) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v66 = nvgpu.mma.sync(%v50, %v58, %v40) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v67 = nvgpu.mma.sync(%v50, %v60, %v41) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v68 = nvgpu.mma.sync(%v50, %v62, %v42) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      scf.yield %v63, %v64, %v65, %v66, %v67, %v68 : vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>
    } {loop_annotation = #unrolled}
    %v69 = vector.shape_cast %v36#0 : vector<2x2xf32> to vector<4xf32>
    %v70 = vector.extract %v69[0] : f32 from vector<4xf32>
    %v71 = vector.extract %v69[1] : f32 from vector<4xf32>
    %v72 = vector.extract %v69[2] : f32 from vector<4xf32>
    %v73 = vector.extract %v69[3] : f32 from vector<4xf32>
    %v74 = arith.shrui %v33, %c2 : index
    %v75 = arith.andi %v33, %c3 : index
    %v76 = arith.mulf %v70, %c0_0009765625_f32 : f32
    %v77 = arith.mulf %v71, %c0_0009765625_f32 : f32
    %v78 = arith.truncf %v76 : f32 to f16
    %v79 = arith.truncf %v77 : f32 to f16
    %v80 = arith.muli %v75, %c2 : index
    %v81 = vector.from_elements %v78, %v79 : vector<2xf16>
    vector.store %v81, %dots[%v32, %v74, %v80] {alignment = 4} : !dots, vector<2xf16>
    %v82 = arith.mulf %v72, %c0_0009765625_f32 : f32
    %v83 = arith.mulf %v73, %c0_0009765625_f32 : f32
    %v84 = arith.truncf %v82 : f32 to f16
    %v85 = arith.truncf %v83 : f32 to f16
    %v86 = arith.addi %v74, %c8 : index
    %v87 = vector.from_elements %v84, %v85 : vector<2xf16>
    vector.store %v87, %dots[%v32, %v86, %v80] {alignment = 4} : !dots, vector<2xf16>
    %v88 = vector.shape_cast %v36#1 : vector<2x2xf32> to vector<4xf32>
    %v89 = vector.extract %v88[0] : f32 from vector<4xf32>
    %v90 = vector.extract %v88[1] : f32 from vector<4xf32>
    %v91 = vector.extract %v88[2] : f32 from vector<4xf32>
    %v92 = vector.extract %v88[3] : f32 from vector<4xf32>
    %v93 = arith.mulf %v89, %c0_0009765625_f32 : f32
    %v94 = arith.mulf %v90, %c0_0009765625_f32 : f32
    %v95 = arith.truncf %v93 : f32 to f16
    %v96 = arith.truncf %v94 : f32 to f16
    %v97 = arith.addi %v80, %c8 : index
    %v98 = vector.from_elements %v95, %v96 : vector<2xf16>
    vector.store %v98, %dots[%v32, %v74, %v97] {alignment = 4} : !dots, vector<2xf16>
    %v99 = arith.mulf %v91, %c0_0009765625_f32 : f32
    %v100 = arith.mulf %v92, %c0_0009765625_f32 : f32
    %v101 = arith.truncf %v99 : f32 to f16
    %v102 = arith.truncf %v100 : f32 to f16
    %v103 = vector.from_elements %v101, %v102 : vector<2xf16>
    vector.store %v103, %dots[%v32, %v86, %v97] {alignment = 4} : !dots, vector<2xf16>
    %v104 = vector.shape_cast %v36#2 : vector<2x2xf32> to vector<4xf32>
    %v105 = vector.extract %v104[0] : f32 from vector<4xf32>
    %v106 = vector.extract %v104[1] : f32 from vector<4xf32>
    %v107 = vector.extract %v104[2] : f32 from vector<4xf32>
    %v108 = vector.extract %v104[3] : f32 from vector<4xf32>
    %v109 = arith.mulf %v105, %c0_0009765625_f32 : f32
    %v110 = arith.mulf %v106, %c0_0009765625_f32 : f32
    %v111 = arith.truncf %v109 : f32 to f16
    %v112 = arith.truncf %v110 : f32 to f16
    %v113 = arith.addi %v74, %c16 : index
    %v114 = vector.from_elements %v111, %v112 : vector<2xf16>
    vector.store %v114, %dots[%v32, %v113, %v80] {alignment = 4} : !dots, vector<2xf16>
    %v115 = arith.mulf %v107, %c0_0009765625_f32 : f32
    %v116 = arith.mulf %v108, %c0_0009765625_f32 : f32
    %v117 = arith.truncf %v115 : f32 to f16
    %v118 = arith.truncf %v116 : f32 to f16
    %v119 = arith.addi %v74, %c24 : index
    %v120 = vector.from_elements %v117, %v118 : vector<2xf16>
    vector.store %v120, %dots[%v32, %v119, %v80] {alignment = 4} : !dots, vector<2xf16>
    %v121 = vector.shape_cast %v36#3 : vector<2x2xf32> to vector<4xf32>
    %v122 = vector.extract %v121[0] : f32 from vector<4xf32>
    %v123 = vector.extract %v121[1] : f32 from vector<4xf32>
    %v124 = vector.extract %v121[2] : f32 from vector<4xf32>
    %v125 = vector.extract %v121[3] : f32 from vector<4xf32>
    %v126 = arith.mulf %v122, %c0_0009765625_f32 : f32
    %v127 = arith.mulf %v123, %c0_0009765625_f32 : f32
    %v128 = arith.truncf %v126 : f32 to f16
    %v129 = arith.truncf %v127 : f32 to f16
    %v130 = vector.from_elements %v128, %v129 : vector<2xf16>
    vector.store %v130, %dots[%v32, %v113, %v97] {alignment = 4} : !dots, vector<2xf16>
    %v131 = arith.mulf %v124, %c0_0009765625_f32 : f32
    %v132 = arith.mulf %v125, %c0_0009765625_f32 : f32
    %v133 = arith.truncf %v131 : f32 to f16
    %v134 = arith.truncf %v132 : f32 to f16
    %v135 = vector.from_elements %v133, %v134 : vector<2xf16>
    vector.store %v135, %dots[%v32, %v119, %v97] {alignment = 4} : !dots, vector<2xf16>
    %v136 = vector.shape_cast %v36#4 : vector<2x2xf32> to vector<4xf32>
    %v137 = vector.extract %v136[0] : f32 from vector<4xf32>
    %v138 = vector.extract %v136[1] : f32 from vector<4xf32>
    %v139 = vector.extract %v136[2] : f32 from vector<4xf32>
    %v140 = vector.extract %v136[3] : f32 from vector<4xf32>
    %v141 = arith.mulf %v137, %c0_0009765625_f32 : f32
    %v142 = arith.mulf %v138, %c0_0009765625_f32 : f32
    %v143 = arith.truncf %v141 : f32 to f16
    %v144 = arith.truncf %v142 : f32 to f16
    %v145 = arith.addi %v80, %c16 : index
    %v146 = vector.from_elements %v143, %v144 : vector<2xf16>
    vector.store %v146, %dots[%v32, %v113, %v145] {alignment = 4} : !dots, vector<2xf16>
    %v147 = arith.mulf %v139, %c0_0009765625_f32 : f32
    %v148 = arith.mulf %v140, %c0_0009765625_f32 : f32
    %v149 = arith.truncf %v147 : f32 to f16
    %v150 = arith.truncf %v148 : f32 to f16
    %v151 = vector.from_elements %v149, %v150 : vector<2xf16>
    vector.store %v151, %dots[%v32, %v119, %v145] {alignment = 4} : !dots, vector<2xf16>
    %v152 = vector.shape_cast %v36#5 : vector<2x2xf32> to vector<4xf32>
    %v153 = vector.extract %v152[0] : f32 from vector<4xf32>
    %v154 = vector.extract %v152[1] : f32 from vector<4xf32>
    %v155 = vector.extract %v152[2] : f32 from vector<4xf32>
    %v156 = vector.extract %v152[3] : f32 from vector<4xf32>
    %v157 = arith.mulf %v153, %c0_0009765625_f32 : f32
    %v158 = arith.mulf %v154, %c0_0009765625_f32 : f32
    %v159 = arith.truncf %v157 : f32 to f16
    %v160 = arith.truncf %v158 : f32 to f16
    %v161 = arith.addi %v80, %c24 : index
    %v162 = vector.from_elements %v159, %v160 : vector<2xf16>
    vector.store %v162, %dots[%v32, %v113, %v161] {alignment = 4} : !dots, vector<2xf16>
    %v163 = arith.mulf %v155, %c0_0009765625_f32 : f32
    %v164 = arith.mulf %v156, %c0_0009765625_f32 : f32
    %v165 = arith.truncf %v163 : f32 to f16
    %v166 = arith.truncf %v164 : f32 to f16
    %v167 = vector.from_elements %v165, %v166 : vector<2xf16>
    vector.store %v167, %dots[%v32, %v119, %v161] {alignment = 4} : !dots, vector<2xf16>
    gpu.barrier
    scf.for %v168 = %c1 to %c32 step %c1 {
      %v169 = arith.cmpi ult, %v33, %v168 : index
      scf.if %v169 {
        %v170 = arith.subi %v168, %c1 : index
        %v171 = arith.muli %v168, %v170 : index
        %v172 = arith.shrui %v171, %c1 : index
        %v173 = memref.load %dots[%v32, %v168, %v33] : !dots
        %v174 = arith.addi %v33, %v172 : index
        memref.store %v173, %out[%bx, %v32, %v174] : !out
      }
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
