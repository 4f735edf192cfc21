// A quantum circuit on 11 qubits: two brickwork layers of two-qubit exchange gates on a state vector for each block.
!in = memref<8192x4096xf32>
!gates = memref<2x10x4xf32>
!out = memref<8192x4096xf32>
!re = memref<2048xf32, #gpu.address_space<workgroup>>
!im = memref<2048xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @qubit_circuit(%in: !in {llvm.noalias}, %gates: !gates {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%re: !re, %im: !im) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c512 = arith.constant 512 : index
    %c256 = arith.constant 256 : index
    %c0_125_f32 = arith.constant 1.250000000e-01 : f32
    %cm1_0_f32 = arith.constant -1.000000000e+00 : f32
    %c4 = arith.constant 4 : index
    %c1024 = arith.constant 1024 : index
    %c3 = arith.constant 3 : index
    %c16 = arith.constant 16 : index
    %c12 = arith.constant 12 : index
    %c15 = arith.constant 15 : index
    %c64 = arith.constant 64 : index
    %c32 = arith.constant 32 : index
    %c48 = arith.constant 48 : index
    %c6 = arith.constant 6 : index
    %c63 = arith.constant 63 : index
    %c128 = arith.constant 128 : index
    %c192 = arith.constant 192 : index
    %c768 = arith.constant 768 : index
    %c7 = arith.constant 7 : index
    %c24 = arith.constant 24 : index
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c96 = arith.constant 96 : index
    %c127 = arith.constant 127 : index
    %c384 = arith.constant 384 : index
    %c9 = arith.constant 9 : index
    %c1536 = arith.constant 1536 : index
    scf.for %v1 = %c0 to %c8 step %c1 {
      %v2 = arith.muli %tx, %c2 : index
      %v3 = arith.muli %v1, %c512 : index
      %v4 = arith.addi %v2, %v3 : index
      %v5 = vector.load %in[%bx, %v4] {alignment = 8} : !in, vector<2xf32>
      %v6 = vector.extract %v5[0] : f32 from vector<2xf32>
      %v7 = vector.extract %v5[1] : f32 from vector<2xf32>
      %v8 = arith.muli %v1, %c256 : index
      %v9 = arith.addi %tx, %v8 : index
      memref.store %v6, %re[%v9] : !re
      memref.store %v7, %im[%v9] : !im
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %v10 = %c0 to %c2 step %c1 {
      %v11 = vector.load %gates[%v10, %c0, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v12 = vector.extract %v11[0] : f32 from vector<4xf32>
      %v13 = vector.extract %v11[1] : f32 from vector<4xf32>
      %v14 = vector.extract %v11[2] : f32 from vector<4xf32>
      %v15 = vector.extract %v11[3] : f32 from vector<4xf32>
      %v16 = arith.mulf %v12, %c0_125_f32 : f32
      %v17 = arith.mulf %v13, %c0_125_f32 : f32
      %v18 = arith.mulf %v14, %c0_125_f32 : f32
      %v19 = arith.mulf %v15, %c0_125_f32 : f32
      %v20 = arith.mulf %v17, %cm1_0_f32 : f32
      %v21 = arith.mulf %v19, %cm1_0_f32 : f32
      scf.for %v22 = %c0 to %c2 step %c1 {
        %v23 = arith.muli %tx, %c4 : index
        %v24 = arith.muli %v22, %c1024 : index
        %v25 = arith.addi %v23, %v24 : index
        %v26 = memref.load %re[%v25] : !re
        %v27 = memref.load %im[%v25] : !im
        %v28 = arith.addi %v25, %c1 : index
        %v29 = memref.load %re[%v28] : !re
        %v30 = memref.load %im[%v28] : !im
        %v31 = arith.addi %v25, %c2 : index
        %v32 = memref.load %re[%v31] : !re
        %v33 = memref.load %im[%v31] : !im
        %v34 = arith.addi %v25, %c3 : index
        %v35 = memref.load %re[%v34] : !re
        %v36 = memref.load %im[%v34] : !im
        %v37 = arith.mulf %v26, %v18 : f32
        %v38 = math.fma %v27, %v19, %v37 : f32
        %v39 = arith.mulf %v26, %v21 : f32
        %v40 = math.fma %v27, %v18, %v39 : f32
        %v41 = arith.mulf %v29, %v16 : f32
        %v42 = math.fma %v33, %v17, %v41 : f32
        %v43 = arith.mulf %v30, %v16 : f32
        %v44 = math.fma %v32, %v20, %v43 : f32
        %v45 = arith.mulf %v32, %v16 : f32
        %v46 = math.fma %v30, %v17, %v45 : f32
        %v47 = arith.mulf %v33, %v16 : f32
        %v48 = math.fma %v29, %v20, %v47 : f32
        %v49 = arith.mulf %v35, %v18 : f32
        %v50 = math.fma %v36, %v21, %v49 : f32
        %v51 = arith.mulf %v35, %v19 : f32
        %v52 = math.fma %v36, %v18, %v51 : f32
        memref.store %v38, %re[%v25] : !re
        memref.store %v40, %im[%v25] : !im
        memref.store %v42, %re[%v28] : !re
        memref.store %v44, %im[%v28] : !im
        memref.store %v46, %re[%v31] : !re
        memref.store %v48, %im[%v31] : !im
        memref.store %v50, %re[%v34] : !re
        memref.store %v52, %im[%v34] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v53 = vector.load %gates[%v10, %c2, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v54 = vector.extract %v53[0] : f32 from vector<4xf32>
      %v55 = vector.extract %v53[1] : f32 from vector<4xf32>
      %v56 = vector.extract %v53[2] : f32 from vector<4xf32>
      %v57 = vector.extract %v53[3] : f32 from vector<4xf32>
      %v58 = arith.mulf %v54, %c0_125_f32 : f32
      %v59 = arith.mulf %v55, %c0_125_f32 : f32
      %v60 = arith.mulf %v56, %c0_125_f32 : f32
      %v61 = arith.mulf %v57, %c0_125_f32 : f32
      %v62 = arith.mulf %v59, %cm1_0_f32 : f32
      %v63 = arith.mulf %v61, %cm1_0_f32 : f32
      scf.for %v64 = %c0 to %c2 step %c1 {
        %v65 = arith.shrui %tx, %c2 : index
        %v66 = arith.andi %tx, %c3 : index
        %v67 = arith.muli %v64, %c1024 : index
        %v68 = arith.muli %v65, %c16 : index
        %v69 = arith.addi %v67, %v68 : index
        %v70 = arith.addi %v69, %v66 : index
        %v71 = memref.load %re[%v70] : !re
        %v72 = memref.load %im[%v70] : !im
        %v73 = arith.addi %v70, %c4 : index
        %v74 = memref.load %re[%v73] : !re
        %v75 = memref.load %im[%v73] : !im
        %v76 = arith.addi %v70, %c8 : index
        %v77 = memref.load %re[%v76] : !re
        %v78 = memref.load %im[%v76] : !im
        %v79 = arith.addi %v70, %c12 : index
        %v80 = memref.load %re[%v79] : !re
        %v81 = memref.load %im[%v79] : !im
        %v82 = arith.mulf %v71, %v60 : f32
        %v83 = math.fma %v72, %v61, %v82 : f32
        %v84 = arith.mulf %v71, %v63 : f32
        %v85 = math.fma %v72, %v60, %v84 : f32
        %v86 = arith.mulf %v74, %v58 : f32
        %v87 = math.fma %v78, %v59, %v86 : f32
        %v88 = arith.mulf %v75, %v58 : f32
        %v89 = math.fma %v77, %v62, %v88 : f32
        %v90 = arith.mulf %v77, %v58 : f32
        %v91 = math.fma %v75, %v59, %v90 : f32
        %v92 = arith.mulf %v78, %v58 : f32
        %v93 = math.fma %v74, %v62, %v92 : f32
        %v94 = arith.mulf %v80, %v60 : f32
        %v95 = math.fma %v81, %v63, %v94 : f32
        %v96 = arith.mulf %v80, %v61 : f32
        %v97 = math.fma %v81, %v60, %v96 : f32
        memref.store %v83, %re[%v70] : !re
        memref.store %v85, %im[%v70] : !im
        memref.store %v87, %re[%v73] : !re
        memref.store %v89, %im[%v73] : !im
        memref.store %v91, %re[%v76] : !re
        memref.store %v93, %im[%v76] : !im
        memref.store %v95, %re[%v79] : !re
        memref.store %v97, %im[%v79] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v98 = vector.load %gates[%v10, %c4, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v99 = vector.extract %v98[0] : f32 from vector<4xf32>
      %v100 = vector.extract %v98[1] : f32 from vector<4xf32>
      %v101 = vector.extract %v98[2] : f32 from vector<4xf32>
      %v102 = vector.extract %v98[3] : f32 from vector<4xf32>
      %v103 = arith.mulf %v99, %c0_125_f32 : f32
      %v104 = arith.mulf %v100, %c0_125_f32 : f32
      %v105 = arith.mulf %v101, %c0_125_f32 : f32
      %v106 = arith.mulf %v102, %c0_125_f32 : f32
      %v107 = arith.mulf %v104, %cm1_0_f32 : f32
      %v108 = arith.mulf %v106, %cm1_0_f32 : f32
      scf.for %v109 = %c0 to %c2 step %c1 {
        %v110 = arith.shrui %tx, %c4 : index
        %v111 = arith.andi %tx, %c15 : index
        %v112 = arith.muli %v109, %c1024 : index
        %v113 = arith.muli %v110, %c64 : index
        %v114 = arith.addi %v112, %v113 : index
        %v115 = arith.addi %v114, %v111 : index
        %v116 = memref.load %re[%v115] : !re
        %v117 = memref.load %im[%v115] : !im
        %v118 = arith.addi %v115, %c16 : index
        %v119 = memref.load %re[%v118] : !re
        %v120 = memref.load %im[%v118] : !im
        %v121 = arith.addi %v115, %c32 : index
        %v122 = memref.load %re[%v121] : !re
        %v123 = memref.load %im[%v121] : !im
        %v124 = arith.addi %v115, %c48 : index
        %v125 = memref.load %re[%v124] : !re
        %v126 = memref.load %im[%v124] : !im
        %v127 = arith.mulf %v116, %v105 : f32
        %v128 = math.fma %v117, %v106, %v127 : f32
        %v129 = arith.mulf %v116, %v108 : f32
        %v130 = math.fma %v117, %v105, %v129 : f32
        %v131 = arith.mulf %v119, %v103 : f32
        %v132 = math.fma %v123, %v104, %v131 : f32
        %v133 = arith.mulf %v120, %v103 : f32
        %v134 = math.fma %v122, %v107, %v133 : f32
        %v135 = arith.mulf %v122, %v103 : f32
        %v136 = math.fma %v120, %v104, %v135 : f32
        %v137 = arith.mulf %v123, %v103 : f32
        %v138 = math.fma %v119, %v107, %v137 : f32
        %v139 = arith.mulf %v125, %v105 : f32
        %v140 = math.fma %v126, %v108, %v139 : f32
        %v141 = arith.mulf %v125, %v106 : f32
        %v142 = math.fma %v126, %v105, %v141 : f32
        memref.store %v128, %re[%v115] : !re
        memref.store %v130, %im[%v115] : !im
        memref.store %v132, %re[%v118] : !re
        memref.store %v134, %im[%v118] : !im
        memref.store %v136, %re[%v121] : !re
        memref.store %v138, %im[%v121] : !im
        memref.store %v140, %re[%v124] : !re
        memref.store %v142, %im[%v124] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v143 = vector.load %gates[%v10, %c6, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v144 = vector.extract %v143[0] : f32 from vector<4xf32>
      %v145 = vector.extract %v143[1] : f32 from vector<4xf32>
      %v146 = vector.extract %v143[2] : f32 from vector<4xf32>
      %v147 = vector.extract %v143[3] : f32 from vector<4xf32>
      %v148 = arith.mulf %v144, %c0_125_f32 : f32
      %v149 = arith.mulf %v145, %c0_125_f32 : f32
      %v150 = arith.mulf %v146, %c0_125_f32 : f32
      %v151 = arith.mulf %v147, %c0_125_f32 : f32
      %v152 = arith.mulf %v149, %cm1_0_f32 : f32
      %v153 = arith.mulf %v151, %cm1_0_f32 : f32
      scf.for %v154 = %c0 to %c2 step %c1 {
        %v155 = arith.shrui %tx, %c6 : index
        %v156 = arith.andi %tx, %c63 : index
        %v157 = arith.muli %v154, %c1024 : index
        %v158 = arith.muli %v155, %c256 : index
        %v159 = arith.addi %v157, %v158 : index
        %v160 = arith.addi %v159, %v156 : index
        %v161 = memref.load %re[%v160] : !re
        %v162 = memref.load %im[%v160] : !im
        %v163 = arith.addi %v160, %c64 : index
        %v164 = memref.load %re[%v163] : !re
        %v165 = memref.load %im[%v163] : !im
        %v166 = arith.addi %v160, %c128 : index
        %v167 = memref.load %re[%v166] : !re
        %v168 = memref.load %im[%v166] : !im
        %v169 = arith.addi %v160, %c192 : index
        %v170 = memref.load %re[%v169] : !re
        %v171 = memref.load %im[%v169] : !im
        %v172 = arith.mulf %v161, %v150 : f32
        %v173 = math.fma %v162, %v151, %v172 : f32
        %v174 = arith.mulf %v161, %v153 : f32
        %v175 = math.fma %v162, %v150, %v174 : f32
        %v176 = arith.mulf %v164, %v148 : f32
        %v177 = math.fma %v168, %v149, %v176 : f32
        %v178 = arith.mulf %v165, %v148 : f32
        %v179 = math.fma %v167, %v152, %v178 : f32
        %v180 = arith.mulf %v167, %v148 : f32
        %v181 = math.fma %v165, %v149, %v180 : f32
        %v182 = arith.mulf %v168, %v148 : f32
        %v183 = math.fma %v164, %v152, %v182 : f32
        %v184 = arith.mulf %v170, %v150 : f32
        %v185 = math.fma %v171, %v153, %v184 : f32
        %v186 = arith.mulf %v170, %v151 : f32
        %v187 = math.fma %v171, %v150, %v186 : f32
        memref.store %v173, %re[%v160] : !re
        memref.store %v175, %im[%v160] : !im
        memref.store %v177, %re[%v163] : !re
        memref.store %v179, %im[%v163] : !im
        memref.store %v181, %re[%v166] : !re
        memref.store %v183, %im[%v166] : !im
        memref.store %v185, %re[%v169] : !re
        memref.store %v187, %im[%v169] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v188 = vector.load %gates[%v10, %c8, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v189 = vector.extract %v188[0] : f32 from vector<4xf32>
      %v190 = vector.extract %v188[1] : f32 from vector<4xf32>
      %v191 = vector.extract %v188[2] : f32 from vector<4xf32>
      %v192 = vector.extract %v188[3] : f32 from vector<4xf32>
      %v193 = arith.mulf %v189, %c0_125_f32 : f32
      %v194 = arith.mulf %v190, %c0_125_f32 : f32
      %v195 = arith.mulf %v191, %c0_125_f32 : f32
      %v196 = arith.mulf %v192, %c0_125_f32 : f32
      %v197 = arith.mulf %v194, %cm1_0_f32 : f32
      %v198 = arith.mulf %v196, %cm1_0_f32 : f32
      scf.for %v199 = %c0 to %c2 step %c1 {
        %v200 = arith.muli %v199, %c1024 : index
        %v201 = arith.addi %tx, %v200 : index
        %v202 = memref.load %re[%v201] : !re
        %v203 = memref.load %im[%v201] : !im
        %v204 = arith.addi %v201, %c256 : index
        %v205 = memref.load %re[%v204] : !re
        %v206 = memref.load %im[%v204] : !im
        %v207 = arith.addi %v201, %c512 : index
        %v208 = memref.load %re[%v207] : !re
        %v209 = memref.load %im[%v207] : !im
        %v210 = arith.addi %v201, %c768 : index
        %v211 = memref.load %re[%v210] : !re
        %v212 = memref.load %im[%v210] : !im
        %v213 = arith.mulf %v202, %v195 : f32
        %v214 = math.fma %v203, %v196, %v213 : f32
        %v215 = arith.mulf %v202, %v198 : f32
        %v216 = math.fma %v203, %v195, %v215 : f32
        %v217 = arith.mulf %v205, %v193 : f32
        %v218 = math.fma %v209, %v194, %v217 : f32
        %v219 = arith.mulf %v206, %v193 : f32
        %v220 = math.fma %v208, %v197, %v219 : f32
        %v221 = arith.mulf %v208, %v193 : f32
        %v222 = math.fma %v206, %v194, %v221 : f32
        %v223 = arith.mulf %v209, %v193 : f32
        %v224 = math.fma %v205, %v197, %v223 : f32
        %v225 = arith.mulf %v211, %v195 : f32
        %v226 = math.fma %v212, %v198, %v225 : f32
        %v227 = arith.mulf %v211, %v196 : f32
        %v228 = math.fma %v212, %v195, %v227 : f32
        memref.store %v214, %re[%v201] : !re
        memref.store %v216, %im[%v201] : !im
        memref.store %v218, %re[%v204] : !re
        memref.store %v220, %im[%v204] : !im
        memref.store %v222, %re[%v207] : !re
        memref.store %v224, %im[%v207] : !im
        memref.store %v226, %re[%v210] : !re
        memref.store %v228, %im[%v210] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v229 = vector.load %gates[%v10, %c1, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v230 = vector.extract %v229[0] : f32 from vector<4xf32>
      %v231 = vector.extract %v229[1] : f32 from vector<4xf32>
      %v232 = vector.extract %v229[2] : f32 from vector<4xf32>
      %v233 = vector.extract %v229[3] : f32 from vector<4xf32>
      %v234 = arith.mulf %v230, %c0_125_f32 : f32
      %v235 = arith.mulf %v231, %c0_125_f32 : f32
      %v236 = arith.mulf %v232, %c0_125_f32 : f32
      %v237 = arith.mulf %v233, %c0_125_f32 : f32
      %v238 = arith.mulf %v235, %cm1_0_f32 : f32
      %v239 = arith.mulf %v237, %cm1_0_f32 : f32
      scf.for %v240 = %c0 to %c2 step %c1 {
        %v241 = arith.shrui %tx, %c1 : index
        %v242 = arith.andi %tx, %c1 : index
        %v243 = arith.muli %v240, %c1024 : index
        %v244 = arith.muli %v241, %c8 : index
        %v245 = arith.addi %v243, %v244 : index
        %v246 = arith.addi %v245, %v242 : index
        %v247 = memref.load %re[%v246] : !re
        %v248 = memref.load %im[%v246] : !im
        %v249 = arith.addi %v246, %c2 : index
        %v250 = memref.load %re[%v249] : !re
        %v251 = memref.load %im[%v249] : !im
        %v252 = arith.addi %v246, %c4 : index
        %v253 = memref.load %re[%v252] : !re
        %v254 = memref.load %im[%v252] : !im
        %v255 = arith.addi %v246, %c6 : index
        %v256 = memref.load %re[%v255] : !re
        %v257 = memref.load %im[%v255] : !im
        %v258 = arith.mulf %v247, %v236 : f32
        %v259 = math.fma %v248, %v237, %v258 : f32
        %v260 = arith.mulf %v247, %v239 : f32
        %v261 = math.fma %v248, %v236, %v260 : f32
        %v262 = arith.mulf %v250, %v234 : f32
        %v263 = math.fma %v254, %v235, %v262 : f32
        %v264 = arith.mulf %v251, %v234 : f32
        %v265 = math.fma %v253, %v238, %v264 : f32
        %v266 = arith.mulf %v253, %v234 : f32
        %v267 = math.fma %v251, %v235, %v266 : f32
        %v268 = arith.mulf %v254, %v234 : f32
        %v269 = math.fma %v250, %v238, %v268 : f32
        %v270 = arith.mulf %v256, %v236 : f32
        %v271 = math.fma %v257, %v239, %v270 : f32
        %v272 = arith.mulf %v256, %v237 : f32
        %v273 = math.fma %v257, %v236, %v272 : f32
        memref.store %v259, %re[%v246] : !re
        memref.store %v261, %im[%v246] : !im
        memref.store %v263, %re[%v249] : !re
        memref.store %v265, %im[%v249] : !im
        memref.store %v267, %re[%v252] : !re
        memref.store %v269, %im[%v252] : !im
        memref.store %v271, %re[%v255] : !re
        memref.store %v273, %im[%v255] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v274 = vector.load %gates[%v10, %c3, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v275 = vector.extract %v274[0] : f32 from vector<4xf32>
      %v276 = vector.extract %v274[1] : f32 from vector<4xf32>
      %v277 = vector.extract %v274[2] : f32 from vector<4xf32>
      %v278 = vector.extract %v274[3] : f32 from vector<4xf32>
      %v279 = arith.mulf %v275, %c0_125_f32 : f32
      %v280 = arith.mulf %v276, %c0_125_f32 : f32
      %v281 = arith.mulf %v277, %c0_125_f32 : f32
      %v282 = arith.mulf %v278, %c0_125_f32 : f32
      %v283 = arith.mulf %v280, %cm1_0_f32 : f32
      %v284 = arith.mulf %v282, %cm1_0_f32 : f32
      scf.for %v285 = %c0 to %c2 step %c1 {
        %v286 = arith.shrui %tx, %c3 : index
        %v287 = arith.andi %tx, %c7 : index
        %v288 = arith.muli %v285, %c1024 : index
        %v289 = arith.muli %v286, %c32 : index
        %v290 = arith.addi %v288, %v289 : index
        %v291 = arith.addi %v290, %v287 : index
        %v292 = memref.load %re[%v291] : !re
        %v293 = memref.load %im[%v291] : !im
        %v294 = arith.addi %v291, %c8 : index
        %v295 = memref.load %re[%v294] : !re
        %v296 = memref.load %im[%v294] : !im
        %v297 = arith.addi %v291, %c16 : index
        %v298 = memref.load %re[%v297] : !re
        %v299 = memref.load %im[%v297] : !im
        %v300 = arith.addi %v291, %c24 : index
        %v301 = memref.load %re[%v300] : !re
        %v302 = memref.load %im[%v300] : !im
        %v303 = arith.mulf %v292, %v281 : f32
        %v304 = math.fma %v293, %v282, %v303 : f32
        %v305 = arith.mulf %v292, %v284 : f32
        %v306 = math.fma %v293, %v281, %v305 : f32
        %v307 = arith.mulf %v295, %v279 : f32
        %v308 = math.fma %v299, %v280, %v307 : f32
        %v309 = arith.mulf %v296, %v279 : f32
        %v310 = math.fma %v298, %v283, %v309 : f32
        %v311 = arith.mulf %v298, %v279 : f32
        %v312 = math.fma %v296, %v280, %v311 : f32
        %v313 = arith.mulf %v299, %v279 : f32
        %v314 = math.fma %v295, %v283, %v313 : f32
        %v315 = arith.mulf %v301, %v281 : f32
        %v316 = math.fma %v302, %v284, %v315 : f32
        %v317 = arith.mulf %v301, %v282 : f32
        %v318 = math.fma %v302, %v281, %v317 : f32
        memref.store %v304, %re[%v291] : !re
        memref.store %v306, %im[%v291] : !im
        memref.store %v308, %re[%v294] : !re
        memref.store %v310, %im[%v294] : !im
        memref.store %v312, %re[%v297] : !re
        memref.store %v314, %im[%v297] : !im
        memref.store %v316, %re[%v300] : !re
        memref.store %v318, %im[%v300] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v319 = vector.load %gates[%v10, %c5, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v320 = vector.extract %v319[0] : f32 from vector<4xf32>
      %v321 = vector.extract %v319[1] : f32 from vector<4xf32>
      %v322 = vector.extract %v319[2] : f32 from vector<4xf32>
      %v323 = vector.extract %v319[3] : f32 from vector<4xf32>
      %v324 = arith.mulf %v320, %c0_125_f32 : f32
      %v325 = arith.mulf %v321, %c0_125_f32 : f32
      %v326 = arith.mulf %v322, %c0_125_f32 : f32
      %v327 = arith.mulf %v323, %c0_125_f32 : f32
      %v328 = arith.mulf %v325, %cm1_0_f32 : f32
      %v329 = arith.mulf %v327, %cm1_0_f32 : f32
      scf.for %v330 = %c0 to %c2 step %c1 {
        %v331 = arith.shrui %tx, %c5 : index
        %v332 = arith.andi %tx, %c31 : index
        %v333 = arith.muli %v330, %c1024 : index
        %v334 = arith.muli %v331, %c128 : index
        %v335 = arith.addi %v333, %v334 : index
        %v336 = arith.addi %v335, %v332 : index
        %v337 = memref.load %re[%v336] : !re
        %v338 = memref.load %im[%v336] : !im
        %v339 = arith.addi %v336, %c32 : index
        %v340 = memref.load %re[%v339] : !re
        %v341 = memref.load %im[%v339] : !im
        %v342 = arith.addi %v336, %c64 : index
        %v343 = memref.load %re[%v342] : !re
        %v344 = memref.load %im[%v342] : !im
        %v345 = arith.addi %v336, %c96 : index
        %v346 = memref.load %re[%v345] : !re
        %v347 = memref.load %im[%v345] : !im
        %v348 = arith.mulf %v337, %v326 : f32
        %v349 = math.fma %v338, %v327, %v348 : f32
        %v350 = arith.mulf %v337, %v329 : f32
        %v351 = math.fma %v338, %v326, %v350 : f32
        %v352 = arith.mulf %v340, %v324 : f32
        %v353 = math.fma %v344, %v325, %v352 : f32
        %v354 = arith.mulf %v341, %v324 : f32
        %v355 = math.fma %v343, %v328, %v354 : f32
        %v356 = arith.mulf %v343, %v324 : f32
        %v357 = math.fma %v341, %v325, %v356 : f32
        %v358 = arith.mulf %v344, %v324 : f32
        %v359 = math.fma %v340, %v328, %v358 : f32
        %v360 = arith.mulf %v346, %v326 : f32
        %v361 = math.fma %v347, %v329, %v360 : f32
        %v362 = arith.mulf %v346, %v327 : f32
        %v363 = math.fma %v347, %v326, %v362 : f32
        memref.store %v349, %re[%v336] : !re
        memref.store %v351, %im[%v336] : !im
        memref.store %v353, %re[%v339] : !re
        memref.store %v355, %im[%v339] : !im
        memref.store %v357, %re[%v342] : !re
        memref.store %v359, %im[%v342] : !im
        memref.store %v361, %re[%v345] : !re
        memref.store %v363, %im[%v345] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v364 = vector.load %gates[%v10, %c7, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v365 = vector.extract %v364[0] : f32 from vector<4xf32>
      %v366 = vector.extract %v364[1] : f32 from vector<4xf32>
      %v367 = vector.extract %v364[2] : f32 from vector<4xf32>
      %v368 = vector.extract %v364[3] : f32 from vector<4xf32>
      %v369 = arith.mulf %v365, %c0_125_f32 : f32
      %v370 = arith.mulf %v366, %c0_125_f32 : f32
      %v371 = arith.mulf %v367, %c0_125_f32 : f32
      %v372 = arith.mulf %v368, %c0_125_f32 : f32
      %v373 = arith.mulf %v370, %cm1_0_f32 : f32
      %v374 = arith.mulf %v372, %cm1_0_f32 : f32
      scf.for %v375 = %c0 to %c2 step %c1 {
        %v376 = arith.shrui %tx, %c7 : index
        %v377 = arith.andi %tx, %c127 : index
        %v378 = arith.muli %v375, %c1024 : index
        %v379 = arith.muli %v376, %c512 : index
        %v380 = arith.addi %v378, %v379 : index
        %v381 = arith.addi %v380, %v377 : index
        %v382 = memref.load %re[%v381] : !re
        %v383 = memref.load %im[%v381] : !im
        %v384 = arith.addi %v381, %c128 : index
        %v385 = memref.load %re[%v384] : !re
        %v386 = memref.load %im[%v384] : !im
        %v387 = arith.addi %v381, %c256 : index
        %v388 = memref.load %re[%v387] : !re
        %v389 = memref.load %im[%v387] : !im
        %v390 = arith.addi %v381, %c384 : index
        %v391 = memref.load %re[%v390] : !re
        %v392 = memref.load %im[%v390] : !im
        %v393 = arith.mulf %v382, %v371 : f32
        %v394 = math.fma %v383, %v372, %v393 : f32
        %v395 = arith.mulf %v382, %v374 : f32
        %v396 = math.fma %v383, %v371, %v395 : f32
        %v397 = arith.mulf %v385, %v369 : f32
        %v398 = math.fma %v389, %v370, %v397 : f32
        %v399 = arith.mulf %v386, %v369 : f32
        %v400 = math.fma %v388, %v373, %v399 : f32
        %v401 = arith.mulf %v388, %v369 : f32
        %v402 = math.fma %v386, %v370, %v401 : f32
        %v403 = arith.mulf %v389, %v369 : f32
        %v404 = math.fma %v385, %v373, %v403 : f32
        %v405 = arith.mulf %v391, %v371 : f32
        %v406 = math.fma %v392, %v374, %v405 : f32
        %v407 = arith.mulf %v391, %v372 : f32
        %v408 = math.fma %v392, %v371, %v407 : f32
        memref.store %v394, %re[%v381] : !re
        memref.store %v396, %im[%v381] : !im
        memref.store %v398, %re[%v384] : !re
        memref.store %v400, %im[%v384] : !im
        memref.store %v402, %re[%v387] : !re
        memref.store %v404, %im[%v387] : !im
        memref.store %v406, %re[%v390] : !re
        memref.store %v408, %im[%v390] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
      %v409 = vector.load %gates[%v10, %c9, %c0] {alignment = 16} : !gates, vector<4xf32>
      %v410 = vector.extract %v409[0] : f32 from vector<4xf32>
      %v411 = vector.extract %v409[1] : f32 from vector<4xf32>
      %v412 = vector.extract %v409[2] : f32 from vector<4xf32>
      %v413 = vector.extract %v409[3] : f32 from vector<4xf32>
      %v414 = arith.mulf %v410, %c0_125_f32 : f32
      %v415 = arith.mulf %v411, %c0_125_f32 : f32
      %v416 = arith.mulf %v412, %c0_125_f32 : f32
      %v417 = arith.mulf %v413, %c0_125_f32 : f32
      %v418 = arith.mulf %v415, %cm1_0_f32 : f32
      %v419 = arith.mulf %v417, %cm1_0_f32 : f32
      scf.for %v420 = %c0 to %c2 step %c1 {
        %v421 = arith.muli %v420, %c256 : index
        %v422 = arith.addi %tx, %v421 : index
        %v423 = memref.load %re[%v422] : !re
        %v424 = memref.load %im[%v422] : !im
        %v425 = arith.addi %v422, %c512 : index
        %v426 = memref.load %re[%v425] : !re
        %v427 = memref.load %im[%v425] : !im
        %v428 = arith.addi %v422, %c1024 : index
        %v429 = memref.load %re[%v428] : !re
        %v430 = memref.load %im[%v428] : !im
        %v431 = arith.addi %v422, %c1536 : index
        %v432 = memref.load %re[%v431] : !re
        %v433 = memref.load %im[%v431] : !im
        %v434 = arith.mulf %v423, %v416 : f32
        %v435 = math.fma %v424, %v417, %v434 : f32
        %v436 = arith.mulf %v423, %v419 : f32
        %v437 = math.fma %v424, %v416, %v436 : f32
        %v438 = arith.mulf %v426, %v414 : f32
        %v439 = math.fma %v430, %v415, %v438 : f32
        %v440 = arith.mulf %v427, %v414 : f32
        %v441 = math.fma %v429, %v418, %v440 : f32
        %v442 = arith.mulf %v429, %v414 : f32
        %v443 = math.fma %v427, %v415, %v442 : f32
        %v444 = arith.mulf %v430, %v414 : f32
        %v445 = math.fma %v426, %v418, %v444 : f32
        %v446 = arith.mulf %v432, %v416 : f32
        %v447 = math.fma %v433, %v419, %v446 : f32
        %v448 = arith.mulf %v432, %v417 : f32
        %v449 = math.fma %v433, %v416, %v448 : f32
        memref.store %v435, %re[%v422] : !re
        memref.store %v437, %im[%v422] : !im
        memref.store %v439, %re[%v425] : !re
        memref.store %v441, %im[%v425] : !im
        memref.store %v443, %re[%v428] : !re
        memref.store %v445, %im[%v428] : !im
        memref.store %v447, %re[%v431] : !re
        memref.store %v449, %im[%v431] : !im
      } {loop_annotation = #unrolled}
      gpu.barrier
    }
    scf.for %v450 = %c0 to %c8 step %c1 {
      %v451 = arith.muli %v450, %c256 : index
      %v452 = arith.addi %tx, %v451 : index
      %v453 = memref.load %re[%v452] : !re
      %v454 = memref.load %im[%v452] : !im
      %v455 = arith.muli %tx, %c2 : index
      %v456 = arith.muli %v450, %c512 : index
      %v457 = arith.addi %v455, %v456 : index
      %v458 = vector.from_elements %v453, %v454 : vector<2xf32>
      vector.store %v458, %out[%bx, %v457] {alignment = 8} : !out, vector<2xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
