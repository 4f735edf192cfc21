// Greedy descent of a bounding-volume hierarchy of depth eight: each point goes to the nearer of two boxes until it reaches a leaf.
// By hand: six planes with siblings side by side, 8-byte reads.
!tree = memref<4096x3072xf32>
!points = memref<4096x8192xf16>
!leaves = memref<4096x2048xi16>
!boxes = memref<3096xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @box_descent(%tree: !tree {llvm.noalias}, %points: !points {llvm.noalias}, %leaves: !leaves {llvm.noalias})
      workgroup(%boxes: !boxes) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    %c1 = arith.constant 1 : index
    %c256 = arith.constant 256 : index
    %c3 = arith.constant 3 : index
    %c2 = arith.constant 2 : index
    %c512 = arith.constant 512 : index
    %c1032 = arith.constant 1032 : index
    %c516 = arith.constant 516 : index
    %c8 = arith.constant 8 : index
    %c4 = arith.constant 4 : index
    %c1024 = arith.constant 1024 : index
    %c518 = arith.constant 518 : index
    %c1034 = arith.constant 1034 : index
    %c1550 = arith.constant 1550 : index
    %c2066 = arith.constant 2066 : index
    %c2582 = arith.constant 2582 : index
    %c0_0_f32 = arith.constant 0.000000000e+00 : f32
    %c1548 = arith.constant 1548 : index
    %c2064 = arith.constant 2064 : index
    %c2580 = arith.constant 2580 : index
    scf.for %v1 = %c0 to %c6 step %c1 {
      %v2 = arith.muli %v1, %c256 : index
      %v3 = arith.addi %tx, %v2 : index
      %v4 = arith.divui %v3, %c3 : index
      %v5 = arith.remui %v3, %c3 : index
      %v6 = arith.muli %tx, %c2 : index
      %v7 = arith.muli %v1, %c512 : index
      %v8 = arith.addi %v6, %v7 : index
      %v9 = vector.load %tree[%bx, %v8] {alignment = 8} : !tree, vector<2xf32>
      %v10 = vector.extract %v9[0] : f32 from vector<2xf32>
      %v11 = vector.extract %v9[1] : f32 from vector<2xf32>
      %v12 = arith.muli %v5, %c1032 : index
      %v13 = arith.addi %v4, %v12 : index
      memref.store %v10, %boxes[%v13] : !boxes
      %v14 = arith.addi %v13, %c516 : index
      memref.store %v11, %boxes[%v14] : !boxes
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %v15 = %c0 to %c8 step %c1 {
      %v16 = arith.muli %tx, %c4 : index
      %v17 = arith.muli %v15, %c1024 : index
      %v18 = arith.addi %v16, %v17 : index
      %v19 = vector.load %points[%bx, %v18] {alignment = 8} : !points, vector<4xf16>
      %v20 = vector.extract %v19[0] : f16 from vector<4xf16>
      %v21 = vector.extract %v19[1] : f16 from vector<4xf16>
      %v22 = vector.extract %v19[2] : f16 from vector<4xf16>
      %v24 = arith.extf %v20 : f16 to f32
      %v25 = arith.extf %v21 : f16 to f32
      %v26 = arith.extf %v22 : f16 to f32
      %v27 = vector.load %boxes[%c2] {alignment = 8} : !boxes, vector<2xf32>
      %v28 = vector.extract %v27[0] : f32 from vector<2xf32>
      %v29 = vector.extract %v27[1] : f32 from vector<2xf32>
      %v30 = vector.load %boxes[%c518] {alignment = 8} : !boxes, vector<2xf32>
      %v31 = vector.extract %v30[0] : f32 from vector<2xf32>
      %v32 = vector.extract %v30[1] : f32 from vector<2xf32>
      %v33 = vector.load %boxes[%c1034] {alignment = 8} : !boxes, vector<2xf32>
      %v34 = vector.extract %v33[0] : f32 from vector<2xf32>
      %v35 = vector.extract %v33[1] : f32 from vector<2xf32>
      %v36 = vector.load %boxes[%c1550] {alignment = 8} : !boxes, vector<2xf32>
      %v37 = vector.extract %v36[0] : f32 from vector<2xf32>
      %v38 = vector.extract %v36[1] : f32 from vector<2xf32>
      %v39 = vector.load %boxes[%c2066] {alignment = 8} : !boxes, vector<2xf32>
      %v40 = vector.extract %v39[0] : f32 from vector<2xf32>
      %v41 = vector.extract %v39[1] : f32 from vector<2xf32>
      %v42 = vector.load %boxes[%c2582] {alignment = 8} : !boxes, vector<2xf32>
      %v43 = vector.extract %v42[0] : f32 from vector<2xf32>
      %v44 = vector.extract %v42[1] : f32 from vector<2xf32>
      %v45 = arith.subf %v28, %v24 : f32
      %v46 = arith.subf %v24, %v37 : f32
      %v47 = arith.maxnumf %v45, %v46 : f32
      %v48 = arith.maxnumf %v47, %c0_0_f32 : f32
      %v49 = arith.subf %v31, %v25 : f32
      %v50 = arith.subf %v25, %v40 : f32
      %v51 = arith.maxnumf %v49, %v50 : f32
      %v52 = arith.maxnumf %v51, %c0_0_f32 : f32
      %v53 = arith.subf %v34, %v26 : f32
      %v54 = arith.subf %v26, %v43 : f32
      %v55 = arith.maxnumf %v53, %v54 : f32
      %v56 = arith.maxnumf %v55, %c0_0_f32 : f32
      %v57 = arith.mulf %v48, %v48 : f32
      %v58 = math.fma %v52, %v52, %v57 : f32
      %v59 = math.fma %v56, %v56, %v58 : f32
      %v60 = arith.subf %v29, %v24 : f32
      %v61 = arith.subf %v24, %v38 : f32
      %v62 = arith.maxnumf %v60, %v61 : f32
      %v63 = arith.maxnumf %v62, %c0_0_f32 : f32
      %v64 = arith.subf %v32, %v25 : f32
      %v65 = arith.subf %v25, %v41 : f32
      %v66 = arith.maxnumf %v64, %v65 : f32
      %v67 = arith.maxnumf %v66, %c0_0_f32 : f32
      %v68 = arith.subf %v35, %v26 : f32
      %v69 = arith.subf %v26, %v44 : f32
      %v70 = arith.maxnumf %v68, %v69 : f32
      %v71 = arith.maxnumf %v70, %c0_0_f32 : f32
      %v72 = arith.mulf %v63, %v63 : f32
      %v73 = math.fma %v67, %v67, %v72 : f32
      %v74 = math.fma %v71, %v71, %v73 : f32
      %v75 = arith.cmpf olt, %v74, %v59 : f32
      %v76 = arith.select %v75, %c3, %c2 : index
      %v77 = arith.muli %v76, %c2 : index
      %v78 = vector.load %boxes[%v77] {alignment = 8} : !boxes, vector<2xf32>
      %v79 = vector.extract %v78[0] : f32 from vector<2xf32>
      %v80 = vector.extract %v78[1] : f32 from vector<2xf32>
      %v81 = arith.addi %v77, %c516 : index
      %v82 = vector.load %boxes[%v81] {alignment = 8} : !boxes, vector<2xf32>
      %v83 = vector.extract %v82[0] : f32 from vector<2xf32>
      %v84 = vector.extract %v82[1] : f32 from vector<2xf32>
      %v85 = arith.addi %v77, %c1032 : index
      %v86 = vector.load %boxes[%v85] {alignment = 8} : !boxes, vector<2xf32>
      %v87 = vector.extract %v86[0] : f32 from vector<2xf32>
      %v88 = vector.extract %v86[1] : f32 from vector<2xf32>
      %v89 = arith.addi %v77, %c1548 : index
      %v90 = vector.load %boxes[%v89] {alignment = 8} : !boxes, vector<2xf32>
      %v91 = vector.extract %v90[0] : f32 from vector<2xf32>
      %v92 = vector.extract %v90[1] : f32 from vector<2xf32>
      %v93 = arith.addi %v77, %c2064 : index
      %v94 = vector.load %boxes[%v93] {alignment = 8} : !boxes, vector<2xf32>
      %v95 = vector.extract %v94[0] : f32 from vector<2xf32>
      %v96 = vector.extract %v94[1] : f32 from vector<2xf32>
      %v97 = arith.addi %v77, %c2580 : index
      %v98 = vector.load %boxes[%v97] {alignment = 8} : !boxes, vector<2xf32>
      %v99 = vector.extract %v98[0] : f32 from vector<2xf32>
      %v100 = vector.extract %v98[1] : f32 from vector<2xf32>
      %v101 = arith.subf %v79, %v24 : f32
      %v102 = arith.subf %v24, %v91 : f32
      %v103 = arith.maxnumf %v101, %v102 : f32
      %v104 = arith.maxnumf %v103, %c0_0_f32 : f32
      %v105 = arith.subf %v83, %v25 : f32
      %v106 = arith.subf %v25, %v95 : f32
      %v107 = arith.maxnumf %v105, %v106 : f32
      %v108 = arith.maxnumf %v107, %c0_0_f32 : f32
      %v109 = arith.subf %v87, %v26 : f32
      %v110 = arith.subf %v26, %v99 : f32
      %v111 = arith.maxnumf %v109, %v110 : f32
      %v112 = arith.maxnumf %v111, %c0_0_f32 : f32
      %v113 = arith.mulf %v104, %v104 : f32
      %v114 = math.fma %v108, %v108, %v113 : f32
      %v115 = math.fma %v112, %v112, %v114 : f32
      %v116 = arith.subf %v80, %v24 : f32
      %v117 = arith.subf %v24, %v92 : f32
      %v118 = arith.maxnumf %v116, %v117 : f32
      %v119 = arith.maxnumf %v118, %c0_0_f32 : f32
      %v120 = arith.subf %v84, %v25 : f32
      %v121 = arith.subf %v25, %v96 : f32
      %v122 = arith.maxnumf %v120, %v121 : f32
      %v123 = arith.maxnumf %v122, %c0_0_f32 : f32
      %v124 = arith.subf %v88, %v26 : f32
      %v125 = arith.subf %v26, %v100 : f32
      %v126 = arith.maxnumf %v124, %v125 : f32
      %v127 = arith.maxnumf %v126, %c0_0_f32 : f32
      %v128 = arith.mulf %v119, %v119 : f32
      %v129 = math.fma %v123, %v123, %v128 : f32
      %v130 = math.fma %v127, %v127, %v129 : f32
      %v131 = arith.cmpf olt, %v130, %v115 : f32
      %v132 = arith.addi %v77, %c1 : index
      %v133 = arith.select %v131, %v132, %v77 : index
      %v134 = arith.muli %v133, %c2 : index
      %v135 = vector.load %boxes[%v134] {alignment = 8} : !boxes, vector<2xf32>
      %v136 = vector.extract %v135[0] : f32 from vector<2xf32>
      %v137 = vector.extract %v135[1] : f32 from vector<2xf32>
      %v138 = arith.addi %v134, %c516 : index
      %v139 = vector.load %boxes[%v138] {alignment = 8} : !boxes, vector<2xf32>
      %v140 = vector.extract %v139[0] : f32 from vector<2xf32>
      %v141 = vector.extract %v139[1] : f32 from vector<2xf32>
      %v142 = arith.addi %v134, %c1032 : index
      %v143 = vector.load %boxes[%v142] {alignment = 8} : !boxes, vector<2xf32>
      %v144 = vector.extract %v143[0] : f32 from vector<2xf32>
      %v145 = vector.extract %v143[1] : f32 from vector<2xf32>
      %v146 = arith.addi %v134, %c1548 : index
      %v147 = vector.load %boxes[%v146] {alignment = 8} : !boxes, vector<2xf32>
      %v148 = vector.extract %v147[0] : f32 from vector<2xf32>
      %v149 = vector.extract %v147[1] : f32 from vector<2xf32>
      %v150 = arith.addi %v134, %c2064 : index
      %v151 = vector.load %boxes[%v150] {alignment = 8} : !boxes, vector<2xf32>
      %v152 = vector.extract %v151[0] : f32 from vector<2xf32>
      %v153 = vector.extract %v151[1] : f32 from vector<2xf32>
      %v154 = arith.addi %v134, %c2580 : index
      %v155 = vector.load %boxes[%v154] {alignment = 8} : !boxes, vector<2xf32>
      %v156 = vector.extract %v155[0] : f32 from vector<2xf32>
      %v157 = vector.extract %v155[1] : f32 from vector<2xf32>
      %v158 = arith.subf %v136, %v24 : f32
      %v159 = arith.subf %v24, %v148 : f32
      %v160 = arith.maxnumf %v158, %v159 : f32
      %v161 = arith.maxnumf %v160, %c0_0_f32 : f32
      %v162 = arith.subf %v140, %v25 : f32
      %v163 = arith.subf %v25, %v152 : f32
      %v164 = arith.maxnumf %v162, %v163 : f32
      %v165 = arith.maxnumf %v164, %c0_0_f32 : f32
      %v166 = arith.subf %v144, %v26 : f32
      %v167 = arith.subf %v26, %v156 : f32
      %v168 = arith.maxnumf %v166, %v167 : f32
      %v169 = arith.maxnumf %v168, %c0_0_f32 : f32
      %v170 = arith.mulf %v161, %v161 : f32
      %v171 = math.fma %v165, %v165, %v170 : f32
      %v172 = math.fma %v169, %v169, %v171 : f32
      %v173 = arith.subf %v137, %v24 : f32
      %v174 = arith.subf %v24, %v149 : f32
      %v175 = arith.maxnumf %v173, %v174 : f32
      %v176 = arith.maxnumf %v175, %c0_0_f32 : f32
      %v177 = arith.subf %v141, %v25 : f32
      %v178 = arith.subf %v25, %v153 : f32
      %v179 = arith.maxnumf %v177, %v178 : f32
      %v180 = arith.maxnumf %v179, %c0_0_f32 : f32
      %v181 = arith.subf %v145, %v26 : f32
      %v182 = arith.subf %v26, %v157 : f32
      %v183 = arith.maxnumf %v181, %v182 : f32
      %v184 = arith.maxnumf %v183, %c0_0_f32 : f32
      %v185 = arith.mulf %v176, %v176 : f32
      %v186 = math.fma %v180, %v180, %v185 : f32
      %v187 = math.fma %v184, %v184, %v186 : f32
      %v188 = arith.cmpf olt, %v187, %v172 : f32
      %v189 = arith.addi %v134, %c1 : index
      %v190 = arith.select %v188, %v189, %v134 : index
      %v191 = arith.muli %v190, %c2 : index
      %v192 = vector.load %boxes[%v191] {alignment = 8} : !boxes, vector<2xf32>
      %v193 = vector.extract %v192[0] : f32 from vector<2xf32>
      %v194 = vector.extract %v192[1] : f32 from vector<2xf32>
      %v195 = arith.addi %v191, %c516 : index
      %v196 = vector.load %boxes[%v195] {alignment = 8} : !boxes, vector<2xf32>
      %v197 = vector.extract %v196[0] : f32 from vector<2xf32>
      %v198 = vector.extract %v196[1] : f32 from vector<2xf32>
      %v199 = arith.addi %v191, %c1032 : index
      %v200 = vector.load %boxes[%v199] {alignment = 8} : !boxes, vector<2xf32>
      %v201 = vector.extract %v200[0] : f32 from vector<2xf32>
      %v202 = vector.extract %v200[1] : f32 from vector<2xf32>
      %v203 = arith.addi %v191, %c1548 : index
      %v204 = vector.load %boxes[%v203] {alignment = 8} : !boxes, vector<2xf32>
      %v205 = vector.extract %v204[0] : f32 from vector<2xf32>
      %v206 = vector.extract %v204[1] : f32 from vector<2xf32>
      %v207 = arith.addi %v191, %c2064 : index
      %v208 = vector.load %boxes[%v207] {alignment = 8} : !boxes, vector<2xf32>
      %v209 = vector.extract %v208[0] : f32 from vector<2xf32>
      %v210 = vector.extract %v208[1] : f32 from vector<2xf32>
      %v211 = arith.addi %v191, %c2580 : index
      %v212 = vector.load %boxes[%v211] {alignment = 8} : !boxes, vector<2xf32>
      %v213 = vector.extract %v212[0] : f32 from vector<2xf32>
      %v214 = vector.extract %v212[1] : f32 from vector<2xf32>
      %v215 = arith.subf %v193, %v24 : f32
      %v216 = arith.subf %v24, %v205 : f32
      %v217 = arith.maxnumf %v215, %v216 : f32
      %v218 = arith.maxnumf %v217, %c0_0_f32 : f32
      %v219 = arith.subf %v197, %v25 : f32
      %v220 = arith.subf %v25, %v209 : f32
      %v221 = arith.maxnumf %v219, %v220 : f32
      %v222 = arith.maxnumf %v221, %c0_0_f32 : f32
      %v223 = arith.subf %v201, %v26 : f32
      %v224 = arith.subf %v26, %v213 : f32
      %v225 = arith.maxnumf %v223, %v224 : f32
      %v226 = arith.maxnumf %v225, %c0_0_f32 : f32
      %v227 = arith.mulf %v218, %v218 : f32
      %v228 = math.fma %v222, %v222, %v227 : f32
      %v229 = math.fma %v226, %v226, %v228 : f32
      %v230 = arith.subf %v194, %v24 : f32
      %v231 = arith.subf %v24, %v206 : f32
      %v232 = arith.maxnumf %v230, %v231 : f32
      %v233 = arith.maxnumf %v232, %c0_0_f32 : f32
      %v234 = arith.subf %v198, %v25 : f32
      %v235 = arith.subf %v25, %v210 : f32
      %v236 = arith.maxnumf %v234, %v235 : f32
      %v237 = arith.maxnumf %v236, %c0_0_f32 : f32
      %v238 = arith.subf %v202, %v26 : f32
      %v239 = arith.subf %v26, %v214 : f32
      %v240 = arith.maxnumf %v238, %v239 : f32
      %v241 = arith.maxnumf %v240, %c0_0_f32 : f32
      %v242 = arith.mulf %v233, %v233 : f32
      %v243 = math.fma %v237, %v237, %v242 : f32
      %v244 = math.fma %v241, %v241, %v243 : f32
      %v245 = arith.cmpf olt, %v244, %v229 : f32
      %v246 = arith.addi %v191, %c1 : index
      %v247 = arith.select %v245, %v246, %v191 : index
      %v248 = arith.muli %v247, %c2 : index
      %v249 = vector.load %boxes[%v248] {alignment = 8} : !boxes, vector<2xf32>
      %v250 = vector.extract %v249[0] : f32 from vector<2xf32>
      %v251 = vector.extract %v249[1] : f32 from vector<2xf32>
      %v252 = arith.addi %v248, %c516 : index
      %v253 = vector.load %boxes[%v252] {alignment = 8} : !boxes, vector<2xf32>
      %v254 = vector.extract %v253[0] : f32 from vector<2xf32>
      %v255 = vector.extract %v253[1] : f32 from vector<2xf32>
      %v256 = arith.addi %v248, %c1032 : index
      %v257 = vector.load %boxes[%v256] {alignment = 8} : !boxes, vector<2xf32>
      %v258 = vector.extract %v257[0] : f32 from vector<2xf32>
      %v259 = vector.extract %v257[1] : f32 from vector<2xf32>
      %v260 = arith.addi %v248, %c1548 : index
      %v261 = vector.load %boxes[%v260] {alignment = 8} : !boxes, vector<2xf32>
      %v262 = vector.extract %v261[0] : f32 from vector<2xf32>
      %v263 = vector.extract %v261[1] : f32 from vector<2xf32>
      %v264 = arith.addi %v248, %c2064 : index
      %v265 = vector.load %boxes[%v264] {alignment = 8} : !boxes, vector<2xf32>
      %v266 = vector.extract %v265[0] : f32 from vector<2xf32>
      %v267 = vector.extract %v265[1] : f32 from vector<2xf32>
      %v268 = arith.addi %v248, %c2580 : index
      %v269 = vector.load %boxes[%v268] {alignment = 8} : !boxes, vector<2xf32>
      %v270 = vector.extract %v269[0] : f32 from vector<2xf32>
      %v271 = vector.extract %v269[1] : f32 from vector<2xf32>
      %v272 = arith.subf %v250, %v24 : f32
      %v273 = arith.subf %v24, %v262 : f32
      %v274 = arith.maxnumf %v272, %v273 : f32
      %v275 = arith.maxnumf %v274, %c0_0_f32 : f32
      %v276 = arith.subf %v254, %v25 : f32
      %v277 = arith.subf %v25, %v266 : f32
      %v278 = arith.maxnumf %v276, %v277 : f32
      %v279 = arith.maxnumf %v278, %c0_0_f32 : f32
      %v280 = arith.subf %v258, %v26 : f32
      %v281 = arith.subf %v26, %v270 : f32
      %v282 = arith.maxnumf %v280, %v281 : f32
      %v283 = arith.maxnumf %v282, %c0_0_f32 : f32
      %v284 = arith.mulf %v275, %v275 : f32
      %v285 = math.fma %v279, %v279, %v284 : f32
      %v286 = math.fma %v283, %v283, %v285 : f32
      %v287 = arith.subf %v251, %v24 : f32
      %v288 = arith.subf %v24, %v263 : f32
      %v289 = arith.maxnumf %v287, %v288 : f32
      %v290 = arith.maxnumf %v289, %c0_0_f32 : f32
      %v291 = arith.subf %v255, %v25 : f32
      %v292 = arith.subf %v25, %v267 : f32
      %v293 = arith.maxnumf %v291, %v292 : f32
      %v294 = arith.maxnumf %v293, %c0_0_f32 : f32
      %v295 = arith.subf %v259, %v26 : f32
      %v296 = arith.subf %v26, %v271 : f32
      %v297 = arith.maxnumf %v295, %v296 : f32
      %v298 = arith.maxnumf %v297, %c0_0_f32 : f32
      %v299 = arith.mulf %v290, %v290 : f32
      %v300 = math.fma %v294, %v294, %v299 : f32
      %v301 = math.fma %v298, %v298, %v300 : f32
      %v302 = arith.cmpf olt, %v301, %v286 : f32
      %v303 = arith.addi %v248, %c1 : index
      %v304 = arith.select %v302, %v303, %v248 : index
      %v305 = arith.muli %v304, %c2 : index
      %v306 = vector.load %boxes[%v305] {alignment = 8} : !boxes, vector<2xf32>
      %v307 = vector.extract %v306[0] : f32 from vector<2xf32>
      %v308 = vector.extract %v306[1] : f32 from vector<2xf32>
      %v309 = arith.addi %v305, %c516 : index
      %v310 = vector.load %boxes[%v309] {alignment = 8} : !boxes, vector<2xf32>
      %v311 = vector.extract %v310[0] : f32 from vector<2xf32>
      %v312 = vector.extract %v310[1] : f32 from vector<2xf32>
      %v313 = arith.addi %v305, %c1032 : index
      %v314 = vector.load %boxes[%v313] {alignment = 8} : !boxes, vector<2xf32>
      %v315 = vector.extract %v314[0] : f32 from vector<2xf32>
      %v316 = vector.extract %v314[1] : f32 from vector<2xf32>
      %v317 = arith.addi %v305, %c1548 : index
      %v318 = vector.load %boxes[%v317] {alignment = 8} : !boxes, vector<2xf32>
      %v319 = vector.extract %v318[0] : f32 from vector<2xf32>
      %v320 = vector.extract %v318[1] : f32 from vector<2xf32>
      %v321 = arith.addi %v305, %c2064 : index
      %v322 = vector.load %boxes[%v321] {alignment = 8} : !boxes, vector<2xf32>
      %v323 = vector.extract %v322[0] : f32 from vector<2xf32>
      %v324 = vector.extract %v322[1] : f32 from vector<2xf32>
      %v325 = arith.addi %v305, %c2580 : index
      %v326 = vector.load %boxes[%v325] {alignment = 8} : !boxes, vector<2xf32>
      %v327 = vector.extract %v326[0] : f32 from vector<2xf32>
      %v328 = vector.extract %v326[1] : f32 from vector<2xf32>
      %v329 = arith.subf %v307, %v24 : f32
      %v330 = arith.subf %v24, %v319 : f32
      %v331 = arith.maxnumf %v329, %v330 : f32
      %v332 = arith.maxnumf %v331, %c0_0_f32 : f32
      %v333 = arith.subf %v311, %v25 : f32
      %v334 = arith.subf %v25, %v323 : f32
      %v335 = arith.maxnumf %v333, %v334 : f32
      %v336 = arith.maxnumf %v335, %c0_0_f32 : f32
      %v337 = arith.subf %v315, %v26 : f32
      %v338 = arith.subf %v26, %v327 : f32
      %v339 = arith.maxnumf %v337, %v338 : f32
      %v340 = arith.maxnumf %v339, %c0_0_f32 : f32
      %v341 = arith.mulf %v332, %v332 : f32
      %v342 = math.fma %v336, %v336, %v341 : f32
      %v343 = math.fma %v340, %v340, %v342 : f32
      %v344 = arith.subf %v308, %v24 : f32
      %v345 = arith.subf %v24, %v320 : f32
      %v346 = arith.maxnumf %v344, %v345 : f32
      %v347 = arith.maxnumf %v346, %c0_0_f32 : f32
      %v348 = arith.subf %v312, %v25 : f32
      %v349 = arith.subf %v25, %v324 : f32
      %v350 = arith.maxnumf %v348, %v349 : f32
      %v351 = arith.maxnumf %v350, %c0_0_f32 : f32
      %v352 = arith.subf %v316, %v26 : f32
      %v353 = arith.subf %v26, %v328 : f32
      %v354 = arith.maxnumf %v352, %v353 : f32
      %v355 = arith.maxnumf %v354, %c0_0_f32 : f32
      %v356 = arith.mulf %v347, %v347 : f32
      %v357 = math.fma %v351, %v351, %v356 : f32
      %v358 = math.fma %v355, %v355, %v357 : f32
      %v359 = arith.cmpf olt, %v358, %v343 : f32
      %v360 = arith.addi %v305, %c1 : index
      %v361 = arith.select %v359, %v360, %v305 : index
      %v362 = arith.muli %v361, %c2 : index
      %v363 = vector.load %boxes[%v362] {alignment = 8} : !boxes, vector<2xf32>
      %v364 = vector.extract %v363[0] : f32 from vector<2xf32>
      %v365 = vector.extract %v363[1] : f32 from vector<2xf32>
      %v366 = arith.addi %v362, %c516 : index
      %v367 = vector.load %boxes[%v366] {alignment = 8} : !boxes, vector<2xf32>
      %v368 = vector.extract %v367[0] : f32 from vector<2xf32>
      %v369 = vector.extract %v367[1] : f32 from vector<2xf32>
      %v370 = arith.addi %v362, %c1032 : index
      %v371 = vector.load %boxes[%v370] {alignment = 8} : !boxes, vector<2xf32>
      %v372 = vector.extract %v371[0] : f32 from vector<2xf32>
      %v373 = vector.extract %v371[1] : f32 from vector<2xf32>
      %v374 = arith.addi %v362, %c1548 : index
      %v375 = vector.load %boxes[%v374] {alignment = 8} : !boxes, vector<2xf32>
      %v376 = vector.extract %v375[0] : f32 from vector<2xf32>
      %v377 = vector.extract %v375[1] : f32 from vector<2xf32>
      %v378 = arith.addi %v362, %c2064 : index
      %v379 = vector.load %boxes[%v378] {alignment = 8} : !boxes, vector<2xf32>
      %v380 = vector.extract %v379[0] : f32 from vector<2xf32>
      %v381 = vector.extract %v379[1] : f32 from vector<2xf32>
      %v382 = arith.addi %v362, %c2580 : index
      %v383 = vector.load %boxes[%v382] {alignment = 8} : !boxes, vector<2xf32>
      %v384 = vector.extract %v383[0] : f32 from vector<2xf32>
      %v385 = vector.extract %v383[1] : f32 from vector<2xf32>
      %v386 = arith.subf %v364, %v24 : f32
      %v387 = arith.subf %v24, %v376 : f32
      %v388 = arith.maxnumf %v386, %v387 : f32
      %v389 = arith.maxnumf %v388, %c0_0_f32 : f32
      %v390 = arith.subf %v368, %v25 : f32
      %v391 = arith.subf %v25, %v380 : f32
      %v392 = arith.maxnumf %v390, %v391 : f32
      %v393 = arith.maxnumf %v392, %c0_0_f32 : f32
      %v394 = arith.subf %v372, %v26 : f32
      %v395 = arith.subf %v26, %v384 : f32
      %v396 = arith.maxnumf %v394, %v395 : f32
      %v397 = arith.maxnumf %v396, %c0_0_f32 : f32
      %v398 = arith.mulf %v389, %v389 : f32
      %v399 = math.fma %v393, %v393, %v398 : f32
      %v400 = math.fma %v397, %v397, %v399 : f32
      %v401 = arith.subf %v365, %v24 : f32
      %v402 = arith.subf %v24, %v377 : f32
      %v403 = arith.maxnumf %v401, %v402 : f32
      %v404 = arith.maxnumf %v403, %c0_0_f32 : f32
      %v405 = arith.subf %v369, %v25 : f32
      %v406 = arith.subf %v25, %v381 : f32
      %v407 = arith.maxnumf %v405, %v406 : f32
      %v408 = arith.maxnumf %v407, %c0_0_f32 : f32
      %v409 = arith.subf %v373, %v26 : f32
      %v410 = arith.subf %v26, %v385 : f32
      %v411 = arith.maxnumf %v409, %v410 : f32
      %v412 = arith.maxnumf %v411, %c0_0_f32 : f32
      %v413 = arith.mulf %v404, %v404 : f32
      %v414 = math.fma %v408, %v408, %v413 : f32
      %v415 = math.fma %v412, %v412, %v414 : f32
      %v416 = arith.cmpf olt, %v415, %v400 : f32
      %v417 = arith.addi %v362, %c1 : index
      %v418 = arith.select %v416, %v417, %v362 : index
      %v419 = arith.muli %v418, %c2 : index
      %v420 = vector.load %boxes[%v419] {alignment = 8} : !boxes, vector<2xf32>
      %v421 = vector.extract %v420[0] : f32 from vector<2xf32>
      %v422 = vector.extract %v420[1] : f32 from vector<2xf32>
      %v423 = arith.addi %v419, %c516 : index
      %v424 = vector.load %boxes[%v423] {alignment = 8} : !boxes, vector<2xf32>
      %v425 = vector.extract %v424[0] : f32 from vector<2xf32>
      %v426 = vector.extract %v424[1] : f32 from vector<2xf32>
      %v427 = arith.addi %v419, %c1032 : index
      %v428 = vector.load %boxes[%v427] {alignment = 8} : !boxes, vector<2xf32>
      %v429 = vector.extract %v428[0] : f32 from vector<2xf32>
      %v430 = vector.extract %v428[1] : f32 from vector<2xf32>
      %v431 = arith.addi %v419, %c1548 : index
      %v432 = vector.load %boxes[%v431] {alignment = 8} : !boxes, vector<2xf32>
      %v433 = vector.extract %v432[0] : f32 from vector<2xf32>
      %v434 = vector.extract %v432[1] : f32 from vector<2xf32>
      %v435 = arith.addi %v419, %c2064 : index
      %v436 = vector.load %boxes[%v435] {alignment = 8} : !boxes, vector<2xf32>
      %v437 = vector.extract %v436[0] : f32 from vector<2xf32>
      %v438 = vector.extract %v436[1] : f32 from vector<2xf32>
      %v439 = arith.addi %v419, %c2580 : index
      %v440 = vector.load %boxes[%v439] {alignment = 8} : !boxes, vector<2xf32>
      %v441 = vector.extract %v440[0] : f32 from vector<2xf32>
      %v442 = vector.extract %v440[1] : f32 from vector<2xf32>
      %v443 = arith.subf %v421, %v24 : f32
      %v444 = arith.subf %v24, %v433 : f32
      %v445 = arith.maxnumf %v443, %v444 : f32
      %v446 = arith.maxnumf %v445, %c0_0_f32 : f32
      %v447 = arith.subf %v425, %v25 : f32
      %v448 = arith.subf %v25, %v437 : f32
      %v449 = arith.maxnumf %v447, %v448 : f32
      %v450 = arith.maxnumf %v449, %c0_0_f32 : f32
      %v451 = arith.subf %v429, %v26 : f32
      %v452 = arith.subf %v26, %v441 : f32
      %v453 = arith.maxnumf %v451, %v452 : f32
      %v454 = arith.maxnumf %v453, %c0_0_f32 : f32
      %v455 = arith.mulf %v446, %v446 : f32
      %v456 = math.fma %v450, %v450, %v455 : f32
      %v457 = math.fma %v454, %v454, %v456 : f32
      %v458 = arith.subf %v422, %v24 : f32
      %v459 = arith.subf %v24, %v434 : f32
      %v460 = arith.maxnumf %v458, %v459 : f32
      %v461 = arith.maxnumf %v460, %c0_0_f32 : f32
      %v462 = arith.subf %v426, %v25 : f32
      %v463 = arith.subf %v25, %v438 : f32
      %v464 = arith.maxnumf %v462, %v463 : f32
      %v465 = arith.maxnumf %v464, %c0_0_f32 : f32
      %v466 = arith.subf %v430, %v26 : f32
      %v467 = arith.subf %v26, %v442 : f32
      %v468 = arith.maxnumf %v466, %v467 : f32
      %v469 = arith.maxnumf %v468, %c0_0_f32 : f32
      %v470 = arith.mulf %v461, %v461 : f32
      %v471 = math.fma %v465, %v465, %v470 : f32
      %v472 = math.fma %v469, %v469, %v471 : f32
      %v473 = arith.cmpf olt, %v472, %v457 : f32
      %v474 = arith.addi %v419, %c1 : index
      %v475 = arith.select %v473, %v474, %v419 : index
      %v476 = arith.index_castui %v475 : index to i16
      %v477 = arith.muli %v15, %c256 : index
      %v478 = arith.addi %tx, %v477 : index
      memref.store %v476, %leaves[%bx, %v478] : !leaves
    }
    gpu.return
  }
}
