// Linear genetic programming: each thread interprets its own program of 32 instructions on eight registers, two test cases at a time.
// By hand: registers outermost in pairs; programs in rows of 72 bytes.
!programs = memref<4096x8192xi8>
!cases = memref<8x18xf32>
!errors = memref<4096x128xf32>
!code = memref<9208xi8, #gpu.address_space<workgroup>>
!regs = memref<2048xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @genetic_programs(%programs: !programs {llvm.noalias}, %cases: !cases {llvm.noalias}, %errors: !errors {llvm.noalias})
      workgroup(%code: !code, %regs: !regs) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c2 = arith.constant 2 : index
    %c256 = arith.constant 256 : index
    %c288 = arith.constant 288 : index
    %c72 = arith.constant 72 : index
    %c0_0_f32 = arith.constant 0.000000000e+00 : f32
    %c8 = arith.constant 8 : index
    %c7_i32 = arith.constant 7 : i32
    %c3_i32 = arith.constant 3 : i32
    %c8_i32 = arith.constant 8 : i32
    %c0_i32 = arith.constant 0 : i32
    %c16_i32 = arith.constant 16 : i32
    %c1_0_f32 = arith.constant 1.000000000e+00 : f32
    %cm1_0_f32 = arith.constant -1.000000000e+00 : f32
    %c1000_0_f32 = arith.constant 1.000000000e+03 : f32
    %cm1000_0_f32 = arith.constant -1.000000000e+03 : f32
    %c16 = arith.constant 16 : index
    scf.for %v1 = %c0 to %c32 step %c1 {
      %v2 = arith.shrui %tx, %c5 : index
      %v3 = arith.andi %tx, %c31 : index
      %v4 = arith.muli %tx, %c2 : index
      %v5 = arith.muli %v1, %c256 : index
      %v6 = arith.addi %v4, %v5 : index
      %v7 = vector.load %programs[%bx, %v6] {alignment = 2} : !programs, vector<2xi8>
      %v10 = arith.muli %v1, %c288 : index
      %v11 = arith.muli %v2, %c72 : index
      %v12 = arith.addi %v10, %v11 : index
      %v13 = arith.muli %v3, %c2 : index
      %v14 = arith.addi %v12, %v13 : index
      vector.store %v7, %code[%v14] {alignment = 2} : !code, vector<2xi8>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v16:1 = scf.for %v15 = %c0 to %c8 step %c1 iter_args(%v17 = %c0_0_f32) -> (f32) {
      scf.for %v18 = %c0 to %c8 step %c1 {
        %v19 = arith.muli %v18, %c2 : index
        %v20 = vector.load %cases[%v15, %v19] {alignment = 8} : !cases, vector<2xf32>
        %v23 = arith.muli %tx, %c2 : index
        %v24 = arith.muli %v18, %c256 : index
        %v25 = arith.addi %v23, %v24 : index
        vector.store %v20, %regs[%v25] {alignment = 8} : !regs, vector<2xf32>
      } {loop_annotation = #unrolled}
      scf.for %v26 = %c0 to %c8 step %c1 {
        %v27 = arith.muli %tx, %c72 : index
        %v28 = arith.muli %v26, %c8 : index
        %v29 = arith.addi %v27, %v28 : index
        %v30 = vector.load %code[%v29] {alignment = 8} : !code, vector<8xi8>
        %v31 = vector.extract %v30[0] : i8 from vector<8xi8>
        %v32 = vector.extract %v30[1] : i8 from vector<8xi8>
        %v33 = vector.extract %v30[2] : i8 from vector<8xi8>
        %v34 = vector.extract %v30[3] : i8 from vector<8xi8>
        %v35 = vector.extract %v30[4] : i8 from vector<8xi8>
        %v36 = vector.extract %v30[5] : i8 from vector<8xi8>
        %v37 = vector.extract %v30[6] : i8 from vector<8xi8>
        %v38 = vector.extract %v30[7] : i8 from vector<8xi8>
        %v39 = arith.extui %v31 : i8 to i32
        %v40 = arith.extui %v32 : i8 to i32
        %v41 = arith.extui %v33 : i8 to i32
        %v42 = arith.extui %v34 : i8 to i32
        %v43 = arith.extui %v35 : i8 to i32
        %v44 = arith.extui %v36 : i8 to i32
        %v45 = arith.extui %v37 : i8 to i32
        %v46 = arith.extui %v38 : i8 to i32
        %v47 = arith.andi %v40, %c7_i32 : i32
        %v48 = arith.index_castui %v47 : i32 to index
        %v49 = arith.muli %tx, %c2 : index
        %v50 = arith.muli %v48, %c256 : index
        %v51 = arith.addi %v49, %v50 : index
        %v52 = vector.load %regs[%v51] {alignment = 8} : !regs, vector<2xf32>
        %v53 = vector.extract %v52[0] : f32 from vector<2xf32>
        %v54 = vector.extract %v52[1] : f32 from vector<2xf32>
        %v55 = arith.shrui %v40, %c3_i32 : i32
        %v56 = arith.andi %v55, %c7_i32 : i32
        %v57 = arith.index_castui %v56 : i32 to index
        %v58 = arith.muli %v57, %c256 : index
        %v59 = arith.addi %v49, %v58 : index
        %v60 = vector.load %regs[%v59] {alignment = 8} : !regs, vector<2xf32>
        %v61 = vector.extract %v60[0] : f32 from vector<2xf32>
        %v62 = vector.extract %v60[1] : f32 from vector<2xf32>
        %v63 = arith.andi %v39, %c7_i32 : i32
        %v64 = arith.index_castui %v63 : i32 to index
        %v65 = arith.andi %v39, %c8_i32 : i32
        %v66 = arith.cmpi eq, %v65, %c0_i32 : i32
        %v67 = arith.andi %v39, %c16_i32 : i32
        %v68 = arith.cmpi eq, %v67, %c0_i32 : i32
        %v69 = arith.select %v68, %c1_0_f32, %cm1_0_f32 : f32
        %v70 = math.fma %v61, %v69, %v53 : f32
        %v71 = arith.mulf %v53, %v61 : f32
        %v72 = arith.minnumf %v71, %c1000_0_f32 : f32
        %v73 = arith.maxnumf %v72, %cm1000_0_f32 : f32
        %v74 = arith.select %v66, %v70, %v73 : f32
        %v75 = math.fma %v62, %v69, %v54 : f32
        %v76 = arith.mulf %v54, %v62 : f32
        %v77 = arith.minnumf %v76, %c1000_0_f32 : f32
        %v78 = arith.maxnumf %v77, %cm1000_0_f32 : f32
        %v79 = arith.select %v66, %v75, %v78 : f32
        %v80 = arith.muli %v64, %c256 : index
        %v81 = arith.addi %v49, %v80 : index
        %v82 = vector.from_elements %v74, %v79 : vector<2xf32>
        vector.store %v82, %regs[%v81] {alignment = 8} : !regs, vector<2xf32>
        %v83 = arith.andi %v42, %c7_i32 : i32
        %v84 = arith.index_castui %v83 : i32 to index
        %v85 = arith.muli %v84, %c256 : index
        %v86 = arith.addi %v49, %v85 : index
        %v87 = vector.load %regs[%v86] {alignment = 8} : !regs, vector<2xf32>
        %v88 = vector.extract %v87[0] : f32 from vector<2xf32>
        %v89 = vector.extract %v87[1] : f32 from vector<2xf32>
        %v90 = arith.shrui %v42, %c3_i32 : i32
        %v91 = arith.andi %v90, %c7_i32 : i32
        %v92 = arith.index_castui %v91 : i32 to index
        %v93 = arith.muli %v92, %c256 : index
        %v94 = arith.addi %v49, %v93 : index
        %v95 = vector.load %regs[%v94] {alignment = 8} : !regs, vector<2xf32>
        %v96 = vector.extract %v95[0] : f32 from vector<2xf32>
        %v97 = vector.extract %v95[1] : f32 from vector<2xf32>
        %v98 = arith.andi %v41, %c7_i32 : i32
        %v99 = arith.index_castui %v98 : i32 to index
        %v100 = arith.andi %v41, %c8_i32 : i32
        %v101 = arith.cmpi eq, %v100, %c0_i32 : i32
        %v102 = arith.andi %v41, %c16_i32 : i32
        %v103 = arith.cmpi eq, %v102, %c0_i32 : i32
        %v104 = arith.select %v103, %c1_0_f32, %cm1_0_f32 : f32
        %v105 = math.fma %v96, %v104, %v88 : f32
        %v106 = arith.mulf %v88, %v96 : f32
        %v107 = arith.minnumf %v106, %c1000_0_f32 : f32
        %v108 = arith.maxnumf %v107, %cm1000_0_f32 : f32
        %v109 = arith.select %v101, %v105, %v108 : f32
        %v110 = math.fma %v97, %v104, %v89 : f32
        %v111 = arith.mulf %v89, %v97 : f32
        %v112 = arith.minnumf %v111, %c1000_0_f32 : f32
        %v113 = arith.maxnumf %v112, %cm1000_0_f32 : f32
        %v114 = arith.select %v101, %v110, %v113 : f32
        %v115 = arith.muli %v99, %c256 : index
        %v116 = arith.addi %v49, %v115 : index
        %v117 = vector.from_elements %v109, %v114 : vector<2xf32>
        vector.store %v117, %regs[%v116] {alignment = 8} : !regs, vector<2xf32>
        %v118 = arith.andi %v44, %c7_i32 : i32
        %v119 = arith.index_castui %v118 : i32 to index
        %v120 = arith.muli %v119, %c256 : index
        %v121 = arith.addi %v49, %v120 : index
        %v122 = vector.load %regs[%v121] {alignment = 8} : !regs, vector<2xf32>
        %v123 = vector.extract %v122[0] : f32 from vector<2xf32>
        %v124 = vector.extract %v122[1] : f32 from vector<2xf32>
        %v125 = arith.shrui %v44, %c3_i32 : i32
        %v126 = arith.andi %v125, %c7_i32 : i32
        %v127 = arith.index_castui %v126 : i32 to index
        %v128 = arith.muli %v127, %c256 : index
        %v129 = arith.addi %v49, %v128 : index
        %v130 = vector.load %regs[%v129] {alignment = 8} : !regs, vector<2xf32>
        %v131 = vector.extract %v130[0] : f32 from vector<2xf32>
        %v132 = vector.extract %v130[1] : f32 from vector<2xf32>
        %v133 = arith.andi %v43, %c7_i32 : i32
        %v134 = arith.index_castui %v133 : i32 to index
        %v135 = arith.andi %v43, %c8_i32 : i32
        %v136 = arith.cmpi eq, %v135, %c0_i32 : i32
        %v137 = arith.andi %v43, %c16_i32 : i32
        %v138 = arith.cmpi eq, %v137, %c0_i32 : i32
        %v139 = arith.select %v138, %c1_0_f32, %cm1_0_f32 : f32
        %v140 = math.fma %v131, %v139, %v123 : f32
        %v141 = arith.mulf %v123, %v131 : f32
        %v142 = arith.minnumf %v141, %c1000_0_f32 : f32
        %v143 = arith.maxnumf %v142, %cm1000_0_f32 : f32
        %v144 = arith.select %v136, %v140, %v143 : f32
        %v145 = math.fma %v132, %v139, %v124 : f32
        %v146 = arith.mulf %v124, %v132 : f32
        %v147 = arith.minnumf %v146, %c1000_0_f32 : f32
        %v148 = arith.maxnumf %v147, %cm1000_0_f32 : f32
        %v149 = arith.select %v136, %v145, %v148 : f32
        %v150 = arith.muli %v134, %c256 : index
        %v151 = arith.addi %v49, %v150 : index
        %v152 = vector.from_elements %v144, %v149 : vector<2xf32>
        vector.store %v152, %regs[%v151] {alignment = 8} : !regs, vector<2xf32>
        %v153 = arith.andi %v46, %c7_i32 : i32
        %v154 = arith.index_castui %v153 : i32 to index
        %v155 = arith.muli %v154, %c256 : index
        %v156 = arith.addi %v49, %v155 : index
        %v157 = vector.load %regs[%v156] {alignment = 8} : !regs, vector<2xf32>
        %v158 = vector.extract %v157[0] : f32 from vector<2xf32>
        %v159 = vector.extract %v157[1] : f32 from vector<2xf32>
        %v160 = arith.shrui %v46, %c3_i32 : i32
        %v161 = arith.andi %v160, %c7_i32 : i32
        %v162 = arith.index_castui %v161 : i32 to index
        %v163 = arith.muli %v162, %c256 : index
        %v164 = arith.addi %v49, %v163 : index
        %v165 = vector.load %regs[%v164] {alignment = 8} : !regs, vector<2xf32>
        %v166 = vector.extract %v165[0] : f32 from vector<2xf32>
        %v167 = vector.extract %v165[1] : f32 from vector<2xf32>
        %v168 = arith.andi %v45, %c7_i32 : i32
        %v169 = arith.index_castui %v168 : i32 to index
        %v170 = arith.andi %v45, %c8_i32 : i32
        %v171 = arith.cmpi eq, %v170, %c0_i32 : i32
        %v172 = arith.andi %v45, %c16_i32 : i32
        %v173 = arith.cmpi eq, %v172, %c0_i32 : i32
        %v174 = arith.select %v173, %c1_0_f32, %cm1_0_f32 : f32
        %v175 = math.fma %v166, %v174, %v158 : f32
        %v176 = arith.mulf %v158, %v166 : f32
        %v177 = arith.minnumf %v176, %c1000_0_f32 : f32
        %v178 = arith.maxnumf %v177, %cm1000_0_f32 : f32
        %v179 = arith.select %v171, %v175, %v178 : f32
        %v180 = math.fma %v167, %v174, %v159 : f32
        %v181 = arith.mulf %v159, %v167 : f32
        %v182 = arith.minnumf %v181, %c1000_0_f32 : f32
        %v183 = arith.maxnumf %v182, %cm1000_0_f32 : f32
        %v184 = arith.select %v171, %v180, %v183 : f32
        %v185 = arith.muli %v169, %c256 : index
        %v186 = arith.addi %v49, %v185 : index
        %v187 = vector.from_elements %v179, %v184 : vector<2xf32>
        vector.store %v187, %regs[%v186] {alignment = 8} : !regs, vector<2xf32>
      } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
      %v188 = arith.muli %tx, %c2 : index
      %v189 = vector.load %regs[%v188] {alignment = 8} : !regs, vector<2xf32>
      %v190 = vector.extract %v189[0] : f32 from vector<2xf32>
      %v191 = vector.extract %v189[1] : f32 from vector<2xf32>
      %v192 = vector.load %cases[%v15, %c16] {alignment = 8} : !cases, vector<2xf32>
      %v193 = vector.extract %v192[0] : f32 from vector<2xf32>
      %v194 = vector.extract %v192[1] : f32 from vector<2xf32>
      %v195 = arith.subf %v190, %v193 : f32
      %v196 = arith.subf %v191, %v194 : f32
      %v197 = math.fma %v195, %v195, %v17 : f32
      %v198 = math.fma %v196, %v196, %v197 : f32
      scf.yield %v198 : f32
    }
    memref.store %v16#0, %errors[%bx, %tx] : !errors
    gpu.return
  }
}
