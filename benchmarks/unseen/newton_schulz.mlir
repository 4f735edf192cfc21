// Newton-Schulz orthogonalisation of 32x32 matrices on tf32 tensor cores: five steps of X = 1.5 X - 0.5 X (X^T X), a quadrant for each warp.
!in = memref<16384x1024xf32>
!out = memref<16384x1024xf32>
!mat = memref<32x32xf32, #gpu.address_space<workgroup>>
!gram = memref<32x32xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @newton_schulz(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%mat: !mat, %gram: !gram) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 16384, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %c4 = arith.constant 4 : index
    %c512 = arith.constant 512 : index
    %c0_0078125_f32 = arith.constant 7.812500000e-03 : f32
    %c16 = arith.constant 16 : index
    %c6 = arith.constant 6 : index
    %c5 = arith.constant 5 : index
    %c8 = arith.constant 8 : index
    %c12 = arith.constant 12 : index
    %c20 = arith.constant 20 : index
    %c24 = arith.constant 24 : index
    %c28 = arith.constant 28 : index
    %c1_5_f32 = arith.constant 1.500000000e+00 : f32
    %cm0_5_f32 = arith.constant -5.000000000e-01 : f32
    scf.for %v1 = %c0 to %c2 step %c1 {
      %v2 = arith.shrui %tx, %c3 : index
      %v3 = arith.andi %tx, %c7 : index
      %v4 = arith.muli %tx, %c4 : index
      %v5 = arith.muli %v1, %c512 : index
      %v6 = arith.addi %v4, %v5 : index
      %v7 = vector.load %in[%bx, %v6] {alignment = 16} : !in, vector<4xf32>
      %v8 = vector.extract %v7[0] : f32 from vector<4xf32>
      %v9 = vector.extract %v7[1] : f32 from vector<4xf32>
      %v10 = vector.extract %v7[2] : f32 from vector<4xf32>
      %v11 = vector.extract %v7[3] : f32 from vector<4xf32>
      %v12 = arith.mulf %v8, %c0_0078125_f32 : f32
      %v13 = arith.mulf %v9, %c0_0078125_f32 : f32
      %v14 = arith.mulf %v10, %c0_0078125_f32 : f32
      %v15 = arith.mulf %v11, %c0_0078125_f32 : f32
      %v16 = arith.muli %v1, %c16 : index
      %v17 = arith.addi %v16, %v2 : index
      %v18 = arith.muli %v3, %c4 : index
      %v19 = vector.from_elements %v12, %v13, %v14, %v15 : vector<4xf32>
      vector.store %v19, %mat[%v17, %v18] {alignment = 16} : !mat, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v20 = arith.shrui %tx, %c6 : index
    %v21 = arith.shrui %tx, %c5 : index
    %v22 = arith.andi %v21, %c1 : index
    %v23 = arith.shrui %tx, %c2 : index
    %v24 = arith.andi %v23, %c7 : index
    %v25 = arith.andi %tx, %c3 : index
    %v26 = arith.muli %v20, %c16 : index
    %v27 = arith.addi %v26, %v24 : index
    %v28 = arith.muli %v22, %c16 : index
    %v29 = arith.muli %v25, %c2 : index
    %v30 = arith.addi %v28, %v29 : index
    %v31 = vector.load %mat[%v27, %v30] {alignment = 8} : !mat, vector<2xf32>
    %v32 = vector.extract %v31[0] : f32 from vector<2xf32>
    %v33 = vector.extract %v31[1] : f32 from vector<2xf32>
    %v34 = arith.addi %v27, %c8 : index
    %v35 = vector.load %mat[%v34, %v30] {alignment = 8} : !mat, vector<2xf32>
    %v36 = vector.extract %v35[0] : f32 from vector<2xf32>
    %v37 = vector.extract %v35[1] : f32 from vector<2xf32>
    %v38 = arith.addi %v30, %c8 : index
    %v39 = vector.load %mat[%v27, %v38] {alignment = 8} : !mat, vector<2xf32>
    %v40 = vector.extract %v39[0] : f32 from vector<2xf32>
    %v41 = vector.extract %v39[1] : f32 from vector<2xf32>
    %v42 = vector.load %mat[%v34, %v38] {alignment = 8} : !mat, vector<2xf32>
    %v43 = vector.extract %v42[0] : f32 from vector<2xf32>
    %v44 = vector.extract %v42[1] : f32 from vector<2xf32>
    %v46:8 = scf.for %v45 = %c0 to %c5 step %c1 iter_args(%v47 = %v32, %v48 = %v33, %v49 = %v36, %v50 = %v37, %v51 = %v40, %v52 = %v41, %v53 = %v43, %v54 = %v44) -> (f32, f32, f32, f32, f32, f32, f32, f32) {
      %v55 = arith.constant dense<0.0> : vector<2x2xf32>
      %v56 = memref.load %mat[%v25, %v27] : !mat
      %v57 = memref.load %mat[%v25, %v34] : !mat
      %v58 = arith.addi %v25, %c4 : index
      %v59 = memref.load %mat[%v58, %v27] : !mat
      %v60 = memref.load %mat[%v58, %v34] : !mat
      %v61 = vector.from_elements %v56, %v57, %v59, %v60 : vector<4xf32>
      %v62 = vector.shape_cast %v61 : vector<4xf32> to vector<4x1xf32>
      %v63 = arith.addi %v28, %v24 : index
      %v64 = memref.load %mat[%v25, %v63] : !mat
      %v65 = memref.load %mat[%v58, %v63] : !mat
      %v66 = vector.from_elements %v64, %v65 : vector<2xf32>
      %v67 = vector.shape_cast %v66 : vector<2xf32> to vector<2x1xf32>
      %v68 = nvgpu.mma.sync(%v62, %v67, %v55) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v69 = arith.addi %v63, %c8 : index
      %v70 = memref.load %mat[%v25, %v69] : !mat
      %v71 = memref.load %mat[%v58, %v69] : !mat
      %v72 = vector.from_elements %v70, %v71 : vector<2xf32>
      %v73 = vector.shape_cast %v72 : vector<2xf32> to vector<2x1xf32>
      %v74 = nvgpu.mma.sync(%v62, %v73, %v55) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v75 = arith.addi %v25, %c8 : index
      %v76 = memref.load %mat[%v75, %v27] : !mat
      %v77 = memref.load %mat[%v75, %v34] : !mat
      %v78 = arith.addi %v25, %c12 : index
      %v79 = memref.load %mat[%v78, %v27] : !mat
      %v80 = memref.load %mat[%v78, %v34] : !mat
      %v81 = vector.from_elements %v76, %v77, %v79, %v80 : vector<4xf32>
      %v82 = vector.shape_cast %v81 : vector<4xf32> to vector<4x1xf32>
      %v83 = memref.load %mat[%v75, %v63] : !mat
      %v84 = memref.load %mat[%v78, %v63] : !mat
      %v85 = vector.from_elements %v83, %v84 : vector<2xf32>
      %v86 = vector.shape_cast %v85 : vector<2xf32> to vector<2x1xf32>
      %v87 = nvgpu.mma.sync(%v82, %v86, %v68) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v88 = memref.load %mat[%v75, %v69] : !mat
      %v89 = memref.load %mat[%v78, %v69] : !mat
      %v90 = vector.from_elements %v88, %v89 : vector<2xf32>
      %v91 = vector.shape_cast %v90 : vector<2xf32> to vector<2x1xf32>
      %v92 = nvgpu.mma.sync(%v82, %v91, %v74) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v93 = arith.addi %v25, %c16 : index
      %v94 = memref.load %mat[%v93, %v27] : !mat
      %v95 = memref.load %mat[%v93, %v34] : !mat
      %v96 = arith.addi %v25, %c20 : index
      %v97 = memref.load %mat[%v96, %v27] : !mat
      %v98 = memref.load %mat[%v96, %v34] : !mat
      %v99 = vector.from_elements %v94, %v95, %v97, %v98 : vector<4xf32>
      %v100 = vector.shape_cast %v99 : vector<4xf32> to vector<4x1xf32>
      %v101 = memref.load %mat[%v93, %v63] : !mat
      %v102 = memref.load %mat[%v96, %v63] : !mat
      %v103 = vector.from_elements %v101, %v102 : vector<2xf32>
      %v104 = vector.shape_cast %v103 : vector<2xf32> to vector<2x1xf32>
      %v105 = nvgpu.mma.sync(%v100, %v104, %v87) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v106 = memref.load %mat[%v93, %v69] : !mat
      %v107 = memref.load %mat[%v96, %v69] : !mat
      %v108 = vector.from_elements %v106, %v107 : vector<2xf32>
      %v109 = vector.shape_cast %v108 : vector<2xf32> to vector<2x1xf32>
      %v110 = nvgpu.mma.sync(%v100, %v109, %v92) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v111 = arith.addi %v25, %c24 : index
      %v112 = memref.load %mat[%v111, %v27] : !mat
      %v113 = memref.load %mat[%v111, %v34] : !mat
      %v114 = arith.addi %v25, %c28 : index
      %v115 = memref.load %mat[%v114, %v27] : !mat
      %v116 = memref.load %mat[%v114, %v34] : !mat
      %v117 = vector.from_elements %v112, %v113, %v115, %v116 : vector<4xf32>
      %v118 = vector.shape_cast %v117 : vector<4xf32> to vector<4x1xf32>
      %v119 = memref.load %mat[%v111, %v63] : !mat
      %v120 = memref.load %mat[%v114, %v63] : !mat
      %v121 = vector.from_elements %v119, %v120 : vector<2xf32>
      %v122 = vector.shape_cast %v121 : vector<2xf32> to vector<2x1xf32>
      %v123 = nvgpu.mma.sync(%v118, %v122, %v105) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v124 = memref.load %mat[%v111, %v69] : !mat
      %v125 = memref.load %mat[%v114, %v69] : !mat
      %v126 = vector.from_elements %v124, %v125 : vector<2xf32>
      %v127 = vector.shape_cast %v126 : vector<2xf32> to vector<2x1xf32>
      %v128 = nvgpu.mma.sync(%v118, %v127, %v110) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v129 = vector.shape_cast %v123 : vector<2x2xf32> to vector<4xf32>
      %v130 = vector.extract %v129[0] : f32 from vector<4xf32>
      %v131 = vector.extract %v129[1] : f32 from vector<4xf32>
      %v132 = vector.extract %v129[2] : f32 from vector<4xf32>
      %v133 = vector.extract %v129[3] : f32 from vector<4xf32>
      %v134 = vector.shape_cast %v128 : vector<2x2xf32> to vector<4xf32>
      %v135 = vector.extract %v134[0] : f32 from vector<4xf32>
      %v136 = vector.extract %v134[1] : f32 from vector<4xf32>
      %v137 = vector.extract %v134[2] : f32 from vector<4xf32>
      %v138 = vector.extract %v134[3] : f32 from vector<4xf32>
      %v139 = vector.from_elements %v130, %v131 : vector<2xf32>
      vector.store %v139, %gram[%v27, %v30] {alignment = 8} : !gram, vector<2xf32>
      %v140 = vector.from_elements %v132, %v133 : vector<2xf32>
      vector.store %v140, %gram[%v34, %v30] {alignment = 8} : !gram, vector<2xf32>
      %v141 = vector.from_elements %v135, %v136 : vector<2xf32>
      vector.store %v141, %gram[%v27, %v38] {alignment = 8} : !gram, vector<2xf32>
      %v142 = vector.from_elements %v137, %v138 : vector<2xf32>
      vector.store %v142, %gram[%v34, %v38] {alignment = 8} : !gram, vector<2xf32>
      gpu.barrier
      %v143 = memref.load %mat[%v27, %v25] : !mat
      %v144 = memref.load %mat[%v34, %v25] : !mat
      %v145 = memref.load %mat[%v27, %v58] : !mat
      %v146 = memref.load %mat[%v34, %v58] : !mat
      %v147 = vector.from_elements %v143, %v144, %v145, %v146 : vector<4xf32>
      %v148 = vector.shape_cast %v147 : vector<4xf32> to vector<4x1xf32>
      %v149 = memref.load %gram[%v25, %v63] : !gram
      %v150 = memref.load %gram[%v58, %v63] : !gram
      %v151 = vector.from_elements %v149, %v150 : vector<2xf32>
      %v152 = vector.shape_cast %v151 : vector<2xf32> to vector<2x1xf32>
      %v153 = nvgpu.mma.sync(%v148, %v152, %v55) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v154 = memref.load %gram[%v25, %v69] : !gram
      %v155 = memref.load %gram[%v58, %v69] : !gram
      %v156 = vector.from_elements %v154, %v155 : vector<2xf32>
      %v157 = vector.shape_cast %v156 : vector<2xf32> to vector<2x1xf32>
      %v158 = nvgpu.mma.sync(%v148, %v157, %v55) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v159 = memref.load %mat[%v27, %v75] : !mat
      %v160 = memref.load %mat[%v34, %v75] : !mat
      %v161 = memref.load %mat[%v27, %v78] : !mat
      %v162 = memref.load %mat[%v34, %v78] : !mat
      %v163 = vector.from_elements %v159, %v160, %v161, %v162 : vector<4xf32>
      %v164 = vector.shape_cast %v163 : vector<4xf32> to vector<4x1xf32>
      %v165 = memref.load %gram[%v75, %v63] : !gram
      %v166 = memref.load %gram[%v78, %v63] : !gram
      %v167 = vector.from_elements %v165, %v166 : vector<2xf32>
      %v168 = vector.shape_cast %v167 : vector<2xf32> to vector<2x1xf32>
      %v169 = nvgpu.mma.sync(%v164, %v168, %v153) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v170 = memref.load %gram[%v75, %v69] : !gram
      %v171 = memref.load %gram[%v78, %v69] : !gram
      %v172 = vector.from_elements %v170, %v171 : vector<2xf32>
      %v173 = vector.shape_cast %v172 : vector<2xf32> to vector<2x1xf32>
      %v174 = nvgpu.mma.sync(%v164, %v173, %v158) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v175 = memref.load %mat[%v27, %v93] : !mat
      %v176 = memref.load %mat[%v34, %v93] : !mat
      %v177 = memref.load %mat[%v27, %v96] : !mat
      %v178 = memref.load %mat[%v34, %v96] : !mat
      %v179 = vector.from_elements %v175, %v176, %v177, %v178 : vector<4xf32>
      %v180 = vector.shape_cast %v179 : vector<4xf32> to vector<4x1xf32>
      %v181 = memref.load %gram[%v93, %v63] : !gram
      %v182 = memref.load %gram[%v96, %v63] : !gram
      %v183 = vector.from_elements %v181, %v182 : vector<2xf32>
      %v184 = vector.shape_cast %v183 : vector<2xf32> to vector<2x1xf32>
      %v185 = nvgpu.mma.sync(%v180, %v184, %v169) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v186 = memref.load %gram[%v93, %v69] : !gram
      %v187 = memref.load %gram[%v96, %v69] : !gram
      %v188 = vector.from_elements %v186, %v187 : vector<2xf32>
      %v189 = vector.shape_cast %v188 : vector<2xf32> to vector<2x1xf32>
      %v190 = nvgpu.mma.sync(%v180, %v189, %v174) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v191 = memref.load %mat[%v27, %v111] : !mat
      %v192 = memref.load %mat[%v34, %v111] : !mat
      %v193 = memref.load %mat[%v27, %v114] : !mat
      %v194 = memref.load %mat[%v34, %v114] : !mat
      %v195 = vector.from_elements %v191, %v192, %v193, %v194 : vector<4xf32>
      %v196 = vector.shape_cast %v195 : vector<4xf32> to vector<4x1xf32>
      %v197 = memref.load %gram[%v111, %v63] : !gram
      %v198 = memref.load %gram[%v114, %v63] : !gram
      %v199 = vector.from_elements %v197, %v198 : vector<2xf32>
      %v200 = vector.shape_cast %v199 : vector<2xf32> to vector<2x1xf32>
      %v201 = nvgpu.mma.sync(%v196, %v200, %v185) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v202 = memref.load %gram[%v111, %v69] : !gram
      %v203 = memref.load %gram[%v114, %v69] : !gram
      %v204 = vector.from_elements %v202, %v203 : vector<2xf32>
      %v205 = vector.shape_cast %v204 : vector<2xf32> to vector<2x1xf32>
      %v206 = nvgpu.mma.sync(%v196, %v205, %v190) {mmaShape = [16, 8, 8], tf32Enabled} : (vector<4x1xf32>, vector<2x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
      %v207 = vector.shape_cast %v201 : vector<2x2xf32> to vector<4xf32>
      %v208 = vector.extract %v207[0] : f32 from vector<4xf32>
      %v209 = vector.extract %v207[1] : f32 from vector<4xf32>
      %v210 = vector.extract %v207[2] : f32 from vector<4xf32>
      %v211 = vector.extract %v207[3] : f32 from vector<4xf32>
      %v212 = vector.shape_cast %v206 : vector<2x2xf32> to vector<4xf32>
      %v213 = vector.extract %v212[0] : f32 from vector<4xf32>
      %v214 = vector.extract %v212[1] : f32 from vector<4xf32>
      %v215 = vector.extract %v212[2] : f32 from vector<4xf32>
      %v216 = vector.extract %v212[3] : f32 from vector<4xf32>
      gpu.barrier
      %v217 = arith.mulf %v47, %c1_5_f32 : f32
      %v218 = math.fma %v208, %cm0_5_f32, %v217 : f32
      %v219 = arith.mulf %v48, %c1_5_f32 : f32
      %v220 = math.fma %v209, %cm0_5_f32, %v219 : f32
      %v221 = arith.mulf %v49, %c1_5_f32 : f32
      %v222 = math.fma %v210, %cm0_5_f32, %v221 : f32
      %v223 = arith.mulf %v50, %c1_5_f32 : f32
      %v224 = math.fma %v211, %cm0_5_f32, %v223 : f32
      %v225 = arith.mulf %v51, %c1_5_f32 : f32
      %v226 = math.fma %v213, %cm0_5_f32, %v225 : f32
      %v227 = arith.mulf %v52, %c1_5_f32 : f32
      %v228 = math.fma %v214, %cm0_5_f32, %v227 : f32
      %v229 = arith.mulf %v53, %c1_5_f32 : f32
      %v230 = math.fma %v215, %cm0_5_f32, %v229 : f32
      %v231 = arith.mulf %v54, %c1_5_f32 : f32
      %v232 = math.fma %v216, %cm0_5_f32, %v231 : f32
      %v233 = vector.from_elements %v218, %v220 : vector<2xf32>
      vector.store %v233, %mat[%v27, %v30] {alignment = 8} : !mat, vector<2xf32>
      %v234 = vector.from_elements %v222, %v224 : vector<2xf32>
      vector.store %v234, %mat[%v34, %v30] {alignment = 8} : !mat, vector<2xf32>
      %v235 = vector.from_elements %v226, %v228 : vector<2xf32>
      vector.store %v235, %mat[%v27, %v38] {alignment = 8} : !mat, vector<2xf32>
      %v236 = vector.from_elements %v230, %v232 : vector<2xf32>
      vector.store %v236, %mat[%v34, %v38] {alignment = 8} : !mat, vector<2xf32>
      gpu.barrier
      scf.yield %v218, %v220, %v222, %v224, %v226, %v228, %v230, %v232 : f32, f32, f32, f32, f32, f32, f32, f32
    }
    scf.for %v237 = %c0 to %c2 step %c1 {
      %v238 = arith.shrui %tx, %c3 : index
      %v239 = arith.andi %tx, %c7 : index
      %v240 = arith.muli %v237, %c16 : index
      %v241 = arith.addi %v240, %v238 : index
      %v242 = arith.muli %v239, %c4 : index
      %v243 = vector.load %mat[%v241, %v242] {alignment = 16} : !mat, vector<4xf32>
      %v248 = arith.muli %tx, %c4 : index
      %v249 = arith.muli %v237, %c512 : index
      %v250 = arith.addi %v248, %v249 : index
      vector.store %v243, %out[%bx, %v250] {alignment = 16} : !out, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
