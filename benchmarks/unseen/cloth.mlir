// Position-based cloth: six Gauss-Seidel sweeps over the four colours of distance constraints of a closed 32x32 mesh, a constraint for each thread.
!in = memref<4096x4096xf32>
!out = memref<4096x4096xf32>
!pos = memref<32x32x3xf32, #gpu.address_space<workgroup>>
!weight = memref<32x32xf32, #gpu.address_space<workgroup>>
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
    %c16 = arith.constant 16 : index
    %c6 = arith.constant 6 : index
    %c15 = arith.constant 15 : index
    %c0_001_f32 = arith.constant 1.000000000e-03 : f32
    %cm1_0_f32 = arith.constant -1.000000000e+00 : f32
    %c1_0_f32 = arith.constant 1.000000000e+00 : f32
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
      %v14 = arith.muli %v1, %c16 : index
      %v15 = arith.addi %v14, %v10 : index
      memref.store %v6, %pos[%v15, %v11, %c0] : !pos
      memref.store %v7, %pos[%v15, %v11, %c1] : !pos
      memref.store %v8, %pos[%v15, %v11, %c2] : !pos
      memref.store %v13, %weight[%v15, %v11] : !weight
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %v16 = %c0 to %c6 step %c1 {
      %v17 = arith.shrui %tx, %c4 : index
      %v18 = arith.andi %tx, %c15 : index
      %v19 = arith.muli %v18, %c2 : index
      %v20 = memref.load %pos[%v17, %v19, %c0] : !pos
      %v21 = memref.load %pos[%v17, %v19, %c1] : !pos
      %v22 = memref.load %pos[%v17, %v19, %c2] : !pos
      %v23 = memref.load %weight[%v17, %v19] : !weight
      %v24 = arith.addi %v19, %c1 : index
      %v25 = memref.load %pos[%v17, %v24, %c0] : !pos
      %v26 = memref.load %pos[%v17, %v24, %c1] : !pos
      %v27 = memref.load %pos[%v17, %v24, %c2] : !pos
      %v28 = memref.load %weight[%v17, %v24] : !weight
      %v29 = arith.subf %v25, %v20 : f32
      %v30 = arith.subf %v26, %v21 : f32
      %v31 = arith.subf %v27, %v22 : f32
      %v32 = math.fma %v29, %v29, %c0_001_f32 : f32
      %v33 = math.fma %v30, %v30, %v32 : f32
      %v34 = math.fma %v31, %v31, %v33 : f32
      %v35 = math.rsqrt %v34 : f32
      %v36 = math.fma %v35, %cm1_0_f32, %c1_0_f32 : f32
      %v37 = arith.mulf %v36, %v23 : f32
      %v38 = arith.mulf %v36, %v28 : f32
      %v39 = arith.mulf %v38, %cm1_0_f32 : f32
      %v40 = math.fma %v29, %v37, %v20 : f32
      %v41 = math.fma %v30, %v37, %v21 : f32
      %v42 = math.fma %v31, %v37, %v22 : f32
      memref.store %v40, %pos[%v17, %v19, %c0] : !pos
      memref.store %v41, %pos[%v17, %v19, %c1] : !pos
      memref.store %v42, %pos[%v17, %v19, %c2] : !pos
      %v43 = math.fma %v29, %v39, %v25 : f32
      %v44 = math.fma %v30, %v39, %v26 : f32
      %v45 = math.fma %v31, %v39, %v27 : f32
      memref.store %v43, %pos[%v17, %v24, %c0] : !pos
      memref.store %v44, %pos[%v17, %v24, %c1] : !pos
      memref.store %v45, %pos[%v17, %v24, %c2] : !pos
      gpu.barrier
      %v46 = arith.addi %v18, %c1 : index
      %v47 = arith.andi %v46, %c15 : index
      %v48 = memref.load %pos[%v17, %v24, %c0] : !pos
      %v49 = memref.load %pos[%v17, %v24, %c1] : !pos
      %v50 = memref.load %pos[%v17, %v24, %c2] : !pos
      %v51 = memref.load %weight[%v17, %v24] : !weight
      %v52 = arith.muli %v47, %c2 : index
      %v53 = memref.load %pos[%v17, %v52, %c0] : !pos
      %v54 = memref.load %pos[%v17, %v52, %c1] : !pos
      %v55 = memref.load %pos[%v17, %v52, %c2] : !pos
      %v56 = memref.load %weight[%v17, %v52] : !weight
      %v57 = arith.subf %v53, %v48 : f32
      %v58 = arith.subf %v54, %v49 : f32
      %v59 = arith.subf %v55, %v50 : f32
      %v60 = math.fma %v57, %v57, %c0_001_f32 : f32
      %v61 = math.fma %v58, %v58, %v60 : f32
      %v62 = math.fma %v59, %v59, %v61 : f32
      %v63 = math.rsqrt %v62 : f32
      %v64 = math.fma %v63, %cm1_0_f32, %c1_0_f32 : f32
      %v65 = arith.mulf %v64, %v51 : f32
      %v66 = arith.mulf %v64, %v56 : f32
      %v67 = arith.mulf %v66, %cm1_0_f32 : f32
      %v68 = math.fma %v57, %v65, %v48 : f32
      %v69 = math.fma %v58, %v65, %v49 : f32
      %v70 = math.fma %v59, %v65, %v50 : f32
      memref.store %v68, %pos[%v17, %v24, %c0] : !pos
      memref.store %v69, %pos[%v17, %v24, %c1] : !pos
      memref.store %v70, %pos[%v17, %v24, %c2] : !pos
      %v71 = math.fma %v57, %v67, %v53 : f32
      %v72 = math.fma %v58, %v67, %v54 : f32
      %v73 = math.fma %v59, %v67, %v55 : f32
      memref.store %v71, %pos[%v17, %v52, %c0] : !pos
      memref.store %v72, %pos[%v17, %v52, %c1] : !pos
      memref.store %v73, %pos[%v17, %v52, %c2] : !pos
      gpu.barrier
      %v74 = arith.shrui %tx, %c5 : index
      %v75 = arith.andi %tx, %c31 : index
      %v76 = arith.muli %v74, %c2 : index
      %v77 = memref.load %pos[%v76, %v75, %c0] : !pos
      %v78 = memref.load %pos[%v76, %v75, %c1] : !pos
      %v79 = memref.load %pos[%v76, %v75, %c2] : !pos
      %v80 = memref.load %weight[%v76, %v75] : !weight
      %v81 = arith.addi %v76, %c1 : index
      %v82 = memref.load %pos[%v81, %v75, %c0] : !pos
      %v83 = memref.load %pos[%v81, %v75, %c1] : !pos
      %v84 = memref.load %pos[%v81, %v75, %c2] : !pos
      %v85 = memref.load %weight[%v81, %v75] : !weight
      %v86 = arith.subf %v82, %v77 : f32
      %v87 = arith.subf %v83, %v78 : f32
      %v88 = arith.subf %v84, %v79 : f32
      %v89 = math.fma %v86, %v86, %c0_001_f32 : f32
      %v90 = math.fma %v87, %v87, %v89 : f32
      %v91 = math.fma %v88, %v88, %v90 : f32
      %v92 = math.rsqrt %v91 : f32
      %v93 = math.fma %v92, %cm1_0_f32, %c1_0_f32 : f32
      %v94 = arith.mulf %v93, %v80 : f32
      %v95 = arith.mulf %v93, %v85 : f32
      %v96 = arith.mulf %v95, %cm1_0_f32 : f32
      %v97 = math.fma %v86, %v94, %v77 : f32
      %v98 = math.fma %v87, %v94, %v78 : f32
      %v99 = math.fma %v88, %v94, %v79 : f32
      memref.store %v97, %pos[%v76, %v75, %c0] : !pos
      memref.store %v98, %pos[%v76, %v75, %c1] : !pos
      memref.store %v99, %pos[%v76, %v75, %c2] : !pos
      %v100 = math.fma %v86, %v96, %v82 : f32
      %v101 = math.fma %v87, %v96, %v83 : f32
      %v102 = math.fma %v88, %v96, %v84 : f32
      memref.store %v100, %pos[%v81, %v75, %c0] : !pos
      memref.store %v101, %pos[%v81, %v75, %c1] : !pos
      memref.store %v102, %pos[%v81, %v75, %c2] : !pos
      gpu.barrier
      %v103 = arith.addi %v74, %c1 : index
      %v104 = arith.andi %v103, %c15 : index
      %v105 = memref.load %pos[%v81, %v75, %c0] : !pos
      %v106 = memref.load %pos[%v81, %v75, %c1] : !pos
      %v107 = memref.load %pos[%v81, %v75, %c2] : !pos
      %v108 = memref.load %weight[%v81, %v75] : !weight
      %v109 = arith.muli %v104, %c2 : index
      %v110 = memref.load %pos[%v109, %v75, %c0] : !pos
      %v111 = memref.load %pos[%v109, %v75, %c1] : !pos
      %v112 = memref.load %pos[%v109, %v75, %c2] : !pos
      %v113 = memref.load %weight[%v109, %v75] : !weight
      %v114 = arith.subf %v110, %v105 : f32
      %v115 = arith.subf %v111, %v106 : f32
      %v116 = arith.subf %v112, %v107 : f32
      %v117 = math.fma %v114, %v114, %c0_001_f32 : f32
      %v118 = math.fma %v115, %v115, %v117 : f32
      %v119 = math.fma %v116, %v116, %v118 : f32
      %v120 = math.rsqrt %v119 : f32
      %v121 = math.fma %v120, %cm1_0_f32, %c1_0_f32 : f32
      %v122 = arith.mulf %v121, %v108 : f32
      %v123 = arith.mulf %v121, %v113 : f32
      %v124 = arith.mulf %v123, %cm1_0_f32 : f32
      %v125 = math.fma %v114, %v122, %v105 : f32
      %v126 = math.fma %v115, %v122, %v106 : f32
      %v127 = math.fma %v116, %v122, %v107 : f32
      memref.store %v125, %pos[%v81, %v75, %c0] : !pos
      memref.store %v126, %pos[%v81, %v75, %c1] : !pos
      memref.store %v127, %pos[%v81, %v75, %c2] : !pos
      %v128 = math.fma %v114, %v124, %v110 : f32
      %v129 = math.fma %v115, %v124, %v111 : f32
      %v130 = math.fma %v116, %v124, %v112 : f32
      memref.store %v128, %pos[%v109, %v75, %c0] : !pos
      memref.store %v129, %pos[%v109, %v75, %c1] : !pos
      memref.store %v130, %pos[%v109, %v75, %c2] : !pos
      gpu.barrier
    }
    scf.for %v131 = %c0 to %c2 step %c1 {
      %v132 = arith.shrui %tx, %c5 : index
      %v133 = arith.andi %tx, %c31 : index
      %v134 = arith.muli %v131, %c16 : index
      %v135 = arith.addi %v134, %v132 : index
      %v136 = memref.load %pos[%v135, %v133, %c0] : !pos
      %v137 = memref.load %pos[%v135, %v133, %c1] : !pos
      %v138 = memref.load %pos[%v135, %v133, %c2] : !pos
      %v139 = memref.load %weight[%v135, %v133] : !weight
      %v140 = arith.muli %tx, %c4 : index
      %v141 = arith.muli %v131, %c2048 : index
      %v142 = arith.addi %v140, %v141 : index
      %v143 = vector.from_elements %v136, %v137, %v138, %v139 : vector<4xf32>
      vector.store %v143, %out[%bx, %v142] {alignment = 16} : !out, vector<4xf32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
