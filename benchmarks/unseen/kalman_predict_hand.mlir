// Kalman prediction of 32 tracks: eight steps of P = F P F^T + Q on 6x6 matrices, kept symmetric; a row for each thread.
// By hand: the natural order with 16-byte accesses.
!in = memref<8192x1152xf32>
!dynamics = memref<8192x1152xf32>
!out = memref<8192x1152xf32>
!cov = memref<1152xf32, #gpu.address_space<workgroup>>
!model = memref<1152xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @kalman_predict(%in: !in {llvm.noalias}, %dynamics: !dynamics {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%cov: !cov, %model: !model) kernel
      attributes {known_block_size = array<i32: 192, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %c192 = arith.constant 192 : index
    %c18 = arith.constant 18 : index
    %c64 = arith.constant 64 : index
    %c6 = arith.constant 6 : index
    %c2 = arith.constant 2 : index
    %c384 = arith.constant 384 : index
    %c36 = arith.constant 36 : index
    %c0_0625_f32 = arith.constant 6.250000000e-02 : f32
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c12 = arith.constant 12 : index
    %c16 = arith.constant 16 : index
    %c20 = arith.constant 20 : index
    %c24 = arith.constant 24 : index
    %c28 = arith.constant 28 : index
    %c32 = arith.constant 32 : index
    %c0_25_f32 = arith.constant 2.500000000e-01 : f32
    %c0_0_f32 = arith.constant 0.000000000e+00 : f32
    %c5 = arith.constant 5 : index
    %c0_5_f32 = arith.constant 5.000000000e-01 : f32
    %c30 = arith.constant 30 : index
    scf.for %v1 = %c0 to %c3 step %c1 {
      %v2 = arith.muli %v1, %c192 : index
      %v3 = arith.addi %tx, %v2 : index
      %v4 = arith.divui %v3, %c18 : index
      %v5 = arith.divui %tx, %c3 : index
      %v6 = arith.muli %v1, %c64 : index
      %v7 = arith.addi %v6, %v5 : index
      %v8 = arith.remui %v7, %c6 : index
      %v9 = arith.remui %tx, %c3 : index
      %v10 = arith.muli %tx, %c2 : index
      %v11 = arith.muli %v1, %c384 : index
      %v12 = arith.addi %v10, %v11 : index
      %v13 = vector.load %in[%bx, %v12] {alignment = 8} : !in, vector<2xf32>
      %v16 = arith.muli %v4, %c36 : index
      %v17 = arith.muli %v8, %c6 : index
      %v18 = arith.addi %v16, %v17 : index
      %v19 = arith.muli %v9, %c2 : index
      %v20 = arith.addi %v18, %v19 : index
      vector.store %v13, %cov[%v20] {alignment = 8} : !cov, vector<2xf32>
    } {loop_annotation = #unrolled}
    scf.for %v21 = %c0 to %c3 step %c1 {
      %v22 = arith.muli %v21, %c192 : index
      %v23 = arith.addi %tx, %v22 : index
      %v24 = arith.divui %v23, %c18 : index
      %v25 = arith.divui %tx, %c3 : index
      %v26 = arith.muli %v21, %c64 : index
      %v27 = arith.addi %v26, %v25 : index
      %v28 = arith.remui %v27, %c6 : index
      %v29 = arith.remui %tx, %c3 : index
      %v30 = arith.muli %tx, %c2 : index
      %v31 = arith.muli %v21, %c384 : index
      %v32 = arith.addi %v30, %v31 : index
      %v33 = vector.load %dynamics[%bx, %v32] {alignment = 8} : !dynamics, vector<2xf32>
      %v34 = vector.extract %v33[0] : f32 from vector<2xf32>
      %v35 = vector.extract %v33[1] : f32 from vector<2xf32>
      %v36 = arith.mulf %v34, %c0_0625_f32 : f32
      %v37 = arith.mulf %v35, %c0_0625_f32 : f32
      %v38 = arith.muli %v24, %c36 : index
      %v39 = arith.muli %v28, %c6 : index
      %v40 = arith.addi %v38, %v39 : index
      %v41 = arith.muli %v29, %c2 : index
      %v42 = arith.addi %v40, %v41 : index
      %v43 = vector.from_elements %v36, %v37 : vector<2xf32>
      vector.store %v43, %model[%v42] {alignment = 8} : !model, vector<2xf32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v44 = arith.divui %tx, %c6 : index
    %v45 = arith.remui %tx, %c6 : index
    %v46 = arith.muli %v44, %c36 : index
    %v47 = arith.muli %v45, %c6 : index
    %v48 = arith.addi %v46, %v47 : index
    %v49 = vector.load %model[%v48] {alignment = 8} : !model, vector<2xf32>
    %v50 = vector.extract %v49[0] : f32 from vector<2xf32>
    %v51 = vector.extract %v49[1] : f32 from vector<2xf32>
    %v52 = arith.addi %v48, %c2 : index
    %v53 = vector.load %model[%v52] {alignment = 8} : !model, vector<2xf32>
    %v54 = vector.extract %v53[0] : f32 from vector<2xf32>
    %v55 = vector.extract %v53[1] : f32 from vector<2xf32>
    %v56 = arith.addi %v48, %c4 : index
    %v57 = vector.load %model[%v56] {alignment = 8} : !model, vector<2xf32>
    %v58 = vector.extract %v57[0] : f32 from vector<2xf32>
    %v59 = vector.extract %v57[1] : f32 from vector<2xf32>
    scf.for %v60 = %c0 to %c8 step %c1 {
      %v61 = vector.load %cov[%v46] {alignment = 16} : !cov, vector<4xf32>
      %v62 = vector.extract %v61[0] : f32 from vector<4xf32>
      %v63 = vector.extract %v61[1] : f32 from vector<4xf32>
      %v64 = vector.extract %v61[2] : f32 from vector<4xf32>
      %v65 = vector.extract %v61[3] : f32 from vector<4xf32>
      %v66 = arith.addi %v46, %c4 : index
      %v67 = vector.load %cov[%v66] {alignment = 16} : !cov, vector<4xf32>
      %v68 = vector.extract %v67[0] : f32 from vector<4xf32>
      %v69 = vector.extract %v67[1] : f32 from vector<4xf32>
      %v70 = vector.extract %v67[2] : f32 from vector<4xf32>
      %v71 = vector.extract %v67[3] : f32 from vector<4xf32>
      %v72 = arith.addi %v46, %c8 : index
      %v73 = vector.load %cov[%v72] {alignment = 16} : !cov, vector<4xf32>
      %v74 = vector.extract %v73[0] : f32 from vector<4xf32>
      %v75 = vector.extract %v73[1] : f32 from vector<4xf32>
      %v76 = vector.extract %v73[2] : f32 from vector<4xf32>
      %v77 = vector.extract %v73[3] : f32 from vector<4xf32>
      %v78 = arith.addi %v46, %c12 : index
      %v79 = vector.load %cov[%v78] {alignment = 16} : !cov, vector<4xf32>
      %v80 = vector.extract %v79[0] : f32 from vector<4xf32>
      %v81 = vector.extract %v79[1] : f32 from vector<4xf32>
      %v82 = vector.extract %v79[2] : f32 from vector<4xf32>
      %v83 = vector.extract %v79[3] : f32 from vector<4xf32>
      %v84 = arith.addi %v46, %c16 : index
      %v85 = vector.load %cov[%v84] {alignment = 16} : !cov, vector<4xf32>
      %v86 = vector.extract %v85[0] : f32 from vector<4xf32>
      %v87 = vector.extract %v85[1] : f32 from vector<4xf32>
      %v88 = vector.extract %v85[2] : f32 from vector<4xf32>
      %v89 = vector.extract %v85[3] : f32 from vector<4xf32>
      %v90 = arith.addi %v46, %c20 : index
      %v91 = vector.load %cov[%v90] {alignment = 16} : !cov, vector<4xf32>
      %v92 = vector.extract %v91[0] : f32 from vector<4xf32>
      %v93 = vector.extract %v91[1] : f32 from vector<4xf32>
      %v94 = vector.extract %v91[2] : f32 from vector<4xf32>
      %v95 = vector.extract %v91[3] : f32 from vector<4xf32>
      %v96 = arith.addi %v46, %c24 : index
      %v97 = vector.load %cov[%v96] {alignment = 16} : !cov, vector<4xf32>
      %v98 = vector.extract %v97[0] : f32 from vector<4xf32>
      %v99 = vector.extract %v97[1] : f32 from vector<4xf32>
      %v100 = vector.extract %v97[2] : f32 from vector<4xf32>
      %v101 = vector.extract %v97[3] : f32 from vector<4xf32>
      %v102 = arith.addi %v46, %c28 : index
      %v103 = vector.load %cov[%v102] {alignment = 16} : !cov, vector<4xf32>
      %v104 = vector.extract %v103[0] : f32 from vector<4xf32>
      %v105 = vector.extract %v103[1] : f32 from vector<4xf32>
      %v106 = vector.extract %v103[2] : f32 from vector<4xf32>
      %v107 = vector.extract %v103[3] : f32 from vector<4xf32>
      %v108 = arith.addi %v46, %c32 : index
      %v109 = vector.load %cov[%v108] {alignment = 16} : !cov, vector<4xf32>
      %v110 = vector.extract %v109[0] : f32 from vector<4xf32>
      %v111 = vector.extract %v109[1] : f32 from vector<4xf32>
      %v112 = vector.extract %v109[2] : f32 from vector<4xf32>
      %v113 = vector.extract %v109[3] : f32 from vector<4xf32>
      %v114 = arith.mulf %v50, %v62 : f32
      %v115 = math.fma %v51, %v70, %v114 : f32
      %v116 = math.fma %v54, %v80, %v115 : f32
      %v117 = math.fma %v55, %v88, %v116 : f32
      %v118 = math.fma %v58, %v98, %v117 : f32
      %v119 = math.fma %v59, %v106, %v118 : f32
      %v120 = arith.mulf %v50, %v63 : f32
      %v121 = math.fma %v51, %v71, %v120 : f32
      %v122 = math.fma %v54, %v81, %v121 : f32
      %v123 = math.fma %v55, %v89, %v122 : f32
      %v124 = math.fma %v58, %v99, %v123 : f32
      %v125 = math.fma %v59, %v107, %v124 : f32
      %v126 = arith.mulf %v50, %v64 : f32
      %v127 = math.fma %v51, %v74, %v126 : f32
      %v128 = math.fma %v54, %v82, %v127 : f32
      %v129 = math.fma %v55, %v92, %v128 : f32
      %v130 = math.fma %v58, %v100, %v129 : f32
      %v131 = math.fma %v59, %v110, %v130 : f32
      %v132 = arith.mulf %v50, %v65 : f32
      %v133 = math.fma %v51, %v75, %v132 : f32
      %v134 = math.fma %v54, %v83, %v133 : f32
      %v135 = math.fma %v55, %v93, %v134 : f32
      %v136 = math.fma %v58, %v101, %v135 : f32
      %v137 = math.fma %v59, %v111, %v136 : f32
      %v138 = arith.mulf %v50, %v68 : f32
      %v139 = math.fma %v51, %v76, %v138 : f32
      %v140 = math.fma %v54, %v86, %v139 : f32
      %v141 = math.fma %v55, %v94, %v140 : f32
      %v142 = math.fma %v58, %v104, %v141 : f32
      %v143 = math.fma %v59, %v112, %v142 : f32
      %v144 = arith.mulf %v50, %v69 : f32
      %v145 = math.fma %v51, %v77, %v144 : f32
      %v146 = math.fma %v54, %v87, %v145 : f32
      %v147 = math.fma %v55, %v95, %v146 : f32
      %v148 = math.fma %v58, %v105, %v147 : f32
      %v149 = math.fma %v59, %v113, %v148 : f32
      gpu.barrier
      %v150 = vector.load %model[%v46] {alignment = 16} : !model, vector<4xf32>
      %v151 = vector.extract %v150[0] : f32 from vector<4xf32>
      %v152 = vector.extract %v150[1] : f32 from vector<4xf32>
      %v153 = vector.extract %v150[2] : f32 from vector<4xf32>
      %v154 = vector.extract %v150[3] : f32 from vector<4xf32>
      %v155 = vector.load %model[%v66] {alignment = 16} : !model, vector<4xf32>
      %v156 = vector.extract %v155[0] : f32 from vector<4xf32>
      %v157 = vector.extract %v155[1] : f32 from vector<4xf32>
      %v158 = vector.extract %v155[2] : f32 from vector<4xf32>
      %v159 = vector.extract %v155[3] : f32 from vector<4xf32>
      %v160 = vector.load %model[%v72] {alignment = 16} : !model, vector<4xf32>
      %v161 = vector.extract %v160[0] : f32 from vector<4xf32>
      %v162 = vector.extract %v160[1] : f32 from vector<4xf32>
      %v163 = vector.extract %v160[2] : f32 from vector<4xf32>
      %v164 = vector.extract %v160[3] : f32 from vector<4xf32>
      %v165 = vector.load %model[%v78] {alignment = 16} : !model, vector<4xf32>
      %v166 = vector.extract %v165[0] : f32 from vector<4xf32>
      %v167 = vector.extract %v165[1] : f32 from vector<4xf32>
      %v168 = vector.extract %v165[2] : f32 from vector<4xf32>
      %v169 = vector.extract %v165[3] : f32 from vector<4xf32>
      %v170 = vector.load %model[%v84] {alignment = 16} : !model, vector<4xf32>
      %v171 = vector.extract %v170[0] : f32 from vector<4xf32>
      %v172 = vector.extract %v170[1] : f32 from vector<4xf32>
      %v173 = vector.extract %v170[2] : f32 from vector<4xf32>
      %v174 = vector.extract %v170[3] : f32 from vector<4xf32>
      %v175 = vector.load %model[%v90] {alignment = 16} : !model, vector<4xf32>
      %v176 = vector.extract %v175[0] : f32 from vector<4xf32>
      %v177 = vector.extract %v175[1] : f32 from vector<4xf32>
      %v178 = vector.extract %v175[2] : f32 from vector<4xf32>
      %v179 = vector.extract %v175[3] : f32 from vector<4xf32>
      %v180 = vector.load %model[%v96] {alignment = 16} : !model, vector<4xf32>
      %v181 = vector.extract %v180[0] : f32 from vector<4xf32>
      %v182 = vector.extract %v180[1] : f32 from vector<4xf32>
      %v183 = vector.extract %v180[2] : f32 from vector<4xf32>
      %v184 = vector.extract %v180[3] : f32 from vector<4xf32>
      %v185 = vector.load %model[%v102] {alignment = 16} : !model, vector<4xf32>
      %v186 = vector.extract %v185[0] : f32 from vector<4xf32>
      %v187 = vector.extract %v185[1] : f32 from vector<4xf32>
      %v188 = vector.extract %v185[2] : f32 from vector<4xf32>
      %v189 = vector.extract %v185[3] : f32 from vector<4xf32>
      %v190 = vector.load %model[%v108] {alignment = 16} : !model, vector<4xf32>
      %v191 = vector.extract %v190[0] : f32 from vector<4xf32>
      %v192 = vector.extract %v190[1] : f32 from vector<4xf32>
      %v193 = vector.extract %v190[2] : f32 from vector<4xf32>
      %v194 = vector.extract %v190[3] : f32 from vector<4xf32>
      %v195 = arith.cmpi eq, %v45, %c0 : index
      %v196 = arith.select %v195, %c0_25_f32, %c0_0_f32 : f32
      %v197 = math.fma %v119, %v151, %v196 : f32
      %v198 = math.fma %v125, %v152, %v197 : f32
      %v199 = math.fma %v131, %v153, %v198 : f32
      %v200 = math.fma %v137, %v154, %v199 : f32
      %v201 = math.fma %v143, %v156, %v200 : f32
      %v202 = math.fma %v149, %v157, %v201 : f32
      %v203 = arith.cmpi eq, %v45, %c1 : index
      %v204 = arith.select %v203, %c0_25_f32, %c0_0_f32 : f32
      %v205 = math.fma %v119, %v158, %v204 : f32
      %v206 = math.fma %v125, %v159, %v205 : f32
      %v207 = math.fma %v131, %v161, %v206 : f32
      %v208 = math.fma %v137, %v162, %v207 : f32
      %v209 = math.fma %v143, %v163, %v208 : f32
      %v210 = math.fma %v149, %v164, %v209 : f32
      %v211 = arith.cmpi eq, %v45, %c2 : index
      %v212 = arith.select %v211, %c0_25_f32, %c0_0_f32 : f32
      %v213 = math.fma %v119, %v166, %v212 : f32
      %v214 = math.fma %v125, %v167, %v213 : f32
      %v215 = math.fma %v131, %v168, %v214 : f32
      %v216 = math.fma %v137, %v169, %v215 : f32
      %v217 = math.fma %v143, %v171, %v216 : f32
      %v218 = math.fma %v149, %v172, %v217 : f32
      %v219 = arith.cmpi eq, %v45, %c3 : index
      %v220 = arith.select %v219, %c0_25_f32, %c0_0_f32 : f32
      %v221 = math.fma %v119, %v173, %v220 : f32
      %v222 = math.fma %v125, %v174, %v221 : f32
      %v223 = math.fma %v131, %v176, %v222 : f32
      %v224 = math.fma %v137, %v177, %v223 : f32
      %v225 = math.fma %v143, %v178, %v224 : f32
      %v226 = math.fma %v149, %v179, %v225 : f32
      %v227 = arith.cmpi eq, %v45, %c4 : index
      %v228 = arith.select %v227, %c0_25_f32, %c0_0_f32 : f32
      %v229 = math.fma %v119, %v181, %v228 : f32
      %v230 = math.fma %v125, %v182, %v229 : f32
      %v231 = math.fma %v131, %v183, %v230 : f32
      %v232 = math.fma %v137, %v184, %v231 : f32
      %v233 = math.fma %v143, %v186, %v232 : f32
      %v234 = math.fma %v149, %v187, %v233 : f32
      %v235 = arith.cmpi eq, %v45, %c5 : index
      %v236 = arith.select %v235, %c0_25_f32, %c0_0_f32 : f32
      %v237 = math.fma %v119, %v188, %v236 : f32
      %v238 = math.fma %v125, %v189, %v237 : f32
      %v239 = math.fma %v131, %v191, %v238 : f32
      %v240 = math.fma %v137, %v192, %v239 : f32
      %v241 = math.fma %v143, %v193, %v240 : f32
      %v242 = math.fma %v149, %v194, %v241 : f32
      %v243 = vector.from_elements %v202, %v210 : vector<2xf32>
      vector.store %v243, %cov[%v48] {alignment = 8} : !cov, vector<2xf32>
      %v244 = vector.from_elements %v218, %v226 : vector<2xf32>
      vector.store %v244, %cov[%v52] {alignment = 8} : !cov, vector<2xf32>
      %v245 = vector.from_elements %v234, %v242 : vector<2xf32>
      vector.store %v245, %cov[%v56] {alignment = 8} : !cov, vector<2xf32>
      gpu.barrier
      %v246 = arith.addi %v46, %v45 : index
      %v247 = memref.load %cov[%v246] : !cov
      %v248 = arith.addf %v202, %v247 : f32
      %v249 = arith.mulf %v248, %c0_5_f32 : f32
      %v250 = arith.addi %v246, %c6 : index
      %v251 = memref.load %cov[%v250] : !cov
      %v252 = arith.addf %v210, %v251 : f32
      %v253 = arith.mulf %v252, %c0_5_f32 : f32
      %v254 = arith.addi %v246, %c12 : index
      %v255 = memref.load %cov[%v254] : !cov
      %v256 = arith.addf %v218, %v255 : f32
      %v257 = arith.mulf %v256, %c0_5_f32 : f32
      %v258 = arith.addi %v246, %c18 : index
      %v259 = memref.load %cov[%v258] : !cov
      %v260 = arith.addf %v226, %v259 : f32
      %v261 = arith.mulf %v260, %c0_5_f32 : f32
      %v262 = arith.addi %v246, %c24 : index
      %v263 = memref.load %cov[%v262] : !cov
      %v264 = arith.addf %v234, %v263 : f32
      %v265 = arith.mulf %v264, %c0_5_f32 : f32
      %v266 = arith.addi %v246, %c30 : index
      %v267 = memref.load %cov[%v266] : !cov
      %v268 = arith.addf %v242, %v267 : f32
      %v269 = arith.mulf %v268, %c0_5_f32 : f32
      gpu.barrier
      %v270 = vector.from_elements %v249, %v253 : vector<2xf32>
      vector.store %v270, %cov[%v48] {alignment = 8} : !cov, vector<2xf32>
      %v271 = vector.from_elements %v257, %v261 : vector<2xf32>
      vector.store %v271, %cov[%v52] {alignment = 8} : !cov, vector<2xf32>
      %v272 = vector.from_elements %v265, %v269 : vector<2xf32>
      vector.store %v272, %cov[%v56] {alignment = 8} : !cov, vector<2xf32>
      gpu.barrier
    }
    scf.for %v273 = %c0 to %c3 step %c1 {
      %v274 = arith.muli %v273, %c192 : index
      %v275 = arith.addi %tx, %v274 : index
      %v276 = arith.divui %v275, %c18 : index
      %v277 = arith.divui %tx, %c3 : index
      %v278 = arith.muli %v273, %c64 : index
      %v279 = arith.addi %v278, %v277 : index
      %v280 = arith.remui %v279, %c6 : index
      %v281 = arith.remui %tx, %c3 : index
      %v282 = arith.muli %v276, %c36 : index
      %v283 = arith.muli %v280, %c6 : index
      %v284 = arith.addi %v282, %v283 : index
      %v285 = arith.muli %v281, %c2 : index
      %v286 = arith.addi %v284, %v285 : index
      %v287 = vector.load %cov[%v286] {alignment = 8} : !cov, vector<2xf32>
      %v290 = arith.muli %tx, %c2 : index
      %v291 = arith.muli %v273, %c384 : index
      %v292 = arith.addi %v290, %v291 : index
      vector.store %v287, %out[%bx, %v292] {alignment = 8} : !out, vector<2xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
