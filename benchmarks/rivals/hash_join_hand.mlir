// The probe side of a partitioned hash join: a cuckoo table of 512 buckets of four tags, and the sum of the payloads that match.
// By hand: a bucket of tags is read at once; payloads lie slot by slot.
!table_tags = memref<6144x2048xi32>
!table_payloads = memref<6144x2048xi32>
!probes = memref<6144x32768xi8>
!out = memref<6144x256xi32>
!tags = memref<2048xi32, #gpu.address_space<workgroup>>
!payload = memref<2048xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @hash_join(%table_tags: !table_tags {llvm.noalias}, %table_payloads: !table_payloads {llvm.noalias}, %probes: !probes {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%tags: !tags, %payload: !payload) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 6144, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c1024 = arith.constant 1024 : index
    %c256 = arith.constant 256 : index
    %c512 = arith.constant 512 : index
    %c1536 = arith.constant 1536 : index
    %c0_i32 = arith.constant 0 : i32
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %c4096 = arith.constant 4096 : index
    %cm1640531535_i32 = arith.constant -1640531535 : i32
    %c26_i32 = arith.constant 26 : i32
    %c12_i32 = arith.constant 12 : i32
    %c511_i32 = arith.constant 511 : i32
    %c1540483477_i32 = arith.constant 1540483477 : i32
    %c3 = arith.constant 3 : index
    scf.for %v1 = %c0 to %c2 step %c1 {
      %v2 = arith.muli %tx, %c4 : index
      %v3 = arith.muli %v1, %c1024 : index
      %v4 = arith.addi %v2, %v3 : index
      %v5 = vector.load %table_tags[%bx, %v4] {alignment = 16} : !table_tags, vector<4xi32>
      vector.store %v5, %tags[%v4] {alignment = 16} : !tags, vector<4xi32>
    } {loop_annotation = #unrolled}
    scf.for %v10 = %c0 to %c2 step %c1 {
      %v11 = arith.muli %tx, %c4 : index
      %v12 = arith.muli %v10, %c1024 : index
      %v13 = arith.addi %v11, %v12 : index
      %v14 = vector.load %table_payloads[%bx, %v13] {alignment = 16} : !table_payloads, vector<4xi32>
      %v15 = vector.extract %v14[0] : i32 from vector<4xi32>
      %v16 = vector.extract %v14[1] : i32 from vector<4xi32>
      %v17 = vector.extract %v14[2] : i32 from vector<4xi32>
      %v18 = vector.extract %v14[3] : i32 from vector<4xi32>
      %v19 = arith.muli %v10, %c256 : index
      %v20 = arith.addi %tx, %v19 : index
      memref.store %v15, %payload[%v20] : !payload
      %v21 = arith.addi %v20, %c512 : index
      memref.store %v16, %payload[%v21] : !payload
      %v22 = arith.addi %v20, %c1024 : index
      memref.store %v17, %payload[%v22] : !payload
      %v23 = arith.addi %v20, %c1536 : index
      memref.store %v18, %payload[%v23] : !payload
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v25:1 = scf.for %v24 = %c0 to %c8 step %c1 iter_args(%v26 = %c0_i32) -> (i32) {
      %v27 = arith.muli %tx, %c16 : index
      %v28 = arith.muli %v24, %c4096 : index
      %v29 = arith.addi %v27, %v28 : index
      %v30 = vector.load %probes[%bx, %v29] {alignment = 16} : !probes, vector<16xi8>
      %v47 = vector.bitcast %v30 : vector<16xi8> to vector<4xi32>
      %v48 = vector.extract %v47[0] : i32 from vector<4xi32>
      %v49 = vector.extract %v47[1] : i32 from vector<4xi32>
      %v50 = vector.extract %v47[2] : i32 from vector<4xi32>
      %v51 = vector.extract %v47[3] : i32 from vector<4xi32>
      %v52 = arith.muli %v48, %cm1640531535_i32 : i32
      %v53 = arith.shrui %v52, %c26_i32 : i32
      %v54 = arith.shrui %v52, %c12_i32 : i32
      %v55 = arith.andi %v54, %c511_i32 : i32
      %v56 = arith.index_castui %v55 : i32 to index
      %v57 = arith.muli %v53, %c1540483477_i32 : i32
      %v58 = arith.xori %v54, %v57 : i32
      %v59 = arith.andi %v58, %c511_i32 : i32
      %v60 = arith.index_castui %v59 : i32 to index
      %v61 = arith.muli %v56, %c4 : index
      %v62 = vector.load %tags[%v61] {alignment = 16} : !tags, vector<4xi32>
      %v63 = vector.extract %v62[0] : i32 from vector<4xi32>
      %v64 = vector.extract %v62[1] : i32 from vector<4xi32>
      %v65 = vector.extract %v62[2] : i32 from vector<4xi32>
      %v66 = vector.extract %v62[3] : i32 from vector<4xi32>
      %v67 = arith.cmpi eq, %v63, %v53 : i32
      %v68 = arith.cmpi eq, %v64, %v53 : i32
      %v69 = arith.cmpi eq, %v65, %v53 : i32
      %v70 = arith.cmpi eq, %v66, %v53 : i32
      %v71 = arith.select %v68, %c1, %c0 : index
      %v72 = arith.select %v69, %c2, %v71 : index
      %v73 = arith.select %v70, %c3, %v72 : index
      %v74 = arith.ori %v67, %v68 : i1
      %v75 = arith.ori %v74, %v69 : i1
      %v76 = arith.ori %v75, %v70 : i1
      %v77 = arith.muli %v73, %c512 : index
      %v78 = arith.addi %v56, %v77 : index
      %v79 = memref.load %payload[%v78] : !payload
      %v80 = arith.select %v76, %v79, %c0_i32 : i32
      %v81 = arith.addi %v26, %v80 : i32
      %v82 = arith.muli %v60, %c4 : index
      %v83 = vector.load %tags[%v82] {alignment = 16} : !tags, vector<4xi32>
      %v84 = vector.extract %v83[0] : i32 from vector<4xi32>
      %v85 = vector.extract %v83[1] : i32 from vector<4xi32>
      %v86 = vector.extract %v83[2] : i32 from vector<4xi32>
      %v87 = vector.extract %v83[3] : i32 from vector<4xi32>
      %v88 = arith.cmpi eq, %v84, %v53 : i32
      %v89 = arith.cmpi eq, %v85, %v53 : i32
      %v90 = arith.cmpi eq, %v86, %v53 : i32
      %v91 = arith.cmpi eq, %v87, %v53 : i32
      %v92 = arith.select %v89, %c1, %c0 : index
      %v93 = arith.select %v90, %c2, %v92 : index
      %v94 = arith.select %v91, %c3, %v93 : index
      %v95 = arith.ori %v88, %v89 : i1
      %v96 = arith.ori %v95, %v90 : i1
      %v97 = arith.ori %v96, %v91 : i1
      %v98 = arith.muli %v94, %c512 : index
      %v99 = arith.addi %v60, %v98 : index
      %v100 = memref.load %payload[%v99] : !payload
      %v101 = arith.select %v97, %v100, %c0_i32 : i32
      %v102 = arith.addi %v81, %v101 : i32
      %v103 = arith.muli %v49, %cm1640531535_i32 : i32
      %v104 = arith.shrui %v103, %c26_i32 : i32
      %v105 = arith.shrui %v103, %c12_i32 : i32
      %v106 = arith.andi %v105, %c511_i32 : i32
      %v107 = arith.index_castui %v106 : i32 to index
      %v108 = arith.muli %v104, %c1540483477_i32 : i32
      %v109 = arith.xori %v105, %v108 : i32
      %v110 = arith.andi %v109, %c511_i32 : i32
      %v111 = arith.index_castui %v110 : i32 to index
      %v112 = arith.muli %v107, %c4 : index
      %v113 = vector.load %tags[%v112] {alignment = 16} : !tags, vector<4xi32>
      %v114 = vector.extract %v113[0] : i32 from vector<4xi32>
      %v115 = vector.extract %v113[1] : i32 from vector<4xi32>
      %v116 = vector.extract %v113[2] : i32 from vector<4xi32>
      %v117 = vector.extract %v113[3] : i32 from vector<4xi32>
      %v118 = arith.cmpi eq, %v114, %v104 : i32
      %v119 = arith.cmpi eq, %v115, %v104 : i32
      %v120 = arith.cmpi eq, %v116, %v104 : i32
      %v121 = arith.cmpi eq, %v117, %v104 : i32
      %v122 = arith.select %v119, %c1, %c0 : index
      %v123 = arith.select %v120, %c2, %v122 : index
      %v124 = arith.select %v121, %c3, %v123 : index
      %v125 = arith.ori %v118, %v119 : i1
      %v126 = arith.ori %v125, %v120 : i1
      %v127 = arith.ori %v126, %v121 : i1
      %v128 = arith.muli %v124, %c512 : index
      %v129 = arith.addi %v107, %v128 : index
      %v130 = memref.load %payload[%v129] : !payload
      %v131 = arith.select %v127, %v130, %c0_i32 : i32
      %v132 = arith.addi %v102, %v131 : i32
      %v133 = arith.muli %v111, %c4 : index
      %v134 = vector.load %tags[%v133] {alignment = 16} : !tags, vector<4xi32>
      %v135 = vector.extract %v134[0] : i32 from vector<4xi32>
      %v136 = vector.extract %v134[1] : i32 from vector<4xi32>
      %v137 = vector.extract %v134[2] : i32 from vector<4xi32>
      %v138 = vector.extract %v134[3] : i32 from vector<4xi32>
      %v139 = arith.cmpi eq, %v135, %v104 : i32
      %v140 = arith.cmpi eq, %v136, %v104 : i32
      %v141 = arith.cmpi eq, %v137, %v104 : i32
      %v142 = arith.cmpi eq, %v138, %v104 : i32
      %v143 = arith.select %v140, %c1, %c0 : index
      %v144 = arith.select %v141, %c2, %v143 : index
      %v145 = arith.select %v142, %c3, %v144 : index
      %v146 = arith.ori %v139, %v140 : i1
      %v147 = arith.ori %v146, %v141 : i1
      %v148 = arith.ori %v147, %v142 : i1
      %v149 = arith.muli %v145, %c512 : index
      %v150 = arith.addi %v111, %v149 : index
      %v151 = memref.load %payload[%v150] : !payload
      %v152 = arith.select %v148, %v151, %c0_i32 : i32
      %v153 = arith.addi %v132, %v152 : i32
      %v154 = arith.muli %v50, %cm1640531535_i32 : i32
      %v155 = arith.shrui %v154, %c26_i32 : i32
      %v156 = arith.shrui %v154, %c12_i32 : i32
      %v157 = arith.andi %v156, %c511_i32 : i32
      %v158 = arith.index_castui %v157 : i32 to index
      %v159 = arith.muli %v155, %c1540483477_i32 : i32
      %v160 = arith.xori %v156, %v159 : i32
      %v161 = arith.andi %v160, %c511_i32 : i32
      %v162 = arith.index_castui %v161 : i32 to index
      %v163 = arith.muli %v158, %c4 : index
      %v164 = vector.load %tags[%v163] {alignment = 16} : !tags, vector<4xi32>
      %v165 = vector.extract %v164[0] : i32 from vector<4xi32>
      %v166 = vector.extract %v164[1] : i32 from vector<4xi32>
      %v167 = vector.extract %v164[2] : i32 from vector<4xi32>
      %v168 = vector.extract %v164[3] : i32 from vector<4xi32>
      %v169 = arith.cmpi eq, %v165, %v155 : i32
      %v170 = arith.cmpi eq, %v166, %v155 : i32
      %v171 = arith.cmpi eq, %v167, %v155 : i32
      %v172 = arith.cmpi eq, %v168, %v155 : i32
      %v173 = arith.select %v170, %c1, %c0 : index
      %v174 = arith.select %v171, %c2, %v173 : index
      %v175 = arith.select %v172, %c3, %v174 : index
      %v176 = arith.ori %v169, %v170 : i1
      %v177 = arith.ori %v176, %v171 : i1
      %v178 = arith.ori %v177, %v172 : i1
      %v179 = arith.muli %v175, %c512 : index
      %v180 = arith.addi %v158, %v179 : index
      %v181 = memref.load %payload[%v180] : !payload
      %v182 = arith.select %v178, %v181, %c0_i32 : i32
      %v183 = arith.addi %v153, %v182 : i32
      %v184 = arith.muli %v162, %c4 : index
      %v185 = vector.load %tags[%v184] {alignment = 16} : !tags, vector<4xi32>
      %v186 = vector.extract %v185[0] : i32 from vector<4xi32>
      %v187 = vector.extract %v185[1] : i32 from vector<4xi32>
      %v188 = vector.extract %v185[2] : i32 from vector<4xi32>
      %v189 = vector.extract %v185[3] : i32 from vector<4xi32>
      %v190 = arith.cmpi eq, %v186, %v155 : i32
      %v191 = arith.cmpi eq, %v187, %v155 : i32
      %v192 = arith.cmpi eq, %v188, %v155 : i32
      %v193 = arith.cmpi eq, %v189, %v155 : i32
      %v194 = arith.select %v191, %c1, %c0 : index
      %v195 = arith.select %v192, %c2, %v194 : index
      %v196 = arith.select %v193, %c3, %v195 : index
      %v197 = arith.ori %v190, %v191 : i1
      %v198 = arith.ori %v197, %v192 : i1
      %v199 = arith.ori %v198, %v193 : i1
      %v200 = arith.muli %v196, %c512 : index
      %v201 = arith.addi %v162, %v200 : index
      %v202 = memref.load %payload[%v201] : !payload
      %v203 = arith.select %v199, %v202, %c0_i32 : i32
      %v204 = arith.addi %v183, %v203 : i32
      %v205 = arith.muli %v51, %cm1640531535_i32 : i32
      %v206 = arith.shrui %v205, %c26_i32 : i32
      %v207 = arith.shrui %v205, %c12_i32 : i32
      %v208 = arith.andi %v207, %c511_i32 : i32
      %v209 = arith.index_castui %v208 : i32 to index
      %v210 = arith.muli %v206, %c1540483477_i32 : i32
      %v211 = arith.xori %v207, %v210 : i32
      %v212 = arith.andi %v211, %c511_i32 : i32
      %v213 = arith.index_castui %v212 : i32 to index
      %v214 = arith.muli %v209, %c4 : index
      %v215 = vector.load %tags[%v214] {alignment = 16} : !tags, vector<4xi32>
      %v216 = vector.extract %v215[0] : i32 from vector<4xi32>
      %v217 = vector.extract %v215[1] : i32 from vector<4xi32>
      %v218 = vector.extract %v215[2] : i32 from vector<4xi32>
      %v219 = vector.extract %v215[3] : i32 from vector<4xi32>
      %v220 = arith.cmpi eq, %v216, %v206 : i32
      %v221 = arith.cmpi eq, %v217, %v206 : i32
      %v222 = arith.cmpi eq, %v218, %v206 : i32
      %v223 = arith.cmpi eq, %v219, %v206 : i32
      %v224 = arith.select %v221, %c1, %c0 : index
      %v225 = arith.select %v222, %c2, %v224 : index
      %v226 = arith.select %v223, %c3, %v225 : index
      %v227 = arith.ori %v220, %v221 : i1
      %v228 = arith.ori %v227, %v222 : i1
      %v229 = arith.ori %v228, %v223 : i1
      %v230 = arith.muli %v226, %c512 : index
      %v231 = arith.addi %v209, %v230 : index
      %v232 = memref.load %payload[%v231] : !payload
      %v233 = arith.select %v229, %v232, %c0_i32 : i32
      %v234 = arith.addi %v204, %v233 : i32
      %v235 = arith.muli %v213, %c4 : index
      %v236 = vector.load %tags[%v235] {alignment = 16} : !tags, vector<4xi32>
      %v237 = vector.extract %v236[0] : i32 from vector<4xi32>
      %v238 = vector.extract %v236[1] : i32 from vector<4xi32>
      %v239 = vector.extract %v236[2] : i32 from vector<4xi32>
      %v240 = vector.extract %v236[3] : i32 from vector<4xi32>
      %v241 = arith.cmpi eq, %v237, %v206 : i32
      %v242 = arith.cmpi eq, %v238, %v206 : i32
      %v243 = arith.cmpi eq, %v239, %v206 : i32
      %v244 = arith.cmpi eq, %v240, %v206 : i32
      %v245 = arith.select %v242, %c1, %c0 : index
      %v246 = arith.select %v243, %c2, %v245 : index
      %v247 = arith.select %v244, %c3, %v246 : index
      %v248 = arith.ori %v241, %v242 : i1
      %v249 = arith.ori %v248, %v243 : i1
      %v250 = arith.ori %v249, %v244 : i1
      %v251 = arith.muli %v247, %c512 : index
      %v252 = arith.addi %v213, %v251 : index
      %v253 = memref.load %payload[%v252] : !payload
      %v254 = arith.select %v250, %v253, %c0_i32 : i32
      %v255 = arith.addi %v234, %v254 : i32
      scf.yield %v255 : i32
    }
    memref.store %v25#0, %out[%bx, %tx] : !out
    gpu.return
  }
}
