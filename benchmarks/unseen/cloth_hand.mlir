// Position-based cloth: six Gauss-Seidel sweeps over the four colours of distance constraints of a closed 32x32 mesh, a constraint for each thread.
// By hand: planes of coordinates, neighbours swapped in odd rows.
!in = memref<4096x4096xf32>
!out = memref<4096x4096xf32>
!pos = memref<3096xf32, #gpu.address_space<workgroup>>
!weight = memref<1024xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @cloth(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%pos: !pos, %weight: !weight) kernel
      attributes {known_block_size = array<i32: 512, 1, 1>, known_grid_size = array<i32: 4096, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c2048 = arith.constant 2048 : index
    %c5 = arith.constant 5 : index
    %c31 = arith.constant 31 : index
    %c0_03125_f32 = arith.constant 3.125000000e-02 : f32
    %c0_125_f32 = arith.constant 1.250000000e-01 : f32
    %c512 = arith.constant 512 : index
    %c32 = arith.constant 32 : index
    %c1035 = arith.constant 1035 : index
    %c2070 = arith.constant 2070 : index
    %c6 = arith.constant 6 : index
    %c15 = arith.constant 15 : index
    %c0_001_f32 = arith.constant 1.000000000e-03 : f32
    %cm1_0_f32 = arith.constant -1.000000000e+00 : f32
    %c1_0_f32 = arith.constant 1.000000000e+00 : f32
    %c64 = arith.constant 64 : index
    %c1067 = arith.constant 1067 : index
    %c2102 = arith.constant 2102 : index
    scf.for %v1 = %c0 to %c2 step %c1 {
      %v2 = arith.muli %tx, %c4 : index
      %v3 = arith.muli %v1, %c2048 : index
      %v4 = arith.addi %v2, %v3 : index
      %v5 = vector.load %in[%bx, %v4] {alignment = 16} : !in, vector<4xf32>
      %v6 = vector.extract %v5[0] : f32 from vector<4xf32>
      %v7 = vector.extract %v5[1] : f32 from vector<4xf32>
      %v8 = vector.extract %v5[2] : f32 from vector<4xf32>
      %v9 = vector.extract %v5[3] : f32 from vector<4xf32>
      %v10 = arith.shrui %tx, %c5 : index
      %v11 = arith.andi %tx, %c31 : index
      %v12 = math.absf %v9 : f32
      %v13 = math.fma %v12, %c0_03125_f32, %c0_125_f32 : f32
      %v14 = arith.andi %v10, %c1 : index
      %v15 = arith.xori %v11, %v14 : index
      %v16 = arith.muli %v1, %c512 : index
      %v17 = arith.muli %v10, %c32 : index
      %v18 = arith.addi %v16, %v17 : index
      %v19 = arith.addi %v18, %v15 : index
      memref.store %v6, %pos[%v19] : !pos
      %v20 = arith.addi %v19, %c1035 : index
      memref.store %v7, %pos[%v20] : !pos
      %v21 = arith.addi %v19, %c2070 : index
      memref.store %v8, %pos[%v21] : !pos
      memref.store %v13, %weight[%v19] : !weight
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %v22 = %c0 to %c6 step %c1 {
      %v23 = arith.shrui %tx, %c4 : index
      %v24 = arith.andi %tx, %c15 : index
      %v25 = arith.andi %v23, %c1 : index
      %v26 = arith.muli %v24, %c2 : index
      %v27 = arith.xori %v26, %v25 : index
      %v28 = arith.muli %v23, %c32 : index
      %v29 = arith.addi %v28, %v27 : index
      %v30 = memref.load %pos[%v29] : !pos
      %v31 = arith.addi %v29, %c1035 : index
      %v32 = memref.load %pos[%v31] : !pos
      %v33 = arith.addi %v29, %c2070 : index
      %v34 = memref.load %pos[%v33] : !pos
      %v35 = memref.load %weight[%v29] : !weight
      %v36 = arith.addi %v26, %c1 : index
      %v37 = arith.xori %v36, %v25 : index
      %v38 = arith.addi %v28, %v37 : index
      %v39 = memref.load %pos[%v38] : !pos
      %v40 = arith.addi %v38, %c1035 : index
      %v41 = memref.load %pos[%v40] : !pos
      %v42 = arith.addi %v38, %c2070 : index
      %v43 = memref.load %pos[%v42] : !pos
      %v44 = memref.load %weight[%v38] : !weight
      %v45 = arith.subf %v39, %v30 : f32
      %v46 = arith.subf %v41, %v32 : f32
      %v47 = arith.subf %v43, %v34 : f32
      %v48 = math.fma %v45, %v45, %c0_001_f32 : f32
      %v49 = math.fma %v46, %v46, %v48 : f32
      %v50 = math.fma %v47, %v47, %v49 : f32
      %v51 = math.rsqrt %v50 : f32
      %v52 = math.fma %v51, %cm1_0_f32, %c1_0_f32 : f32
      %v53 = arith.mulf %v52, %v35 : f32
      %v54 = arith.mulf %v52, %v44 : f32
      %v55 = arith.mulf %v54, %cm1_0_f32 : f32
      %v56 = math.fma %v45, %v53, %v30 : f32
      %v57 = math.fma %v46, %v53, %v32 : f32
      %v58 = math.fma %v47, %v53, %v34 : f32
      memref.store %v56, %pos[%v29] : !pos
      memref.store %v57, %pos[%v31] : !pos
      memref.store %v58, %pos[%v33] : !pos
      %v59 = math.fma %v45, %v55, %v39 : f32
      %v60 = math.fma %v46, %v55, %v41 : f32
      %v61 = math.fma %v47, %v55, %v43 : f32
      memref.store %v59, %pos[%v38] : !pos
      memref.store %v60, %pos[%v40] : !pos
      memref.store %v61, %pos[%v42] : !pos
      gpu.barrier
      %v62 = arith.addi %v24, %c1 : index
      %v63 = arith.andi %v62, %c15 : index
      %v64 = memref.load %pos[%v38] : !pos
      %v65 = memref.load %pos[%v40] : !pos
      %v66 = memref.load %pos[%v42] : !pos
      %v67 = memref.load %weight[%v38] : !weight
      %v68 = arith.muli %v63, %c2 : index
      %v69 = arith.xori %v68, %v25 : index
      %v70 = arith.addi %v28, %v69 : index
      %v71 = memref.load %pos[%v70] : !pos
      %v72 = arith.addi %v70, %c1035 : index
      %v73 = memref.load %pos[%v72] : !pos
      %v74 = arith.addi %v70, %c2070 : index
      %v75 = memref.load %pos[%v74] : !pos
      %v76 = memref.load %weight[%v70] : !weight
      %v77 = arith.subf %v71, %v64 : f32
      %v78 = arith.subf %v73, %v65 : f32
      %v79 = arith.subf %v75, %v66 : f32
      %v80 = math.fma %v77, %v77, %c0_001_f32 : f32
      %v81 = math.fma %v78, %v78, %v80 : f32
      %v82 = math.fma %v79, %v79, %v81 : f32
      %v83 = math.rsqrt %v82 : f32
      %v84 = math.fma %v83, %cm1_0_f32, %c1_0_f32 : f32
      %v85 = arith.mulf %v84, %v67 : f32
      %v86 = arith.mulf %v84, %v76 : f32
      %v87 = arith.mulf %v86, %cm1_0_f32 : f32
      %v88 = math.fma %v77, %v85, %v64 : f32
      %v89 = math.fma %v78, %v85, %v65 : f32
      %v90 = math.fma %v79, %v85, %v66 : f32
      memref.store %v88, %pos[%v38] : !pos
      memref.store %v89, %pos[%v40] : !pos
      memref.store %v90, %pos[%v42] : !pos
      %v91 = math.fma %v77, %v87, %v71 : f32
      %v92 = math.fma %v78, %v87, %v73 : f32
      %v93 = math.fma %v79, %v87, %v75 : f32
      memref.store %v91, %pos[%v70] : !pos
      memref.store %v92, %pos[%v72] : !pos
      memref.store %v93, %pos[%v74] : !pos
      gpu.barrier
      %v94 = arith.shrui %tx, %c5 : index
      %v95 = arith.andi %tx, %c31 : index
      %v96 = arith.muli %v94, %c64 : index
      %v97 = arith.addi %v96, %v95 : index
      %v98 = memref.load %pos[%v97] : !pos
      %v99 = arith.addi %v97, %c1035 : index
      %v100 = memref.load %pos[%v99] : !pos
      %v101 = arith.addi %v97, %c2070 : index
      %v102 = memref.load %pos[%v101] : !pos
      %v103 = memref.load %weight[%v97] : !weight
      %v104 = arith.xori %v95, %c1 : index
      %v105 = arith.addi %v96, %v104 : index
      %v106 = arith.addi %v105, %c32 : index
      %v107 = memref.load %pos[%v106] : !pos
      %v108 = arith.addi %v105, %c1067 : index
      %v109 = memref.load %pos[%v108] : !pos
      %v110 = arith.addi %v105, %c2102 : index
      %v111 = memref.load %pos[%v110] : !pos
      %v112 = memref.load %weight[%v106] : !weight
      %v113 = arith.subf %v107, %v98 : f32
      %v114 = arith.subf %v109, %v100 : f32
      %v115 = arith.subf %v111, %v102 : f32
      %v116 = math.fma %v113, %v113, %c0_001_f32 : f32
      %v117 = math.fma %v114, %v114, %v116 : f32
      %v118 = math.fma %v115, %v115, %v117 : f32
      %v119 = math.rsqrt %v118 : f32
      %v120 = math.fma %v119, %cm1_0_f32, %c1_0_f32 : f32
      %v121 = arith.mulf %v120, %v103 : f32
      %v122 = arith.mulf %v120, %v112 : f32
      %v123 = arith.mulf %v122, %cm1_0_f32 : f32
      %v124 = math.fma %v113, %v121, %v98 : f32
      %v125 = math.fma %v114, %v121, %v100 : f32
      %v126 = math.fma %v115, %v121, %v102 : f32
      memref.store %v124, %pos[%v97] : !pos
      memref.store %v125, %pos[%v99] : !pos
      memref.store %v126, %pos[%v101] : !pos
      %v127 = math.fma %v113, %v123, %v107 : f32
      %v128 = math.fma %v114, %v123, %v109 : f32
      %v129 = math.fma %v115, %v123, %v111 : f32
      memref.store %v127, %pos[%v106] : !pos
      memref.store %v128, %pos[%v108] : !pos
      memref.store %v129, %pos[%v110] : !pos
      gpu.barrier
      %v130 = arith.addi %v94, %c1 : index
      %v131 = arith.andi %v130, %c15 : index
      %v132 = memref.load %pos[%v106] : !pos
      %v133 = memref.load %pos[%v108] : !pos
      %v134 = memref.load %pos[%v110] : !pos
      %v135 = memref.load %weight[%v106] : !weight
      %v136 = arith.muli %v131, %c64 : index
      %v137 = arith.addi %v95, %v136 : index
      %v138 = memref.load %pos[%v137] : !pos
      %v139 = arith.addi %v137, %c1035 : index
      %v140 = memref.load %pos[%v139] : !pos
      %v141 = arith.addi %v137, %c2070 : index
      %v142 = memref.load %pos[%v141] : !pos
      %v143 = memref.load %weight[%v137] : !weight
      %v144 = arith.subf %v138, %v132 : f32
      %v145 = arith.subf %v140, %v133 : f32
      %v146 = arith.subf %v142, %v134 : f32
      %v147 = math.fma %v144, %v144, %c0_001_f32 : f32
      %v148 = math.fma %v145, %v145, %v147 : f32
      %v149 = math.fma %v146, %v146, %v148 : f32
      %v150 = math.rsqrt %v149 : f32
      %v151 = math.fma %v150, %cm1_0_f32, %c1_0_f32 : f32
      %v152 = arith.mulf %v151, %v135 : f32
      %v153 = arith.mulf %v151, %v143 : f32
      %v154 = arith.mulf %v153, %cm1_0_f32 : f32
      %v155 = math.fma %v144, %v152, %v132 : f32
      %v156 = math.fma %v145, %v152, %v133 : f32
      %v157 = math.fma %v146, %v152, %v134 : f32
      memref.store %v155, %pos[%v106] : !pos
      memref.store %v156, %pos[%v108] : !pos
      memref.store %v157, %pos[%v110] : !pos
      %v158 = math.fma %v144, %v154, %v138 : f32
      %v159 = math.fma %v145, %v154, %v140 : f32
      %v160 = math.fma %v146, %v154, %v142 : f32
      memref.store %v158, %pos[%v137] : !pos
      memref.store %v159, %pos[%v139] : !pos
      memref.store %v160, %pos[%v141] : !pos
      gpu.barrier
    }
    scf.for %v161 = %c0 to %c2 step %c1 {
      %v162 = arith.shrui %tx, %c5 : index
      %v163 = arith.andi %tx, %c31 : index
      %v164 = arith.andi %v162, %c1 : index
      %v165 = arith.xori %v163, %v164 : index
      %v166 = arith.muli %v161, %c512 : index
      %v167 = arith.muli %v162, %c32 : index
      %v168 = arith.addi %v166, %v167 : index
      %v169 = arith.addi %v168, %v165 : index
      %v170 = memref.load %pos[%v169] : !pos
      %v171 = arith.addi %v169, %c1035 : index
      %v172 = memref.load %pos[%v171] : !pos
      %v173 = arith.addi %v169, %c2070 : index
      %v174 = memref.load %pos[%v173] : !pos
      %v175 = memref.load %weight[%v169] : !weight
      %v176 = arith.muli %tx, %c4 : index
      %v177 = arith.muli %v161, %c2048 : index
      %v178 = arith.addi %v176, %v177 : index
      %v179 = vector.from_elements %v170, %v172, %v174, %v175 : vector<4xf32>
      vector.store %v179, %out[%bx, %v178] {alignment = 16} : !out, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
