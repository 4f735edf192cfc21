// Duct acoustics: 16 steps of the linearised Euler equations on 256 periodic cells of four f64 fields, two cells for each thread.
!in = memref<8192x1024xf64>
!out = memref<8192x1024xf64>
!cells = memref<256x4xf64, #gpu.address_space<workgroup>>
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
    %c3 = arith.constant 3 : index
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
      %v10 = arith.muli %v1, %c64 : index
      %v11 = arith.addi %v10, %v2 : index
      %v12 = arith.muli %v3, %c2 : index
      vector.store %v7, %cells[%v11, %v12] {alignment = 16} : !cells, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v13 = arith.muli %tx, %c2 : index
    %v14 = memref.load %cells[%v13, %c0] : !cells
    %v15 = memref.load %cells[%v13, %c1] : !cells
    %v16 = memref.load %cells[%v13, %c2] : !cells
    %v17 = memref.load %cells[%v13, %c3] : !cells
    %v18 = arith.addi %v13, %c1 : index
    %v19 = memref.load %cells[%v18, %c0] : !cells
    %v20 = memref.load %cells[%v18, %c1] : !cells
    %v21 = memref.load %cells[%v18, %c2] : !cells
    %v22 = memref.load %cells[%v18, %c3] : !cells
    %v24:8 = scf.for %v23 = %c0 to %c16 step %c1 iter_args(%v25 = %v14, %v26 = %v15, %v27 = %v16, %v28 = %v17, %v29 = %v19, %v30 = %v20, %v31 = %v21, %v32 = %v22) -> (f64, f64, f64, f64, f64, f64, f64, f64) {
      %v33 = arith.addi %tx, %c127 : index
      %v34 = arith.andi %v33, %c127 : index
      %v35 = arith.muli %v34, %c2 : index
      %v36 = memref.load %cells[%v35, %c0] : !cells
      %v37 = memref.load %cells[%v35, %c1] : !cells
      %v38 = memref.load %cells[%v35, %c2] : !cells
      %v39 = memref.load %cells[%v35, %c3] : !cells
      %v40 = arith.addi %v35, %c1 : index
      %v41 = memref.load %cells[%v40, %c0] : !cells
      %v42 = memref.load %cells[%v40, %c1] : !cells
      %v43 = memref.load %cells[%v40, %c2] : !cells
      %v44 = memref.load %cells[%v40, %c3] : !cells
      %v45 = arith.addi %tx, %c1 : index
      %v46 = arith.andi %v45, %c127 : index
      %v47 = arith.muli %v46, %c2 : index
      %v48 = memref.load %cells[%v47, %c0] : !cells
      %v49 = memref.load %cells[%v47, %c1] : !cells
      %v50 = memref.load %cells[%v47, %c2] : !cells
      %v51 = memref.load %cells[%v47, %c3] : !cells
      %v52 = arith.addi %v47, %c1 : index
      %v53 = memref.load %cells[%v52, %c0] : !cells
      %v54 = memref.load %cells[%v52, %c1] : !cells
      %v55 = memref.load %cells[%v52, %c2] : !cells
      %v56 = memref.load %cells[%v52, %c3] : !cells
      gpu.barrier
      %v57 = arith.subf %v29, %v41 : f64
      %v58 = arith.subf %v48, %v36 : f64
      %v59 = arith.mulf %v57, %cm0_06666666666666667_f64 : f64
      %v60 = math.fma %v58, %c0_008333333333333333_f64, %v59 : f64
      %v61 = arith.subf %v30, %v42 : f64
      %v62 = arith.subf %v49, %v37 : f64
      %v63 = arith.mulf %v61, %cm0_06666666666666667_f64 : f64
      %v64 = math.fma %v62, %c0_008333333333333333_f64, %v63 : f64
      %v65 = arith.subf %v31, %v43 : f64
      %v66 = arith.subf %v50, %v38 : f64
      %v67 = arith.mulf %v65, %cm0_06666666666666667_f64 : f64
      %v68 = math.fma %v66, %c0_008333333333333333_f64, %v67 : f64
      %v69 = arith.subf %v32, %v44 : f64
      %v70 = arith.subf %v51, %v39 : f64
      %v71 = arith.mulf %v69, %cm0_06666666666666667_f64 : f64
      %v72 = math.fma %v70, %c0_008333333333333333_f64, %v71 : f64
      %v73 = arith.addf %v41, %v29 : f64
      %v74 = arith.addf %v36, %v48 : f64
      %v75 = arith.mulf %v60, %c0_3_f64 : f64
      %v76 = math.fma %v73, %c0_04_f64, %v75 : f64
      %v77 = math.fma %v74, %cm0_01_f64, %v76 : f64
      %v78 = math.fma %v25, %c0_94_f64, %v77 : f64
      %v79 = arith.addf %v78, %v64 : f64
      %v80 = arith.addf %v42, %v30 : f64
      %v81 = arith.addf %v37, %v49 : f64
      %v82 = arith.mulf %v64, %c0_3_f64 : f64
      %v83 = math.fma %v80, %c0_04_f64, %v82 : f64
      %v84 = math.fma %v81, %cm0_01_f64, %v83 : f64
      %v85 = math.fma %v26, %c0_94_f64, %v84 : f64
      %v86 = arith.addf %v85, %v72 : f64
      %v87 = arith.addf %v43, %v31 : f64
      %v88 = arith.addf %v38, %v50 : f64
      %v89 = arith.mulf %v68, %c0_3_f64 : f64
      %v90 = math.fma %v87, %c0_04_f64, %v89 : f64
      %v91 = math.fma %v88, %cm0_01_f64, %v90 : f64
      %v92 = math.fma %v27, %c0_94_f64, %v91 : f64
      %v93 = arith.addf %v44, %v32 : f64
      %v94 = arith.addf %v39, %v51 : f64
      %v95 = arith.mulf %v72, %c0_3_f64 : f64
      %v96 = math.fma %v93, %c0_04_f64, %v95 : f64
      %v97 = math.fma %v94, %cm0_01_f64, %v96 : f64
      %v98 = math.fma %v28, %c0_94_f64, %v97 : f64
      %v99 = arith.addf %v98, %v64 : f64
      %v100 = arith.subf %v48, %v25 : f64
      %v101 = arith.subf %v53, %v41 : f64
      %v102 = arith.mulf %v100, %cm0_06666666666666667_f64 : f64
      %v103 = math.fma %v101, %c0_008333333333333333_f64, %v102 : f64
      %v104 = arith.subf %v49, %v26 : f64
      %v105 = arith.subf %v54, %v42 : f64
      %v106 = arith.mulf %v104, %cm0_06666666666666667_f64 : f64
      %v107 = math.fma %v105, %c0_008333333333333333_f64, %v106 : f64
      %v108 = arith.subf %v50, %v27 : f64
      %v109 = arith.subf %v55, %v43 : f64
      %v110 = arith.mulf %v108, %cm0_06666666666666667_f64 : f64
      %v111 = math.fma %v109, %c0_008333333333333333_f64, %v110 : f64
      %v112 = arith.subf %v51, %v28 : f64
      %v113 = arith.subf %v56, %v44 : f64
      %v114 = arith.mulf %v112, %cm0_06666666666666667_f64 : f64
      %v115 = math.fma %v113, %c0_008333333333333333_f64, %v114 : f64
      %v116 = arith.addf %v25, %v48 : f64
      %v117 = arith.addf %v41, %v53 : f64
      %v118 = arith.mulf %v103, %c0_3_f64 : f64
      %v119 = math.fma %v116, %c0_04_f64, %v118 : f64
      %v120 = math.fma %v117, %cm0_01_f64, %v119 : f64
      %v121 = math.fma %v29, %c0_94_f64, %v120 : f64
      %v122 = arith.addf %v121, %v107 : f64
      %v123 = arith.addf %v26, %v49 : f64
      %v124 = arith.addf %v42, %v54 : f64
      %v125 = arith.mulf %v107, %c0_3_f64 : f64
      %v126 = math.fma %v123, %c0_04_f64, %v125 : f64
      %v127 = math.fma %v124, %cm0_01_f64, %v126 : f64
      %v128 = math.fma %v30, %c0_94_f64, %v127 : f64
      %v129 = arith.addf %v128, %v115 : f64
      %v130 = arith.addf %v27, %v50 : f64
      %v131 = arith.addf %v43, %v55 : f64
      %v132 = arith.mulf %v111, %c0_3_f64 : f64
      %v133 = math.fma %v130, %c0_04_f64, %v132 : f64
      %v134 = math.fma %v131, %cm0_01_f64, %v133 : f64
      %v135 = math.fma %v31, %c0_94_f64, %v134 : f64
      %v136 = arith.addf %v28, %v51 : f64
      %v137 = arith.addf %v44, %v56 : f64
      %v138 = arith.mulf %v115, %c0_3_f64 : f64
      %v139 = math.fma %v136, %c0_04_f64, %v138 : f64
      %v140 = math.fma %v137, %cm0_01_f64, %v139 : f64
      %v141 = math.fma %v32, %c0_94_f64, %v140 : f64
      %v142 = arith.addf %v141, %v107 : f64
      memref.store %v79, %cells[%v13, %c0] : !cells
      memref.store %v86, %cells[%v13, %c1] : !cells
      memref.store %v92, %cells[%v13, %c2] : !cells
      memref.store %v99, %cells[%v13, %c3] : !cells
      memref.store %v122, %cells[%v18, %c0] : !cells
      memref.store %v129, %cells[%v18, %c1] : !cells
      memref.store %v135, %cells[%v18, %c2] : !cells
      memref.store %v142, %cells[%v18, %c3] : !cells
      gpu.barrier
      scf.yield %v79, %v86, %v92, %v99, %v122, %v129, %v135, %v142 : f64, f64, f64, f64, f64, f64, f64, f64
    }
    scf.for %v143 = %c0 to %c4 step %c1 {
      %v144 = arith.shrui %tx, %c1 : index
      %v145 = arith.andi %tx, %c1 : index
      %v146 = arith.muli %v143, %c64 : index
      %v147 = arith.addi %v146, %v144 : index
      %v148 = arith.muli %v145, %c2 : index
      %v149 = vector.load %cells[%v147, %v148] {alignment = 16} : !cells, vector<2xf64>
      %v152 = arith.muli %v143, %c256 : index
      %v153 = arith.addi %v13, %v152 : index
      vector.store %v149, %out[%bx, %v153] {alignment = 16} : !out, vector<2xf64>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
