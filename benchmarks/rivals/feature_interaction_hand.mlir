// The feature interaction of a recommender: all dot products of 32 int8 embeddings on tensor cores, packed as a triangle; a sample for each warp.
// By hand: rows of 72 and of 40.
!in = memref<24576x8192xi8>
!out = memref<24576x4x496xf16>
!emb = memref<9208xf16, #gpu.address_space<workgroup>>
!dots = memref<5112xf16, #gpu.address_space<workgroup>>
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
    %c2304 = arith.constant 2304 : index
    %c72 = arith.constant 72 : index
    %c1152 = arith.constant 1152 : index
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c4 = arith.constant 4 : index
    %c15 = arith.constant 15 : index
    %c16 = arith.constant 16 : index
    %c576 = arith.constant 576 : index
    %c1728 = arith.constant 1728 : index
    %c2 = arith.constant 2 : index
    %c0_0009765625_f32 = arith.constant 9.765625000e-04 : f32
    %c1280 = arith.constant 1280 : index
    %c40 = arith.constant 40 : index
    %c320 = arith.constant 320 : index
    %c328 = arith.constant 328 : index
    %c640 = arith.constant 640 : index
    %c960 = arith.constant 960 : index
    %c648 = arith.constant 648 : index
    %c968 = arith.constant 968 : index
    %c656 = arith.constant 656 : index
    %c976 = arith.constant 976 : index
    %c664 = arith.constant 664 : index
    %c984 = arith.constant 984 : index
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
      %v28 = arith.muli %v4, %c2304 : index
      %v29 = arith.muli %v5, %c72 : index
      %v30 = arith.addi %v28, %v29 : index
      %v31 = arith.muli %v6, %c1152 : index
      %v32 = arith.addi %v30, %v31 : index
      %v33 = arith.muli %v7, %c8 : index
      %v34 = arith.addi %v32, %v33 : index
      %v35 = vector.from_elements %v20, %v21, %v22, %v23, %v24, %v25, %v26, %v27 : vector<8xf16>
      vector.store %v35, %emb[%v34] {alignment = 16} : !emb, vector<8xf16>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v36 = arith.shrui %tx, %c5 : index
    %v37 = arith.andi %tx, %c31 : index
    %v38 = arith.constant dense<0.0> : vector<2x2xf32>
    %v40:6 = scf.for %v39 = %c0 to %c4 step %c1 iter_args(%v41 = %v38, %v42 = %v38, %v43 = %v38, %v44 = %v38, %v45 = %v38, %v46 = %v38) -> (vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>) {
      %v47 = arith.andi %v37, %c15 : index
      %v48 = arith.shrui %v37, %c4 : index
      %v49 = arith.muli %v36, %c2304 : index
      %v50 = arith.muli %v39, %c16 : index
      %v51 = arith.addi %v49, %v50 : index
      %v52 = arith.muli %v47, %c72 : index
      %v53 = arith.addi %v51, %v52 : index
      %v54 = arith.muli %v48, %c8 : index
      %v55 = arith.addi %v53, %v54 : index
      %v56 = nvgpu.ldmatrix %emb[%v55] {numTiles = 4 : i32, transpose = false} : !emb -> vector<4x2xf16>
      %v57 = arith.addi %v55, %c1152 : index
      %v58 = nvgpu.ldmatrix %emb[%v57] {numTiles = 4 : i32, transpose = false} : !emb -> vector<4x2xf16>
      %v59 = arith.andi %v37, %c7 : index
      %v60 = arith.shrui %v37, %c3 : index
      %v61 = arith.andi %v60, %c1 : index
      %v62 = arith.muli %v59, %c72 : index
      %v63 = arith.addi %v51, %v62 : index
      %v64 = arith.muli %v61, %c8 : index
      %v65 = arith.addi %v63, %v64 : index
      %v66 = nvgpu.ldmatrix %emb[%v65] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v67 = arith.addi %v65, %c576 : index
      %v68 = nvgpu.ldmatrix %emb[%v67] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v69 = arith.addi %v65, %c1152 : index
      %v70 = nvgpu.ldmatrix %emb[%v69] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v71 = arith.addi %v65, %c1728 : index
      %v72 = nvgpu.ldmatrix %emb[%v71] {numTiles = 2 : i32, transpose = false} : !emb -> vector<2x2xf16>
      %v73 = nvgpu.mma.sync(%v56, %v66, %v41) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v74 = nvgpu.mma.sync(%v56, %v68, %v42) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v75 = nvgpu.mma.sync(%v58, %v66, %v43) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v76 = nvgpu.mma.sync(%v58, %v68, %v44) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v77 = nvgpu.mma.sync(%v58, %v70, %v45) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      %v78 = nvgpu.mma.sync(%v58, %v72, %v46) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      scf.yield %v73, %v74, %v75, %v76, %v77, %v78 : vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>
    } {loop_annotation = #unrolled}
    %v79 = vector.shape_cast %v40#0 : vector<2x2xf32> to vector<4xf32>
    %v80 = vector.extract %v79[0] : f32 from vector<4xf32>
    %v81 = vector.extract %v79[1] : f32 from vector<4xf32>
    %v82 = vector.extract %v79[2] : f32 from vector<4xf32>
    %v83 = vector.extract %v79[3] : f32 from vector<4xf32>
    %v84 = arith.shrui %v37, %c2 : index
    %v85 = arith.andi %v37, %c3 : index
    %v86 = arith.mulf %v80, %c0_0009765625_f32 : f32
    %v87 = arith.mulf %v81, %c0_0009765625_f32 : f32
    %v88 = arith.truncf %v86 : f32 to f16
    %v89 = arith.truncf %v87 : f32 to f16
    %v90 = arith.muli %v36, %c1280 : index
    %v91 = arith.muli %v84, %c40 : index
    %v92 = arith.addi %v90, %v91 : index
    %v93 = arith.muli %v85, %c2 : index
    %v94 = arith.addi %v92, %v93 : index
    %v95 = vector.from_elements %v88, %v89 : vector<2xf16>
    vector.store %v95, %dots[%v94] {alignment = 4} : !dots, vector<2xf16>
    %v96 = arith.mulf %v82, %c0_0009765625_f32 : f32
    %v97 = arith.mulf %v83, %c0_0009765625_f32 : f32
    %v98 = arith.truncf %v96 : f32 to f16
    %v99 = arith.truncf %v97 : f32 to f16
    %v100 = arith.addi %v94, %c320 : index
    %v101 = vector.from_elements %v98, %v99 : vector<2xf16>
    vector.store %v101, %dots[%v100] {alignment = 4} : !dots, vector<2xf16>
    %v102 = vector.shape_cast %v40#1 : vector<2x2xf32> to vector<4xf32>
    %v103 = vector.extract %v102[0] : f32 from vector<4xf32>
    %v104 = vector.extract %v102[1] : f32 from vector<4xf32>
    %v105 = vector.extract %v102[2] : f32 from vector<4xf32>
    %v106 = vector.extract %v102[3] : f32 from vector<4xf32>
    %v107 = arith.mulf %v103, %c0_0009765625_f32 : f32
    %v108 = arith.mulf %v104, %c0_0009765625_f32 : f32
    %v109 = arith.truncf %v107 : f32 to f16
    %v110 = arith.truncf %v108 : f32 to f16
    %v111 = arith.addi %v94, %c8 : index
    %v112 = vector.from_elements %v109, %v110 : vector<2xf16>
    vector.store %v112, %dots[%v111] {alignment = 4} : !dots, vector<2xf16>
    %v113 = arith.mulf %v105, %c0_0009765625_f32 : f32
    %v114 = arith.mulf %v106, %c0_0009765625_f32 : f32
    %v115 = arith.truncf %v113 : f32 to f16
    %v116 = arith.truncf %v114 : f32 to f16
    %v117 = arith.addi %v94, %c328 : index
    %v118 = vector.from_elements %v115, %v116 : vector<2xf16>
    vector.store %v118, %dots[%v117] {alignment = 4} : !dots, vector<2xf16>
    %v119 = vector.shape_cast %v40#2 : vector<2x2xf32> to vector<4xf32>
    %v120 = vector.extract %v119[0] : f32 from vector<4xf32>
    %v121 = vector.extract %v119[1] : f32 from vector<4xf32>
    %v122 = vector.extract %v119[2] : f32 from vector<4xf32>
    %v123 = vector.extract %v119[3] : f32 from vector<4xf32>
    %v124 = arith.mulf %v120, %c0_0009765625_f32 : f32
    %v125 = arith.mulf %v121, %c0_0009765625_f32 : f32
    %v126 = arith.truncf %v124 : f32 to f16
    %v127 = arith.truncf %v125 : f32 to f16
    %v128 = arith.addi %v94, %c640 : index
    %v129 = vector.from_elements %v126, %v127 : vector<2xf16>
    vector.store %v129, %dots[%v128] {alignment = 4} : !dots, vector<2xf16>
    %v130 = arith.mulf %v122, %c0_0009765625_f32 : f32
    %v131 = arith.mulf %v123, %c0_0009765625_f32 : f32
    %v132 = arith.truncf %v130 : f32 to f16
    %v133 = arith.truncf %v131 : f32 to f16
    %v134 = arith.addi %v94, %c960 : index
    %v135 = vector.from_elements %v132, %v133 : vector<2xf16>
    vector.store %v135, %dots[%v134] {alignment = 4} : !dots, vector<2xf16>
    %v136 = vector.shape_cast %v40#3 : vector<2x2xf32> to vector<4xf32>
    %v137 = vector.extract %v136[0] : f32 from vector<4xf32>
    %v138 = vector.extract %v136[1] : f32 from vector<4xf32>
    %v139 = vector.extract %v136[2] : f32 from vector<4xf32>
    %v140 = vector.extract %v136[3] : f32 from vector<4xf32>
    %v141 = arith.mulf %v137, %c0_0009765625_f32 : f32
    %v142 = arith.mulf %v138, %c0_0009765625_f32 : f32
    %v143 = arith.truncf %v141 : f32 to f16
    %v144 = arith.truncf %v142 : f32 to f16
    %v145 = arith.addi %v94, %c648 : index
    %v146 = vector.from_elements %v143, %v144 : vector<2xf16>
    vector.store %v146, %dots[%v145] {alignment = 4} : !dots, vector<2xf16>
    %v147 = arith.mulf %v139, %c0_0009765625_f32 : f32
    %v148 = arith.mulf %v140, %c0_0009765625_f32 : f32
    %v149 = arith.truncf %v147 : f32 to f16
    %v150 = arith.truncf %v148 : f32 to f16
    %v151 = arith.addi %v94, %c968 : index
    %v152 = vector.from_elements %v149, %v150 : vector<2xf16>
    vector.store %v152, %dots[%v151] {alignment = 4} : !dots, vector<2xf16>
    %v153 = vector.shape_cast %v40#4 : vector<2x2xf32> to vector<4xf32>
    %v154 = vector.extract %v153[0] : f32 from vector<4xf32>
    %v155 = vector.extract %v153[1] : f32 from vector<4xf32>
    %v156 = vector.extract %v153[2] : f32 from vector<4xf32>
    %v157 = vector.extract %v153[3] : f32 from vector<4xf32>
    %v158 = arith.mulf %v154, %c0_0009765625_f32 : f32
    %v159 = arith.mulf %v155, %c0_0009765625_f32 : f32
    %v160 = arith.truncf %v158 : f32 to f16
    %v161 = arith.truncf %v159 : f32 to f16
    %v162 = arith.addi %v94, %c656 : index
    %v163 = vector.from_elements %v160, %v161 : vector<2xf16>
    vector.store %v163, %dots[%v162] {alignment = 4} : !dots, vector<2xf16>
    %v164 = arith.mulf %v156, %c0_0009765625_f32 : f32
    %v165 = arith.mulf %v157, %c0_0009765625_f32 : f32
    %v166 = arith.truncf %v164 : f32 to f16
    %v167 = arith.truncf %v165 : f32 to f16
    %v168 = arith.addi %v94, %c976 : index
    %v169 = vector.from_elements %v166, %v167 : vector<2xf16>
    vector.store %v169, %dots[%v168] {alignment = 4} : !dots, vector<2xf16>
    %v170 = vector.shape_cast %v40#5 : vector<2x2xf32> to vector<4xf32>
    %v171 = vector.extract %v170[0] : f32 from vector<4xf32>
    %v172 = vector.extract %v170[1] : f32 from vector<4xf32>
    %v173 = vector.extract %v170[2] : f32 from vector<4xf32>
    %v174 = vector.extract %v170[3] : f32 from vector<4xf32>
    %v175 = arith.mulf %v171, %c0_0009765625_f32 : f32
    %v176 = arith.mulf %v172, %c0_0009765625_f32 : f32
    %v177 = arith.truncf %v175 : f32 to f16
    %v178 = arith.truncf %v176 : f32 to f16
    %v179 = arith.addi %v94, %c664 : index
    %v180 = vector.from_elements %v177, %v178 : vector<2xf16>
    vector.store %v180, %dots[%v179] {alignment = 4} : !dots, vector<2xf16>
    %v181 = arith.mulf %v173, %c0_0009765625_f32 : f32
    %v182 = arith.mulf %v174, %c0_0009765625_f32 : f32
    %v183 = arith.truncf %v181 : f32 to f16
    %v184 = arith.truncf %v182 : f32 to f16
    %v185 = arith.addi %v94, %c984 : index
    %v186 = vector.from_elements %v183, %v184 : vector<2xf16>
    vector.store %v186, %dots[%v185] {alignment = 4} : !dots, vector<2xf16>
    gpu.barrier
    scf.for %v187 = %c1 to %c32 step %c1 {
      %v188 = arith.cmpi ult, %v37, %v187 : index
      scf.if %v188 {
        %v189 = arith.subi %v187, %c1 : index
        %v190 = arith.muli %v187, %v189 : index
        %v191 = arith.shrui %v190, %c1 : index
        %v192 = arith.addi %v90, %v37 : index
        %v193 = arith.muli %v187, %c40 : index
        %v194 = arith.addi %v192, %v193 : index
        %v195 = memref.load %dots[%v194] : !dots
        %v196 = arith.addi %v37, %v191 : index
        memref.store %v195, %out[%bx, %v36, %v196] : !out
      }
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
