// Kalman prediction of 32 tracks: eight steps of P = F P F^T + Q on 6x6 matrices, kept symmetric; a row for each thread.
!in = memref<8192x1152xf32>
!dynamics = memref<8192x1152xf32>
!out = memref<8192x1152xf32>
!cov = memref<32x6x6xf32, #gpu.address_space<workgroup>>
!model = memref<32x6x6xf32, #gpu.address_space<workgroup>>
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
    %c0_0625_f32 = arith.constant 6.250000000e-02 : f32
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c8 = arith.constant 8 : index
    %c0_25_f32 = arith.constant 2.500000000e-01 : f32
    %c0_0_f32 = arith.constant 0.000000000e+00 : f32
    %c0_5_f32 = arith.constant 5.000000000e-01 : f32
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
      %v16 = arith.muli %v9, %c2 : index
      vector.store %v13, %cov[%v4, %v8, %v16] {alignment = 8} : !cov, vector<2xf32>
    } {loop_annotation = #unrolled}
    scf.for %v17 = %c0 to %c3 step %c1 {
      %v18 = arith.muli %v17, %c192 : index
      %v19 = arith.addi %tx, %v18 : index
      %v20 = arith.divui %v19, %c18 : index
      %v21 = arith.divui %tx, %c3 : index
      %v22 = arith.muli %v17, %c64 : index
      %v23 = arith.addi %v22, %v21 : index
      %v24 = arith.remui %v23, %c6 : index
      %v25 = arith.remui %tx, %c3 : index
      %v26 = arith.muli %tx, %c2 : index
      %v27 = arith.muli %v17, %c384 : index
      %v28 = arith.addi %v26, %v27 : index
      %v29 = vector.load %dynamics[%bx, %v28] {alignment = 8} : !dynamics, vector<2xf32>
      %v30 = vector.extract %v29[0] : f32 from vector<2xf32>
      %v31 = vector.extract %v29[1] : f32 from vector<2xf32>
      %v32 = arith.mulf %v30, %c0_0625_f32 : f32
      %v33 = arith.mulf %v31, %c0_0625_f32 : f32
      %v34 = arith.muli %v25, %c2 : index
      %v35 = vector.from_elements %v32, %v33 : vector<2xf32>
      vector.store %v35, %model[%v20, %v24, %v34] {alignment = 8} : !model, vector<2xf32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v36 = arith.divui %tx, %c6 : index
    %v37 = arith.remui %tx, %c6 : index
    %v38 = memref.load %model[%v36, %v37, %c0] : !model
    %v39 = memref.load %model[%v36, %v37, %c1] : !model
    %v40 = memref.load %model[%v36, %v37, %c2] : !model
    %v41 = memref.load %model[%v36, %v37, %c3] : !model
    %v42 = memref.load %model[%v36, %v37, %c4] : !model
    %v43 = memref.load %model[%v36, %v37, %c5] : !model
    scf.for %v44 = %c0 to %c8 step %c1 {
      %v45 = memref.load %cov[%v36, %c0, %c0] : !cov
      %v46 = memref.load %cov[%v36, %c0, %c1] : !cov
      %v47 = memref.load %cov[%v36, %c0, %c2] : !cov
      %v48 = memref.load %cov[%v36, %c0, %c3] : !cov
      %v49 = memref.load %cov[%v36, %c0, %c4] : !cov
      %v50 = memref.load %cov[%v36, %c0, %c5] : !cov
      %v51 = memref.load %cov[%v36, %c1, %c0] : !cov
      %v52 = memref.load %cov[%v36, %c1, %c1] : !cov
      %v53 = memref.load %cov[%v36, %c1, %c2] : !cov
      %v54 = memref.load %cov[%v36, %c1, %c3] : !cov
      %v55 = memref.load %cov[%v36, %c1, %c4] : !cov
      %v56 = memref.load %cov[%v36, %c1, %c5] : !cov
      %v57 = memref.load %cov[%v36, %c2, %c0] : !cov
      %v58 = memref.load %cov[%v36, %c2, %c1] : !cov
      %v59 = memref.load %cov[%v36, %c2, %c2] : !cov
      %v60 = memref.load %cov[%v36, %c2, %c3] : !cov
      %v61 = memref.load %cov[%v36, %c2, %c4] : !cov
      %v62 = memref.load %cov[%v36, %c2, %c5] : !cov
      %v63 = memref.load %cov[%v36, %c3, %c0] : !cov
      %v64 = memref.load %cov[%v36, %c3, %c1] : !cov
      %v65 = memref.load %cov[%v36, %c3, %c2] : !cov
      %v66 = memref.load %cov[%v36, %c3, %c3] : !cov
      %v67 = memref.load %cov[%v36, %c3, %c4] : !cov
      %v68 = memref.load %cov[%v36, %c3, %c5] : !cov
      %v69 = memref.load %cov[%v36, %c4, %c0] : !cov
      %v70 = memref.load %cov[%v36, %c4, %c1] : !cov
      %v71 = memref.load %cov[%v36, %c4, %c2] : !cov
      %v72 = memref.load %cov[%v36, %c4, %c3] : !cov
      %v73 = memref.load %cov[%v36, %c4, %c4] : !cov
      %v74 = memref.load %cov[%v36, %c4, %c5] : !cov
      %v75 = memref.load %cov[%v36, %c5, %c0] : !cov
      %v76 = memref.load %cov[%v36, %c5, %c1] : !cov
      %v77 = memref.load %cov[%v36, %c5, %c2] : !cov
      %v78 = memref.load %cov[%v36, %c5, %c3] : !cov
      %v79 = memref.load %cov[%v36, %c5, %c4] : !cov
      %v80 = memref.load %cov[%v36, %c5, %c5] : !cov
      %v81 = arith.mulf %v38, %v45 : f32
      %v82 = math.fma %v39, %v51, %v81 : f32
      %v83 = math.fma %v40, %v57, %v82 : f32
      %v84 = math.fma %v41, %v63, %v83 : f32
      %v85 = math.fma %v42, %v69, %v84 : f32
      %v86 = math.fma %v43, %v75, %v85 : f32
      %v87 = arith.mulf %v38, %v46 : f32
      %v88 = math.fma %v39, %v52, %v87 : f32
      %v89 = math.fma %v40, %v58, %v88 : f32
      %v90 = math.fma %v41, %v64, %v89 : f32
      %v91 = math.fma %v42, %v70, %v90 : f32
      %v92 = math.fma %v43, %v76, %v91 : f32
      %v93 = arith.mulf %v38, %v47 : f32
      %v94 = math.fma %v39, %v53, %v93 : f32
      %v95 = math.fma %v40, %v59, %v94 : f32
      %v96 = math.fma %v41, %v65, %v95 : f32
      %v97 = math.fma %v42, %v71, %v96 : f32
      %v98 = math.fma %v43, %v77, %v97 : f32
      %v99 = arith.mulf %v38, %v48 : f32
      %v100 = math.fma %v39, %v54, %v99 : f32
      %v101 = math.fma %v40, %v60, %v100 : f32
      %v102 = math.fma %v41, %v66, %v101 : f32
      %v103 = math.fma %v42, %v72, %v102 : f32
      %v104 = math.fma %v43, %v78, %v103 : f32
      %v105 = arith.mulf %v38, %v49 : f32
      %v106 = math.fma %v39, %v55, %v105 : f32
      %v107 = math.fma %v40, %v61, %v106 : f32
      %v108 = math.fma %v41, %v67, %v107 : f32
      %v109 = math.fma %v42, %v73, %v108 : f32
      %v110 = math.fma %v43, %v79, %v109 : f32
      %v111 = arith.mulf %v38, %v50 : f32
      %v112 = math.fma %v39, %v56, %v111 : f32
      %v113 = math.fma %v40, %v62, %v112 : f32
      %v114 = math.fma %v41, %v68, %v113 : f32
      %v115 = math.fma %v42, %v74, %v114 : f32
      %v116 = math.fma %v43, %v80, %v115 : f32
      gpu.barrier
      %v117 = memref.load %model[%v36, %c0, %c0] : !model
      %v118 = memref.load %model[%v36, %c0, %c1] : !model
      %v119 = memref.load %model[%v36, %c0, %c2] : !model
      %v120 = memref.load %model[%v36, %c0, %c3] : !model
      %v121 = memref.load %model[%v36, %c0, %c4] : !model
      %v122 = memref.load %model[%v36, %c0, %c5] : !model
      %v123 = memref.load %model[%v36, %c1, %c0] : !model
      %v124 = memref.load %model[%v36, %c1, %c1] : !model
      %v125 = memref.load %model[%v36, %c1, %c2] : !model
      %v126 = memref.load %model[%v36, %c1, %c3] : !model
      %v127 = memref.load %model[%v36, %c1, %c4] : !model
      %v128 = memref.load %model[%v36, %c1, %c5] : !model
      %v129 = memref.load %model[%v36, %c2, %c0] : !model
      %v130 = memref.load %model[%v36, %c2, %c1] : !model
      %v131 = memref.load %model[%v36, %c2, %c2] : !model
      %v132 = memref.load %model[%v36, %c2, %c3] : !model
      %v133 = memref.load %model[%v36, %c2, %c4] : !model
      %v134 = memref.load %model[%v36, %c2, %c5] : !model
      %v135 = memref.load %model[%v36, %c3, %c0] : !model
      %v136 = memref.load %model[%v36, %c3, %c1] : !model
      %v137 = memref.load %model[%v36, %c3, %c2] : !model
      %v138 = memref.load %model[%v36, %c3, %c3] : !model
      %v139 = memref.load %model[%v36, %c3, %c4] : !model
      %v140 = memref.load %model[%v36, %c3, %c5] : !model
      %v141 = memref.load %model[%v36, %c4, %c0] : !model
      %v142 = memref.load %model[%v36, %c4, %c1] : !model
      %v143 = memref.load %model[%v36, %c4, %c2] : !model
      %v144 = memref.load %model[%v36, %c4, %c3] : !model
      %v145 = memref.load %model[%v36, %c4, %c4] : !model
      %v146 = memref.load %model[%v36, %c4, %c5] : !model
      %v147 = memref.load %model[%v36, %c5, %c0] : !model
      %v148 = memref.load %model[%v36, %c5, %c1] : !model
      %v149 = memref.load %model[%v36, %c5, %c2] : !model
      %v150 = memref.load %model[%v36, %c5, %c3] : !model
      %v151 = memref.load %model[%v36, %c5, %c4] : !model
      %v152 = memref.load %model[%v36, %c5, %c5] : !model
      %v153 = arith.cmpi eq, %v37, %c0 : index
      %v154 = arith.select %v153, %c0_25_f32, %c0_0_f32 : f32
      %v155 = math.fma %v86, %v117, %v154 : f32
      %v156 = math.fma %v92, %v118, %v155 : f32
      %v157 = math.fma %v98, %v119, %v156 : f32
      %v158 = math.fma %v104, %v120, %v157 : f32
      %v159 = math.fma %v110, %v121, %v158 : f32
      %v160 = math.fma %v116, %v122, %v159 : f32
      %v161 = arith.cmpi eq, %v37, %c1 : index
      %v162 = arith.select %v161, %c0_25_f32, %c0_0_f32 : f32
      %v163 = math.fma %v86, %v123, %v162 : f32
      %v164 = math.fma %v92, %v124, %v163 : f32
      %v165 = math.fma %v98, %v125, %v164 : f32
      %v166 = math.fma %v104, %v126, %v165 : f32
      %v167 = math.fma %v110, %v127, %v166 : f32
      %v168 = math.fma %v116, %v128, %v167 : f32
      %v169 = arith.cmpi eq, %v37, %c2 : index
      %v170 = arith.select %v169, %c0_25_f32, %c0_0_f32 : f32
      %v171 = math.fma %v86, %v129, %v170 : f32
      %v172 = math.fma %v92, %v130, %v171 : f32
      %v173 = math.fma %v98, %v131, %v172 : f32
      %v174 = math.fma %v104, %v132, %v173 : f32
      %v175 = math.fma %v110, %v133, %v174 : f32
      %v176 = math.fma %v116, %v134, %v175 : f32
      %v177 = arith.cmpi eq, %v37, %c3 : index
      %v178 = arith.select %v177, %c0_25_f32, %c0_0_f32 : f32
      %v179 = math.fma %v86, %v135, %v178 : f32
      %v180 = math.fma %v92, %v136, %v179 : f32
      %v181 = math.fma %v98, %v137, %v180 : f32
      %v182 = math.fma %v104, %v138, %v181 : f32
      %v183 = math.fma %v110, %v139, %v182 : f32
      %v184 = math.fma %v116, %v140, %v183 : f32
      %v185 = arith.cmpi eq, %v37, %c4 : index
      %v186 = arith.select %v185, %c0_25_f32, %c0_0_f32 : f32
      %v187 = math.fma %v86, %v141, %v186 : f32
      %v188 = math.fma %v92, %v142, %v187 : f32
      %v189 = math.fma %v98, %v143, %v188 : f32
      %v190 = math.fma %v104, %v144, %v189 : f32
      %v191 = math.fma %v110, %v145, %v190 : f32
      %v192 = math.fma %v116, %v146, %v191 : f32
      %v193 = arith.cmpi eq, %v37, %c5 : index
      %v194 = arith.select %v193, %c0_25_f32, %c0_0_f32 : f32
      %v195 = math.fma %v86, %v147, %v194 : f32
      %v196 = math.fma %v92, %v148, %v195 : f32
      %v197 = math.fma %v98, %v149, %v196 : f32
      %v198 = math.fma %v104, %v150, %v197 : f32
      %v199 = math.fma %v110, %v151, %v198 : f32
      %v200 = math.fma %v116, %v152, %v199 : f32
      memref.store %v160, %cov[%v36, %v37, %c0] : !cov
      memref.store %v168, %cov[%v36, %v37, %c1] : !cov
      memref.store %v176, %cov[%v36, %v37, %c2] : !cov
      memref.store %v184, %cov[%v36, %v37, %c3] : !cov
      memref.store %v192, %cov[%v36, %v37, %c4] : !cov
      memref.store %v200, %cov[%v36, %v37, %c5] : !cov
      gpu.barrier
      %v201 = memref.load %cov[%v36, %c0, %v37] : !cov
      %v202 = arith.addf %v160, %v201 : f32
      %v203 = arith.mulf %v202, %c0_5_f32 : f32
      %v204 = memref.load %cov[%v36, %c1, %v37] : !cov
      %v205 = arith.addf %v168, %v204 : f32
      %v206 = arith.mulf %v205, %c0_5_f32 : f32
      %v207 = memref.load %cov[%v36, %c2, %v37] : !cov
      %v208 = arith.addf %v176, %v207 : f32
      %v209 = arith.mulf %v208, %c0_5_f32 : f32
      %v210 = memref.load %cov[%v36, %c3, %v37] : !cov
      %v211 = arith.addf %v184, %v210 : f32
      %v212 = arith.mulf %v211, %c0_5_f32 : f32
      %v213 = memref.load %cov[%v36, %c4, %v37] : !cov
      %v214 = arith.addf %v192, %v213 : f32
      %v215 = arith.mulf %v214, %c0_5_f32 : f32
      %v216 = memref.load %cov[%v36, %c5, %v37] : !cov
      %v217 = arith.addf %v200, %v216 : f32
      %v218 = arith.mulf %v217, %c0_5_f32 : f32
      gpu.barrier
      memref.store %v203, %cov[%v36, %v37, %c0] : !cov
      memref.store %v206, %cov[%v36, %v37, %c1] : !cov
      memref.store %v209, %cov[%v36, %v37, %c2] : !cov
      memref.store %v212, %cov[%v36, %v37, %c3] : !cov
      memref.store %v215, %cov[%v36, %v37, %c4] : !cov
      memref.store %v218, %cov[%v36, %v37, %c5] : !cov
      gpu.barrier
    }
    scf.for %v219 = %c0 to %c3 step %c1 {
      %v220 = arith.muli %v219, %c192 : index
      %v221 = arith.addi %tx, %v220 : index
      %v222 = arith.divui %v221, %c18 : index
      %v223 = arith.divui %tx, %c3 : index
      %v224 = arith.muli %v219, %c64 : index
      %v225 = arith.addi %v224, %v223 : index
      %v226 = arith.remui %v225, %c6 : index
      %v227 = arith.remui %tx, %c3 : index
      %v228 = arith.muli %v227, %c2 : index
      %v229 = vector.load %cov[%v222, %v226, %v228] {alignment = 8} : !cov, vector<2xf32>
      %v232 = arith.muli %tx, %c2 : index
      %v233 = arith.muli %v219, %c384 : index
      %v234 = arith.addi %v232, %v233 : index
      vector.store %v229, %out[%bx, %v234] {alignment = 8} : !out, vector<2xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
