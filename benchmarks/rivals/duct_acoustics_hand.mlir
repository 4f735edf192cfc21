// Duct acoustics: 16 steps of the linearised Euler equations on 256 periodic cells of four f64 fields, two cells for each thread.
// By hand: planes of pairs of fields, even and odd cells apart.
!in = memref<8192x1024xf64>
!out = memref<8192x1024xf64>
!cells = memref<1040xf64, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @duct_acoustics(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%cells: !cells) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c256 = arith.constant 256 : index
    %c64 = arith.constant 64 : index
    %c520 = arith.constant 520 : index
    %c260 = arith.constant 260 : index
    %c780 = arith.constant 780 : index
    %c16 = arith.constant 16 : index
    %c127 = arith.constant 127 : index
    %cm0_06666666666666667_f64 = arith.constant -6.666666667e-02 : f64
    %c0_008333333333333333_f64 = arith.constant 8.333333333e-03 : f64
    %c0_3_f64 = arith.constant 3.000000000e-01 : f64
    %c0_04_f64 = arith.constant 4.000000000e-02 : f64
    %cm0_01_f64 = arith.constant -1.000000000e-02 : f64
    %c0_94_f64 = arith.constant 9.400000000e-01 : f64
    scf.for %v1 = %c0 to %c4 step %c1 {
      %v2 = arith.shrui %tx, %c1 : index
      %v3 = arith.andi %tx, %c1 : index
      %v4 = arith.muli %tx, %c2 : index
      %v5 = arith.muli %v1, %c256 : index
      %v6 = arith.addi %v4, %v5 : index
      %v7 = vector.load %in[%bx, %v6] {alignment = 16} : !in, vector<2xf64>
      %v10 = arith.andi %v2, %c1 : index
      %v11 = arith.shrui %v2, %c1 : index
      %v12 = arith.muli %v1, %c64 : index
      %v13 = arith.muli %v3, %c520 : index
      %v14 = arith.addi %v12, %v13 : index
      %v15 = arith.muli %v10, %c260 : index
      %v16 = arith.addi %v14, %v15 : index
      %v17 = arith.muli %v11, %c2 : index
      %v18 = arith.addi %v16, %v17 : index
      vector.store %v7, %cells[%v18] {alignment = 16} : !cells, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v19 = arith.muli %tx, %c2 : index
    %v20 = vector.load %cells[%v19] {alignment = 16} : !cells, vector<2xf64>
    %v21 = vector.extract %v20[0] : f64 from vector<2xf64>
    %v22 = vector.extract %v20[1] : f64 from vector<2xf64>
    %v23 = arith.addi %v19, %c260 : index
    %v24 = vector.load %cells[%v23] {alignment = 16} : !cells, vector<2xf64>
    %v25 = vector.extract %v24[0] : f64 from vector<2xf64>
    %v26 = vector.extract %v24[1] : f64 from vector<2xf64>
    %v27 = arith.addi %v19, %c520 : index
    %v28 = vector.load %cells[%v27] {alignment = 16} : !cells, vector<2xf64>
    %v29 = vector.extract %v28[0] : f64 from vector<2xf64>
    %v30 = vector.extract %v28[1] : f64 from vector<2xf64>
    %v31 = arith.addi %v19, %c780 : index
    %v32 = vector.load %cells[%v31] {alignment = 16} : !cells, vector<2xf64>
    %v33 = vector.extract %v32[0] : f64 from vector<2xf64>
    %v34 = vector.extract %v32[1] : f64 from vector<2xf64>
    %v36:8 = scf.for %v35 = %c0 to %c16 step %c1 iter_args(%v37 = %v21, %v38 = %v22, %v39 = %v29, %v40 = %v30, %v41 = %v25, %v42 = %v26, %v43 = %v33, %v44 = %v34) -> (f64, f64, f64, f64, f64, f64, f64, f64) {
      %v45 = arith.addi %tx, %c127 : index
      %v46 = arith.andi %v45, %c127 : index
      %v47 = arith.muli %v46, %c2 : index
      %v48 = vector.load %cells[%v47] {alignment = 16} : !cells, vector<2xf64>
      %v49 = vector.extract %v48[0] : f64 from vector<2xf64>
      %v50 = vector.extract %v48[1] : f64 from vector<2xf64>
      %v51 = arith.addi %v47, %c260 : index
      %v52 = vector.load %cells[%v51] {alignment = 16} : !cells, vector<2xf64>
      %v53 = vector.extract %v52[0] : f64 from vector<2xf64>
      %v54 = vector.extract %v52[1] : f64 from vector<2xf64>
      %v55 = arith.addi %v47, %c520 : index
      %v56 = vector.load %cells[%v55] {alignment = 16} : !cells, vector<2xf64>
      %v57 = vector.extract %v56[0] : f64 from vector<2xf64>
      %v58 = vector.extract %v56[1] : f64 from vector<2xf64>
      %v59 = arith.addi %v47, %c780 : index
      %v60 = vector.load %cells[%v59] {alignment = 16} : !cells, vector<2xf64>
      %v61 = vector.extract %v60[0] : f64 from vector<2xf64>
      %v62 = vector.extract %v60[1] : f64 from vector<2xf64>
      %v63 = arith.addi %tx, %c1 : index
      %v64 = arith.andi %v63, %c127 : index
      %v65 = arith.muli %v64, %c2 : index
      %v66 = vector.load %cells[%v65] {alignment = 16} : !cells, vector<2xf64>
      %v67 = vector.extract %v66[0] : f64 from vector<2xf64>
      %v68 = vector.extract %v66[1] : f64 from vector<2xf64>
      %v69 = arith.addi %v65, %c260 : index
      %v70 = vector.load %cells[%v69] {alignment = 16} : !cells, vector<2xf64>
      %v71 = vector.extract %v70[0] : f64 from vector<2xf64>
      %v72 = vector.extract %v70[1] : f64 from vector<2xf64>
      %v73 = arith.addi %v65, %c520 : index
      %v74 = vector.load %cells[%v73] {alignment = 16} : !cells, vector<2xf64>
      %v75 = vector.extract %v74[0] : f64 from vector<2xf64>
      %v76 = vector.extract %v74[1] : f64 from vector<2xf64>
      %v77 = arith.addi %v65, %c780 : index
      %v78 = vector.load %cells[%v77] {alignment = 16} : !cells, vector<2xf64>
      %v79 = vector.extract %v78[0] : f64 from vector<2xf64>
      %v80 = vector.extract %v78[1] : f64 from vector<2xf64>
      gpu.barrier
      %v81 = arith.subf %v41, %v53 : f64
      %v82 = arith.subf %v67, %v49 : f64
      %v83 = arith.mulf %v81, %cm0_06666666666666667_f64 : f64
      %v84 = math.fma %v82, %c0_008333333333333333_f64, %v83 : f64
      %v85 = arith.subf %v42, %v54 : f64
      %v86 = arith.subf %v68, %v50 : f64
      %v87 = arith.mulf %v85, %cm0_06666666666666667_f64 : f64
      %v88 = math.fma %v86, %c0_008333333333333333_f64, %v87 : f64
      %v89 = arith.subf %v43, %v61 : f64
      %v90 = arith.subf %v75, %v57 : f64
      %v91 = arith.mulf %v89, %cm0_06666666666666667_f64 : f64
      %v92 = math.fma %v90, %c0_008333333333333333_f64, %v91 : f64
      %v93 = arith.subf %v44, %v62 : f64
      %v94 = arith.subf %v76, %v58 : f64
      %v95 = arith.mulf %v93, %cm0_06666666666666667_f64 : f64
      %v96 = math.fma %v94, %c0_008333333333333333_f64, %v95 : f64
      %v97 = arith.addf %v53, %v41 : f64
      %v98 = arith.addf %v49, %v67 : f64
      %v99 = arith.mulf %v84, %c0_3_f64 : f64
      %v100 = math.fma %v97, %c0_04_f64, %v99 : f64
      %v101 = math.fma %v98, %cm0_01_f64, %v100 : f64
      %v102 = math.fma %v37, %c0_94_f64, %v101 : f64
      %v103 = arith.addf %v102, %v88 : f64
      %v104 = arith.addf %v54, %v42 : f64
      %v105 = arith.addf %v50, %v68 : f64
      %v106 = arith.mulf %v88, %c0_3_f64 : f64
      %v107 = math.fma %v104, %c0_04_f64, %v106 : f64
      %v108 = math.fma %v105, %cm0_01_f64, %v107 : f64
      %v109 = math.fma %v38, %c0_94_f64, %v108 : f64
      %v110 = arith.addf %v109, %v96 : f64
      %v111 = arith.addf %v61, %v43 : f64
      %v112 = arith.addf %v57, %v75 : f64
      %v113 = arith.mulf %v92, %c0_3_f64 : f64
      %v114 = math.fma %v111, %c0_04_f64, %v113 : f64
      %v115 = math.fma %v112, %cm0_01_f64, %v114 : f64
      %v116 = math.fma %v39, %c0_94_f64, %v115 : f64
      %v117 = arith.addf %v62, %v44 : f64
      %v118 = arith.addf %v58, %v76 : f64
      %v119 = arith.mulf %v96, %c0_3_f64 : f64
      %v120 = math.fma %v117, %c0_04_f64, %v119 : f64
      %v121 = math.fma %v118, %cm0_01_f64, %v120 : f64
      %v122 = math.fma %v40, %c0_94_f64, %v121 : f64
      %v123 = arith.addf %v122, %v88 : f64
      %v124 = arith.subf %v67, %v37 : f64
      %v125 = arith.subf %v71, %v53 : f64
      %v126 = arith.mulf %v124, %cm0_06666666666666667_f64 : f64
      %v127 = math.fma %v125, %c0_008333333333333333_f64, %v126 : f64
      %v128 = arith.subf %v68, %v38 : f64
      %v129 = arith.subf %v72, %v54 : f64
      %v130 = arith.mulf %v128, %cm0_06666666666666667_f64 : f64
      %v131 = math.fma %v129, %c0_008333333333333333_f64, %v130 : f64
      %v132 = arith.subf %v75, %v39 : f64
      %v133 = arith.subf %v79, %v61 : f64
      %v134 = arith.mulf %v132, %cm0_06666666666666667_f64 : f64
      %v135 = math.fma %v133, %c0_008333333333333333_f64, %v134 : f64
      %v136 = arith.subf %v76, %v40 : f64
      %v137 = arith.subf %v80, %v62 : f64
      %v138 = arith.mulf %v136, %cm0_06666666666666667_f64 : f64
      %v139 = math.fma %v137, %c0_008333333333333333_f64, %v138 : f64
      %v140 = arith.addf %v37, %v67 : f64
      %v141 = arith.addf %v53, %v71 : f64
      %v142 = arith.mulf %v127, %c0_3_f64 : f64
      %v143 = math.fma %v140, %c0_04_f64, %v142 : f64
      %v144 = math.fma %v141, %cm0_01_f64, %v143 : f64
      %v145 = math.fma %v41, %c0_94_f64, %v144 : f64
      %v146 = arith.addf %v145, %v131 : f64
      %v147 = arith.addf %v38, %v68 : f64
      %v148 = arith.addf %v54, %v72 : f64
      %v149 = arith.mulf %v131, %c0_3_f64 : f64
      %v150 = math.fma %v147, %c0_04_f64, %v149 : f64
      %v151 = math.fma %v148, %cm0_01_f64, %v150 : f64
      %v152 = math.fma %v42, %c0_94_f64, %v151 : f64
      %v153 = arith.addf %v152, %v139 : f64
      %v154 = arith.addf %v39, %v75 : f64
      %v155 = arith.addf %v61, %v79 : f64
      %v156 = arith.mulf %v135, %c0_3_f64 : f64
      %v157 = math.fma %v154, %c0_04_f64, %v156 : f64
      %v158 = math.fma %v155, %cm0_01_f64, %v157 : f64
      %v159 = math.fma %v43, %c0_94_f64, %v158 : f64
      %v160 = arith.addf %v40, %v76 : f64
      %v161 = arith.addf %v62, %v80 : f64
      %v162 = arith.mulf %v139, %c0_3_f64 : f64
      %v163 = math.fma %v160, %c0_04_f64, %v162 : f64
      %v164 = math.fma %v161, %cm0_01_f64, %v163 : f64
      %v165 = math.fma %v44, %c0_94_f64, %v164 : f64
      %v166 = arith.addf %v165, %v131 : f64
      %v167 = vector.from_elements %v103, %v110 : vector<2xf64>
      vector.store %v167, %cells[%v19] {alignment = 16} : !cells, vector<2xf64>
      %v168 = vector.from_elements %v146, %v153 : vector<2xf64>
      vector.store %v168, %cells[%v23] {alignment = 16} : !cells, vector<2xf64>
      %v169 = vector.from_elements %v116, %v123 : vector<2xf64>
      vector.store %v169, %cells[%v27] {alignment = 16} : !cells, vector<2xf64>
      %v170 = vector.from_elements %v159, %v166 : vector<2xf64>
      vector.store %v170, %cells[%v31] {alignment = 16} : !cells, vector<2xf64>
      gpu.barrier
      scf.yield %v103, %v110, %v116, %v123, %v146, %v153, %v159, %v166 : f64, f64, f64, f64, f64, f64, f64, f64
    }
    scf.for %v171 = %c0 to %c4 step %c1 {
      %v172 = arith.shrui %tx, %c1 : index
      %v173 = arith.andi %tx, %c1 : index
      %v174 = arith.andi %v172, %c1 : index
      %v175 = arith.shrui %v172, %c1 : index
      %v176 = arith.muli %v171, %c64 : index
      %v177 = arith.muli %v173, %c520 : index
      %v178 = arith.addi %v176, %v177 : index
      %v179 = arith.muli %v174, %c260 : index
      %v180 = arith.addi %v178, %v179 : index
      %v181 = arith.muli %v175, %c2 : index
      %v182 = arith.addi %v180, %v181 : index
      %v183 = vector.load %cells[%v182] {alignment = 16} : !cells, vector<2xf64>
      %v186 = arith.muli %v171, %c256 : index
      %v187 = arith.addi %v19, %v186 : index
      vector.store %v183, %out[%bx, %v187] {alignment = 16} : !out, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
