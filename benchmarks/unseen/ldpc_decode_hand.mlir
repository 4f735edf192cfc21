// Layered min-sum decoding of a quasi-cyclic LDPC code: eight codewords, four passes over twelve layers of 32 checks of degree six.
// By hand: codewords 16 bytes further apart; messages with the threads innermost.
!in = memref<3072x6144xi8>
!out = memref<3072x6144xi16>
!belief = memref<6200xi16, #gpu.address_space<workgroup>>
!msgs = memref<18432xi8, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @ldpc_decode(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%belief: !belief, %msgs: !msgs) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 3072, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %c256 = arith.constant 256 : index
    %c96 = arith.constant 96 : index
    %c2 = arith.constant 2 : index
    %c64 = arith.constant 64 : index
    %c24 = arith.constant 24 : index
    %c8 = arith.constant 8 : index
    %c2048 = arith.constant 2048 : index
    %c776 = arith.constant 776 : index
    %c32 = arith.constant 32 : index
    %c7 = arith.constant 7 : index
    %c12 = arith.constant 12 : index
    %c0_i8 = arith.constant 0 : i8
    %c1536 = arith.constant 1536 : index
    %c512 = arith.constant 512 : index
    %c768 = arith.constant 768 : index
    %c1024 = arith.constant 1024 : index
    %c1280 = arith.constant 1280 : index
    %c4 = arith.constant 4 : index
    %c31 = arith.constant 31 : index
    %c5 = arith.constant 5 : index
    %c10 = arith.constant 10 : index
    %c9 = arith.constant 9 : index
    %c17 = arith.constant 17 : index
    %c11 = arith.constant 11 : index
    %c26 = arith.constant 26 : index
    %c128 = arith.constant 128 : index
    %c384 = arith.constant 384 : index
    %c640 = arith.constant 640 : index
    %c127_i32 = arith.constant 127 : i32
    %c0_i32 = arith.constant 0 : i32
    scf.for %v1 = %c0 to %c3 step %c1 {
      %v2 = arith.muli %v1, %c256 : index
      %v3 = arith.addi %tx, %v2 : index
      %v4 = arith.divui %v3, %c96 : index
      %v5 = arith.shrui %tx, %c2 : index
      %v6 = arith.muli %v1, %c64 : index
      %v7 = arith.addi %v6, %v5 : index
      %v8 = arith.remui %v7, %c24 : index
      %v9 = arith.andi %tx, %c3 : index
      %v10 = arith.muli %tx, %c8 : index
      %v11 = arith.muli %v1, %c2048 : index
      %v12 = arith.addi %v10, %v11 : index
      %v13 = vector.load %in[%bx, %v12] {alignment = 8} : !in, vector<8xi8>
      %v14 = vector.extract %v13[0] : i8 from vector<8xi8>
      %v15 = vector.extract %v13[1] : i8 from vector<8xi8>
      %v16 = vector.extract %v13[2] : i8 from vector<8xi8>
      %v17 = vector.extract %v13[3] : i8 from vector<8xi8>
      %v18 = vector.extract %v13[4] : i8 from vector<8xi8>
      %v19 = vector.extract %v13[5] : i8 from vector<8xi8>
      %v20 = vector.extract %v13[6] : i8 from vector<8xi8>
      %v21 = vector.extract %v13[7] : i8 from vector<8xi8>
      %v22 = arith.extsi %v14 : i8 to i16
      %v23 = arith.extsi %v15 : i8 to i16
      %v24 = arith.extsi %v16 : i8 to i16
      %v25 = arith.extsi %v17 : i8 to i16
      %v26 = arith.extsi %v18 : i8 to i16
      %v27 = arith.extsi %v19 : i8 to i16
      %v28 = arith.extsi %v20 : i8 to i16
      %v29 = arith.extsi %v21 : i8 to i16
      %v30 = arith.muli %v4, %c776 : index
      %v31 = arith.muli %v8, %c32 : index
      %v32 = arith.addi %v30, %v31 : index
      %v33 = arith.muli %v9, %c8 : index
      %v34 = arith.addi %v32, %v33 : index
      %v35 = vector.from_elements %v22, %v23, %v24, %v25, %v26, %v27, %v28, %v29 : vector<8xi16>
      vector.store %v35, %belief[%v34] {alignment = 16} : !belief, vector<8xi16>
    } {loop_annotation = #unrolled}
    %v36 = arith.andi %tx, %c7 : index
    %v37 = arith.shrui %tx, %c3 : index
    scf.for %v38 = %c0 to %c12 step %c1 {
      %v39 = arith.muli %v37, %c8 : index
      %v40 = arith.addi %v36, %v39 : index
      %v41 = arith.muli %v38, %c1536 : index
      %v42 = arith.addi %v40, %v41 : index
      memref.store %c0_i8, %msgs[%v42] : !msgs
      %v43 = arith.addi %v42, %c256 : index
      memref.store %c0_i8, %msgs[%v43] : !msgs
      %v44 = arith.addi %v42, %c512 : index
      memref.store %c0_i8, %msgs[%v44] : !msgs
      %v45 = arith.addi %v42, %c768 : index
      memref.store %c0_i8, %msgs[%v45] : !msgs
      %v46 = arith.addi %v42, %c1024 : index
      memref.store %c0_i8, %msgs[%v46] : !msgs
      %v47 = arith.addi %v42, %c1280 : index
      memref.store %c0_i8, %msgs[%v47] : !msgs
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %v48 = %c0 to %c4 step %c1 {
      scf.for %v49 = %c0 to %c12 step %c1 {
        %v50 = arith.shrui %v49, %c2 : index
        %v51 = arith.andi %v49, %c3 : index
        %v52 = arith.addi %v37, %v49 : index
        %v53 = arith.andi %v52, %c31 : index
        %v54 = arith.muli %v49, %c3 : index
        %v55 = arith.addi %v54, %v50 : index
        %v56 = arith.andi %v55, %c3 : index
        %v57 = arith.muli %v49, %c2 : index
        %v58 = arith.addi %v37, %v57 : index
        %v59 = arith.andi %v58, %c31 : index
        %v60 = arith.muli %v49, %c5 : index
        %v61 = arith.muli %v50, %c2 : index
        %v62 = arith.addi %v60, %v61 : index
        %v63 = arith.andi %v62, %c3 : index
        %v64 = arith.addi %v37, %v60 : index
        %v65 = arith.andi %v64, %c31 : index
        %v66 = arith.muli %v49, %c7 : index
        %v67 = arith.muli %v50, %c3 : index
        %v68 = arith.addi %v66, %v67 : index
        %v69 = arith.andi %v68, %c3 : index
        %v70 = arith.muli %v49, %c10 : index
        %v71 = arith.addi %v37, %v70 : index
        %v72 = arith.andi %v71, %c31 : index
        %v73 = arith.muli %v49, %c9 : index
        %v74 = arith.andi %v73, %c3 : index
        %v75 = arith.muli %v49, %c17 : index
        %v76 = arith.addi %v37, %v75 : index
        %v77 = arith.andi %v76, %c31 : index
        %v78 = arith.muli %v49, %c11 : index
        %v79 = arith.muli %v50, %c5 : index
        %v80 = arith.addi %v78, %v79 : index
        %v81 = arith.andi %v80, %c3 : index
        %v82 = arith.muli %v49, %c26 : index
        %v83 = arith.addi %v37, %v82 : index
        %v84 = arith.andi %v83, %c31 : index
        %v85 = arith.muli %v37, %c8 : index
        %v86 = arith.addi %v36, %v85 : index
        %v87 = arith.muli %v49, %c1536 : index
        %v88 = arith.addi %v86, %v87 : index
        %v89 = memref.load %msgs[%v88] : !msgs
        %v90 = arith.addi %v88, %c256 : index
        %v91 = memref.load %msgs[%v90] : !msgs
        %v92 = arith.addi %v88, %c512 : index
        %v93 = memref.load %msgs[%v92] : !msgs
        %v94 = arith.addi %v88, %c768 : index
        %v95 = memref.load %msgs[%v94] : !msgs
        %v96 = arith.addi %v88, %c1024 : index
        %v97 = memref.load %msgs[%v96] : !msgs
        %v98 = arith.addi %v88, %c1280 : index
        %v99 = memref.load %msgs[%v98] : !msgs
        %v100 = arith.muli %v36, %c776 : index
        %v101 = arith.muli %v51, %c32 : index
        %v102 = arith.addi %v100, %v101 : index
        %v103 = arith.addi %v102, %v53 : index
        %v104 = memref.load %belief[%v103] : !belief
        %v105 = arith.extsi %v104 : i16 to i32
        %v106 = arith.extsi %v89 : i8 to i32
        %v107 = arith.subi %v105, %v106 : i32
        %v108 = arith.muli %v56, %c32 : index
        %v109 = arith.addi %v100, %v108 : index
        %v110 = arith.addi %v109, %v59 : index
        %v111 = arith.addi %v110, %c128 : index
        %v112 = memref.load %belief[%v111] : !belief
        %v113 = arith.extsi %v112 : i16 to i32
        %v114 = arith.extsi %v91 : i8 to i32
        %v115 = arith.subi %v113, %v114 : i32
        %v116 = arith.muli %v63, %c32 : index
        %v117 = arith.addi %v100, %v116 : index
        %v118 = arith.addi %v117, %v65 : index
        %v119 = arith.addi %v118, %c256 : index
        %v120 = memref.load %belief[%v119] : !belief
        %v121 = arith.extsi %v120 : i16 to i32
        %v122 = arith.extsi %v93 : i8 to i32
        %v123 = arith.subi %v121, %v122 : i32
        %v124 = arith.muli %v69, %c32 : index
        %v125 = arith.addi %v100, %v124 : index
        %v126 = arith.addi %v125, %v72 : index
        %v127 = arith.addi %v126, %c384 : index
        %v128 = memref.load %belief[%v127] : !belief
        %v129 = arith.extsi %v128 : i16 to i32
        %v130 = arith.extsi %v95 : i8 to i32
        %v131 = arith.subi %v129, %v130 : i32
        %v132 = arith.muli %v74, %c32 : index
        %v133 = arith.addi %v100, %v132 : index
        %v134 = arith.addi %v133, %v77 : index
        %v135 = arith.addi %v134, %c512 : index
        %v136 = memref.load %belief[%v135] : !belief
        %v137 = arith.extsi %v136 : i16 to i32
        %v138 = arith.extsi %v97 : i8 to i32
        %v139 = arith.subi %v137, %v138 : i32
        %v140 = arith.muli %v81, %c32 : index
        %v141 = arith.addi %v100, %v140 : index
        %v142 = arith.addi %v141, %v84 : index
        %v143 = arith.addi %v142, %c640 : index
        %v144 = memref.load %belief[%v143] : !belief
        %v145 = arith.extsi %v144 : i16 to i32
        %v146 = arith.extsi %v99 : i8 to i32
        %v147 = arith.subi %v145, %v146 : i32
        %v148 = math.absi %v107 : i32
        %v149 = math.absi %v115 : i32
        %v150 = math.absi %v123 : i32
        %v151 = math.absi %v131 : i32
        %v152 = math.absi %v139 : i32
        %v153 = math.absi %v147 : i32
        %v154 = arith.xori %v107, %v115 : i32
        %v155 = arith.xori %v154, %v123 : i32
        %v156 = arith.xori %v155, %v131 : i32
        %v157 = arith.xori %v156, %v139 : i32
        %v158 = arith.xori %v157, %v147 : i32
        %v159 = arith.maxsi %c127_i32, %v148 : i32
        %v160 = arith.minsi %c127_i32, %v159 : i32
        %v161 = arith.minsi %c127_i32, %v148 : i32
        %v162 = arith.maxsi %v161, %v149 : i32
        %v163 = arith.minsi %v160, %v162 : i32
        %v164 = arith.minsi %v161, %v149 : i32
        %v165 = arith.maxsi %v164, %v150 : i32
        %v166 = arith.minsi %v163, %v165 : i32
        %v167 = arith.minsi %v164, %v150 : i32
        %v168 = arith.maxsi %v167, %v151 : i32
        %v169 = arith.minsi %v166, %v168 : i32
        %v170 = arith.minsi %v167, %v151 : i32
        %v171 = arith.maxsi %v170, %v152 : i32
        %v172 = arith.minsi %v169, %v171 : i32
        %v173 = arith.minsi %v170, %v152 : i32
        %v174 = arith.maxsi %v173, %v153 : i32
        %v175 = arith.minsi %v172, %v174 : i32
        %v176 = arith.minsi %v173, %v153 : i32
        %v177 = arith.cmpi eq, %v148, %v176 : i32
        %v178 = arith.select %v177, %v175, %v176 : i32
        %v179 = arith.xori %v158, %v107 : i32
        %v180 = arith.cmpi slt, %v179, %c0_i32 : i32
        %v181 = arith.subi %c0_i32, %v178 : i32
        %v182 = arith.select %v180, %v181, %v178 : i32
        %v183 = arith.cmpi eq, %v149, %v176 : i32
        %v184 = arith.select %v183, %v175, %v176 : i32
        %v185 = arith.xori %v158, %v115 : i32
        %v186 = arith.cmpi slt, %v185, %c0_i32 : i32
        %v187 = arith.subi %c0_i32, %v184 : i32
        %v188 = arith.select %v186, %v187, %v184 : i32
        %v189 = arith.cmpi eq, %v150, %v176 : i32
        %v190 = arith.select %v189, %v175, %v176 : i32
        %v191 = arith.xori %v158, %v123 : i32
        %v192 = arith.cmpi slt, %v191, %c0_i32 : i32
        %v193 = arith.subi %c0_i32, %v190 : i32
        %v194 = arith.select %v192, %v193, %v190 : i32
        %v195 = arith.cmpi eq, %v151, %v176 : i32
        %v196 = arith.select %v195, %v175, %v176 : i32
        %v197 = arith.xori %v158, %v131 : i32
        %v198 = arith.cmpi slt, %v197, %c0_i32 : i32
        %v199 = arith.subi %c0_i32, %v196 : i32
        %v200 = arith.select %v198, %v199, %v196 : i32
        %v201 = arith.cmpi eq, %v152, %v176 : i32
        %v202 = arith.select %v201, %v175, %v176 : i32
        %v203 = arith.xori %v158, %v139 : i32
        %v204 = arith.cmpi slt, %v203, %c0_i32 : i32
        %v205 = arith.subi %c0_i32, %v202 : i32
        %v206 = arith.select %v204, %v205, %v202 : i32
        %v207 = arith.cmpi eq, %v153, %v176 : i32
        %v208 = arith.select %v207, %v175, %v176 : i32
        %v209 = arith.xori %v158, %v147 : i32
        %v210 = arith.cmpi slt, %v209, %c0_i32 : i32
        %v211 = arith.subi %c0_i32, %v208 : i32
        %v212 = arith.select %v210, %v211, %v208 : i32
        %v213 = arith.trunci %v182 : i32 to i8
        memref.store %v213, %msgs[%v88] : !msgs
        %v214 = arith.trunci %v188 : i32 to i8
        memref.store %v214, %msgs[%v90] : !msgs
        %v215 = arith.trunci %v194 : i32 to i8
        memref.store %v215, %msgs[%v92] : !msgs
        %v216 = arith.trunci %v200 : i32 to i8
        memref.store %v216, %msgs[%v94] : !msgs
        %v217 = arith.trunci %v206 : i32 to i8
        memref.store %v217, %msgs[%v96] : !msgs
        %v218 = arith.trunci %v212 : i32 to i8
        memref.store %v218, %msgs[%v98] : !msgs
        %v219 = arith.addi %v107, %v182 : i32
        %v220 = arith.trunci %v219 : i32 to i16
        memref.store %v220, %belief[%v103] : !belief
        %v221 = arith.addi %v115, %v188 : i32
        %v222 = arith.trunci %v221 : i32 to i16
        memref.store %v222, %belief[%v111] : !belief
        %v223 = arith.addi %v123, %v194 : i32
        %v224 = arith.trunci %v223 : i32 to i16
        memref.store %v224, %belief[%v119] : !belief
        %v225 = arith.addi %v131, %v200 : i32
        %v226 = arith.trunci %v225 : i32 to i16
        memref.store %v226, %belief[%v127] : !belief
        %v227 = arith.addi %v139, %v206 : i32
        %v228 = arith.trunci %v227 : i32 to i16
        memref.store %v228, %belief[%v135] : !belief
        %v229 = arith.addi %v147, %v212 : i32
        %v230 = arith.trunci %v229 : i32 to i16
        memref.store %v230, %belief[%v143] : !belief
        gpu.barrier
      }
    }
    scf.for %v231 = %c0 to %c3 step %c1 {
      %v232 = arith.muli %v231, %c256 : index
      %v233 = arith.addi %tx, %v232 : index
      %v234 = arith.divui %v233, %c96 : index
      %v235 = arith.shrui %tx, %c2 : index
      %v236 = arith.muli %v231, %c64 : index
      %v237 = arith.addi %v236, %v235 : index
      %v238 = arith.remui %v237, %c24 : index
      %v239 = arith.andi %tx, %c3 : index
      %v240 = arith.muli %v234, %c776 : index
      %v241 = arith.muli %v238, %c32 : index
      %v242 = arith.addi %v240, %v241 : index
      %v243 = arith.muli %v239, %c8 : index
      %v244 = arith.addi %v242, %v243 : index
      %v245 = vector.load %belief[%v244] {alignment = 16} : !belief, vector<8xi16>
      %v254 = arith.muli %tx, %c8 : index
      %v255 = arith.muli %v231, %c2048 : index
      %v256 = arith.addi %v254, %v255 : index
      vector.store %v245, %out[%bx, %v256] {alignment = 16} : !out, vector<8xi16>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
