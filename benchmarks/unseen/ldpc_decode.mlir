// Layered min-sum decoding of a quasi-cyclic LDPC code: eight codewords, four passes over twelve layers of 32 checks of degree six.
!in = memref<3072x6144xi8>
!out = memref<3072x6144xi16>
!belief = memref<8x24x32xi16, #gpu.address_space<workgroup>>
!msgs = memref<8x12x32x6xi8, #gpu.address_space<workgroup>>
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
    %c7 = arith.constant 7 : index
    %c12 = arith.constant 12 : index
    %c0_i8 = arith.constant 0 : i8
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c10 = arith.constant 10 : index
    %c9 = arith.constant 9 : index
    %c17 = arith.constant 17 : index
    %c11 = arith.constant 11 : index
    %c26 = arith.constant 26 : index
    %c16 = arith.constant 16 : index
    %c20 = arith.constant 20 : index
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
      %v30 = arith.muli %v9, %c8 : index
      %v31 = vector.from_elements %v22, %v23, %v24, %v25, %v26, %v27, %v28, %v29 : vector<8xi16>
      vector.store %v31, %belief[%v4, %v8, %v30] {alignment = 16} : !belief, vector<8xi16>
    } {loop_annotation = #unrolled}
    %v32 = arith.andi %tx, %c7 : index
    %v33 = arith.shrui %tx, %c3 : index
    scf.for %v34 = %c0 to %c12 step %c1 {
      memref.store %c0_i8, %msgs[%v32, %v34, %v33, %c0] : !msgs
      memref.store %c0_i8, %msgs[%v32, %v34, %v33, %c1] : !msgs
      memref.store %c0_i8, %msgs[%v32, %v34, %v33, %c2] : !msgs
      memref.store %c0_i8, %msgs[%v32, %v34, %v33, %c3] : !msgs
      memref.store %c0_i8, %msgs[%v32, %v34, %v33, %c4] : !msgs
      memref.store %c0_i8, %msgs[%v32, %v34, %v33, %c5] : !msgs
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %v35 = %c0 to %c4 step %c1 {
      scf.for %v36 = %c0 to %c12 step %c1 {
        %v37 = arith.shrui %v36, %c2 : index
        %v38 = arith.andi %v36, %c3 : index
        %v39 = arith.addi %v33, %v36 : index
        %v40 = arith.andi %v39, %c31 : index
        %v41 = arith.muli %v36, %c3 : index
        %v42 = arith.addi %v41, %v37 : index
        %v43 = arith.andi %v42, %c3 : index
        %v44 = arith.muli %v36, %c2 : index
        %v45 = arith.addi %v33, %v44 : index
        %v46 = arith.andi %v45, %c31 : index
        %v47 = arith.muli %v36, %c5 : index
        %v48 = arith.muli %v37, %c2 : index
        %v49 = arith.addi %v47, %v48 : index
        %v50 = arith.andi %v49, %c3 : index
        %v51 = arith.addi %v33, %v47 : index
        %v52 = arith.andi %v51, %c31 : index
        %v53 = arith.muli %v36, %c7 : index
        %v54 = arith.muli %v37, %c3 : index
        %v55 = arith.addi %v53, %v54 : index
        %v56 = arith.andi %v55, %c3 : index
        %v57 = arith.muli %v36, %c10 : index
        %v58 = arith.addi %v33, %v57 : index
        %v59 = arith.andi %v58, %c31 : index
        %v60 = arith.muli %v36, %c9 : index
        %v61 = arith.andi %v60, %c3 : index
        %v62 = arith.muli %v36, %c17 : index
        %v63 = arith.addi %v33, %v62 : index
        %v64 = arith.andi %v63, %c31 : index
        %v65 = arith.muli %v36, %c11 : index
        %v66 = arith.muli %v37, %c5 : index
        %v67 = arith.addi %v65, %v66 : index
        %v68 = arith.andi %v67, %c3 : index
        %v69 = arith.muli %v36, %c26 : index
        %v70 = arith.addi %v33, %v69 : index
        %v71 = arith.andi %v70, %c31 : index
        %v72 = memref.load %msgs[%v32, %v36, %v33, %c0] : !msgs
        %v73 = memref.load %msgs[%v32, %v36, %v33, %c1] : !msgs
        %v74 = memref.load %msgs[%v32, %v36, %v33, %c2] : !msgs
        %v75 = memref.load %msgs[%v32, %v36, %v33, %c3] : !msgs
        %v76 = memref.load %msgs[%v32, %v36, %v33, %c4] : !msgs
        %v77 = memref.load %msgs[%v32, %v36, %v33, %c5] : !msgs
        %v78 = memref.load %belief[%v32, %v38, %v40] : !belief
        %v79 = arith.extsi %v78 : i16 to i32
        %v80 = arith.extsi %v72 : i8 to i32
        %v81 = arith.subi %v79, %v80 : i32
        %v82 = arith.addi %v43, %c4 : index
        %v83 = memref.load %belief[%v32, %v82, %v46] : !belief
        %v84 = arith.extsi %v83 : i16 to i32
        %v85 = arith.extsi %v73 : i8 to i32
        %v86 = arith.subi %v84, %v85 : i32
        %v87 = arith.addi %v50, %c8 : index
        %v88 = memref.load %belief[%v32, %v87, %v52] : !belief
        %v89 = arith.extsi %v88 : i16 to i32
        %v90 = arith.extsi %v74 : i8 to i32
        %v91 = arith.subi %v89, %v90 : i32
        %v92 = arith.addi %v56, %c12 : index
        %v93 = memref.load %belief[%v32, %v92, %v59] : !belief
        %v94 = arith.extsi %v93 : i16 to i32
        %v95 = arith.extsi %v75 : i8 to i32
        %v96 = arith.subi %v94, %v95 : i32
        %v97 = arith.addi %v61, %c16 : index
        %v98 = memref.load %belief[%v32, %v97, %v64] : !belief
        %v99 = arith.extsi %v98 : i16 to i32
        %v100 = arith.extsi %v76 : i8 to i32
        %v101 = arith.subi %v99, %v100 : i32
        %v102 = arith.addi %v68, %c20 : index
        %v103 = memref.load %belief[%v32, %v102, %v71] : !belief
        %v104 = arith.extsi %v103 : i16 to i32
        %v105 = arith.extsi %v77 : i8 to i32
        %v106 = arith.subi %v104, %v105 : i32
        %v107 = math.absi %v81 : i32
        %v108 = math.absi %v86 : i32
        %v109 = math.absi %v91 : i32
        %v110 = math.absi %v96 : i32
        %v111 = math.absi %v101 : i32
        %v112 = math.absi %v106 : i32
        %v113 = arith.xori %v81, %v86 : i32
        %v114 = arith.xori %v113, %v91 : i32
        %v115 = arith.xori %v114, %v96 : i32
        %v116 = arith.xori %v115, %v101 : i32
        %v117 = arith.xori %v116, %v106 : i32
        %v118 = arith.maxsi %c127_i32, %v107 : i32
        %v119 = arith.minsi %c127_i32, %v118 : i32
        %v120 = arith.minsi %c127_i32, %v107 : i32
        %v121 = arith.maxsi %v120, %v108 : i32
        %v122 = arith.minsi %v119, %v121 : i32
        %v123 = arith.minsi %v120, %v108 : i32
        %v124 = arith.maxsi %v123, %v109 : i32
        %v125 = arith.minsi %v122, %v124 : i32
        %v126 = arith.minsi %v123, %v109 : i32
        %v127 = arith.maxsi %v126, %v110 : i32
        %v128 = arith.minsi %v125, %v127 : i32
        %v129 = arith.minsi %v126, %v110 : i32
        %v130 = arith.maxsi %v129, %v111 : i32
        %v131 = arith.minsi %v128, %v130 : i32
        %v132 = arith.minsi %v129, %v111 : i32
        %v133 = arith.maxsi %v132, %v112 : i32
        %v134 = arith.minsi %v131, %v133 : i32
        %v135 = arith.minsi %v132, %v112 : i32
        %v136 = arith.cmpi eq, %v107, %v135 : i32
        %v137 = arith.select %v136, %v134, %v135 : i32
        %v138 = arith.xori %v117, %v81 : i32
        %v139 = arith.cmpi slt, %v138, %c0_i32 : i32
        %v140 = arith.subi %c0_i32, %v137 : i32
        %v141 = arith.select %v139, %v140, %v137 : i32
        %v142 = arith.cmpi eq, %v108, %v135 : i32
        %v143 = arith.select %v142, %v134, %v135 : i32
        %v144 = arith.xori %v117, %v86 : i32
        %v145 = arith.cmpi slt, %v144, %c0_i32 : i32
        %v146 = arith.subi %c0_i32, %v143 : i32
        %v147 = arith.select %v145, %v146, %v143 : i32
        %v148 = arith.cmpi eq, %v109, %v135 : i32
        %v149 = arith.select %v148, %v134, %v135 : i32
        %v150 = arith.xori %v117, %v91 : i32
        %v151 = arith.cmpi slt, %v150, %c0_i32 : i32
        %v152 = arith.subi %c0_i32, %v149 : i32
        %v153 = arith.select %v151, %v152, %v149 : i32
        %v154 = arith.cmpi eq, %v110, %v135 : i32
        %v155 = arith.select %v154, %v134, %v135 : i32
        %v156 = arith.xori %v117, %v96 : i32
        %v157 = arith.cmpi slt, %v156, %c0_i32 : i32
        %v158 = arith.subi %c0_i32, %v155 : i32
        %v159 = arith.select %v157, %v158, %v155 : i32
        %v160 = arith.cmpi eq, %v111, %v135 : i32
        %v161 = arith.select %v160, %v134, %v135 : i32
        %v162 = arith.xori %v117, %v101 : i32
        %v163 = arith.cmpi slt, %v162, %c0_i32 : i32
        %v164 = arith.subi %c0_i32, %v161 : i32
        %v165 = arith.select %v163, %v164, %v161 : i32
        %v166 = arith.cmpi eq, %v112, %v135 : i32
        %v167 = arith.select %v166, %v134, %v135 : i32
        %v168 = arith.xori %v117, %v106 : i32
        %v169 = arith.cmpi slt, %v168, %c0_i32 : i32
        %v170 = arith.subi %c0_i32, %v167 : i32
        %v171 = arith.select %v169, %v170, %v167 : i32
        %v172 = arith.trunci %v141 : i32 to i8
        memref.store %v172, %msgs[%v32, %v36, %v33, %c0] : !msgs
        %v173 = arith.trunci %v147 : i32 to i8
        memref.store %v173, %msgs[%v32, %v36, %v33, %c1] : !msgs
        %v174 = arith.trunci %v153 : i32 to i8
        memref.store %v174, %msgs[%v32, %v36, %v33, %c2] : !msgs
        %v175 = arith.trunci %v159 : i32 to i8
        memref.store %v175, %msgs[%v32, %v36, %v33, %c3] : !msgs
        %v176 = arith.trunci %v165 : i32 to i8
        memref.store %v176, %msgs[%v32, %v36, %v33, %c4] : !msgs
        %v177 = arith.trunci %v171 : i32 to i8
        memref.store %v177, %msgs[%v32, %v36, %v33, %c5] : !msgs
        %v178 = arith.addi %v81, %v141 : i32
        %v179 = arith.trunci %v178 : i32 to i16
        memref.store %v179, %belief[%v32, %v38, %v40] : !belief
        %v180 = arith.addi %v86, %v147 : i32
        %v181 = arith.trunci %v180 : i32 to i16
        memref.store %v181, %belief[%v32, %v82, %v46] : !belief
        %v182 = arith.addi %v91, %v153 : i32
        %v183 = arith.trunci %v182 : i32 to i16
        memref.store %v183, %belief[%v32, %v87, %v52] : !belief
        %v184 = arith.addi %v96, %v159 : i32
        %v185 = arith.trunci %v184 : i32 to i16
        memref.store %v185, %belief[%v32, %v92, %v59] : !belief
        %v186 = arith.addi %v101, %v165 : i32
        %v187 = arith.trunci %v186 : i32 to i16
        memref.store %v187, %belief[%v32, %v97, %v64] : !belief
        %v188 = arith.addi %v106, %v171 : i32
        %v189 = arith.trunci %v188 : i32 to i16
        memref.store %v189, %belief[%v32, %v102, %v71] : !belief
        gpu.barrier
      }
    }
    scf.for %v190 = %c0 to %c3 step %c1 {
      %v191 = arith.muli %v190, %c256 : index
      %v192 = arith.addi %tx, %v191 : index
      %v193 = arith.divui %v192, %c96 : index
      %v194 = arith.shrui %tx, %c2 : index
      %v195 = arith.muli %v190, %c64 : index
      %v196 = arith.addi %v195, %v194 : index
      %v197 = arith.remui %v196, %c24 : index
      %v198 = arith.andi %tx, %c3 : index
      %v199 = arith.muli %v198, %c8 : index
      %v200 = vector.load %belief[%v193, %v197, %v199] {alignment = 16} : !belief, vector<8xi16>
      %v209 = arith.muli %tx, %c8 : index
      %v210 = arith.muli %v190, %c2048 : index
      %v211 = arith.addi %v209, %v210 : index
      vector.store %v200, %out[%bx, %v211] {alignment = 16} : !out, vector<8xi16>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
