// Linear genetic programming: each thread interprets its own program of 32 instructions on eight registers, two test cases at a time.
!programs = memref<4096x8192xi8>
!cases = memref<8x18xf32>
!errors = memref<4096x128xf32>
!code = memref<128x32x2xi8, #gpu.address_space<workgroup>>
!regs = memref<128x8x2xf32, #gpu.address_space<workgroup>>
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
    %c4 = arith.constant 4 : index
    %c0_0_f32 = arith.constant 0.000000000e+00 : f32
    %c8 = arith.constant 8 : index
    %c3 = arith.constant 3 : index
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
      %v10 = arith.muli %v1, %c4 : index
      %v11 = arith.addi %v10, %v2 : index
      vector.store %v7, %code[%v11, %v3, %c0] {alignment = 2} : !code, vector<2xi8>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v13:1 = scf.for %v12 = %c0 to %c8 step %c1 iter_args(%v14 = %c0_0_f32) -> (f32) {
      scf.for %v15 = %c0 to %c8 step %c1 {
        %v16 = arith.muli %v15, %c2 : index
        %v17 = vector.load %cases[%v12, %v16] {alignment = 8} : !cases, vector<2xf32>
        %v18 = vector.extract %v17[0] : f32 from vector<2xf32>
        %v19 = vector.extract %v17[1] : f32 from vector<2xf32>
        memref.store %v18, %regs[%tx, %v15, %c0] : !regs
        memref.store %v19, %regs[%tx, %v15, %c1] : !regs
      } {loop_annotation = #unrolled}
      scf.for %v20 = %c0 to %c8 step %c1 {
        %v21 = arith.muli %v20, %c4 : index
        %v22 = memref.load %code[%tx, %v21, %c0] : !code
        %v23 = memref.load %code[%tx, %v21, %c1] : !code
        %v24 = arith.addi %v21, %c1 : index
        %v25 = memref.load %code[%tx, %v24, %c0] : !code
        %v26 = memref.load %code[%tx, %v24, %c1] : !code
        %v27 = arith.addi %v21, %c2 : index
        %v28 = memref.load %code[%tx, %v27, %c0] : !code
        %v29 = memref.load %code[%tx, %v27, %c1] : !code
        %v30 = arith.addi %v21, %c3 : index
        %v31 = memref.load %code[%tx, %v30, %c0] : !code
        %v32 = memref.load %code[%tx, %v30, %c1] : !code
        %v33 = arith.extui %v22 : i8 to i32
        %v34 = arith.extui %v23 : i8 to i32
        %v35 = arith.extui %v25 : i8 to i32
        %v36 = arith.extui %v26 : i8 to i32
        %v37 = arith.extui %v28 : i8 to i32
        %v38 = arith.extui %v29 : i8 to i32
        %v39 = arith.extui %v31 : i8 to i32
        %v40 = arith.extui %v32 : i8 to i32
        %v41 = arith.andi %v34, %c7_i32 : i32
        %v42 = arith.index_castui %v41 : i32 to index
        %v43 = memref.load %regs[%tx, %v42, %c0] : !regs
        %v44 = memref.load %regs[%tx, %v42, %c1] : !regs
        %v45 = arith.shrui %v34, %c3_i32 : i32
        %v46 = arith.andi %v45, %c7_i32 : i32
        %v47 = arith.index_castui %v46 : i32 to index
        %v48 = memref.load %regs[%tx, %v47, %c0] : !regs
        %v49 = memref.load %regs[%tx, %v47, %c1] : !regs
        %v50 = arith.andi %v33, %c7_i32 : i32
        %v51 = arith.index_castui %v50 : i32 to index
        %v52 = arith.andi %v33, %c8_i32 : i32
        %v53 = arith.cmpi eq, %v52, %c0_i32 : i32
        %v54 = arith.andi %v33, %c16_i32 : i32
        %v55 = arith.cmpi eq, %v54, %c0_i32 : i32
        %v56 = arith.select %v55, %c1_0_f32, %cm1_0_f32 : f32
        %v57 = math.fma %v48, %v56, %v43 : f32
        %v58 = arith.mulf %v43, %v48 : f32
        %v59 = arith.minnumf %v58, %c1000_0_f32 : f32
        %v60 = arith.maxnumf %v59, %cm1000_0_f32 : f32
        %v61 = arith.select %v53, %v57, %v60 : f32
        %v62 = math.fma %v49, %v56, %v44 : f32
        %v63 = arith.mulf %v44, %v49 : f32
        %v64 = arith.minnumf %v63, %c1000_0_f32 : f32
        %v65 = arith.maxnumf %v64, %cm1000_0_f32 : f32
        %v66 = arith.select %v53, %v62, %v65 : f32
        memref.store %v61, %regs[%tx, %v51, %c0] : !regs
        memref.store %v66, %regs[%tx, %v51, %c1] : !regs
        %v67 = arith.andi %v36, %c7_i32 : i32
        %v68 = arith.index_castui %v67 : i32 to index
        %v69 = memref.load %regs[%tx, %v68, %c0] : !regs
        %v70 = memref.load %regs[%tx, %v68, %c1] : !regs
        %v71 = arith.shrui %v36, %c3_i32 : i32
        %v72 = arith.andi %v71, %c7_i32 : i32
        %v73 = arith.index_castui %v72 : i32 to index
        %v74 = memref.load %regs[%tx, %v73, %c0] : !regs
        %v75 = memref.load %regs[%tx, %v73, %c1] : !regs
        %v76 = arith.andi %v35, %c7_i32 : i32
        %v77 = arith.index_castui %v76 : i32 to index
        %v78 = arith.andi %v35, %c8_i32 : i32
        %v79 = arith.cmpi eq, %v78, %c0_i32 : i32
        %v80 = arith.andi %v35, %c16_i32 : i32
        %v81 = arith.cmpi eq, %v80, %c0_i32 : i32
        %v82 = arith.select %v81, %c1_0_f32, %cm1_0_f32 : f32
        %v83 = math.fma %v74, %v82, %v69 : f32
        %v84 = arith.mulf %v69, %v74 : f32
        %v85 = arith.minnumf %v84, %c1000_0_f32 : f32
        %v86 = arith.maxnumf %v85, %cm1000_0_f32 : f32
        %v87 = arith.select %v79, %v83, %v86 : f32
        %v88 = math.fma %v75, %v82, %v70 : f32
        %v89 = arith.mulf %v70, %v75 : f32
        %v90 = arith.minnumf %v89, %c1000_0_f32 : f32
        %v91 = arith.maxnumf %v90, %cm1000_0_f32 : f32
        %v92 = arith.select %v79, %v88, %v91 : f32
        memref.store %v87, %regs[%tx, %v77, %c0] : !regs
        memref.store %v92, %regs[%tx, %v77, %c1] : !regs
        %v93 = arith.andi %v38, %c7_i32 : i32
        %v94 = arith.index_castui %v93 : i32 to index
        %v95 = memref.load %regs[%tx, %v94, %c0] : !regs
        %v96 = memref.load %regs[%tx, %v94, %c1] : !regs
        %v97 = arith.shrui %v38, %c3_i32 : i32
        %v98 = arith.andi %v97, %c7_i32 : i32
        %v99 = arith.index_castui %v98 : i32 to index
        %v100 = memref.load %regs[%tx, %v99, %c0] : !regs
        %v101 = memref.load %regs[%tx, %v99, %c1] : !regs
        %v102 = arith.andi %v37, %c7_i32 : i32
        %v103 = arith.index_castui %v102 : i32 to index
        %v104 = arith.andi %v37, %c8_i32 : i32
        %v105 = arith.cmpi eq, %v104, %c0_i32 : i32
        %v106 = arith.andi %v37, %c16_i32 : i32
        %v107 = arith.cmpi eq, %v106, %c0_i32 : i32
        %v108 = arith.select %v107, %c1_0_f32, %cm1_0_f32 : f32
        %v109 = math.fma %v100, %v108, %v95 : f32
        %v110 = arith.mulf %v95, %v100 : f32
        %v111 = arith.minnumf %v110, %c1000_0_f32 : f32
        %v112 = arith.maxnumf %v111, %cm1000_0_f32 : f32
        %v113 = arith.select %v105, %v109, %v112 : f32
        %v114 = math.fma %v101, %v108, %v96 : f32
        %v115 = arith.mulf %v96, %v101 : f32
        %v116 = arith.minnumf %v115, %c1000_0_f32 : f32
        %v117 = arith.maxnumf %v116, %cm1000_0_f32 : f32
        %v118 = arith.select %v105, %v114, %v117 : f32
        memref.store %v113, %regs[%tx, %v103, %c0] : !regs
        memref.store %v118, %regs[%tx, %v103, %c1] : !regs
        %v119 = arith.andi %v40, %c7_i32 : i32
        %v120 = arith.index_castui %v119 : i32 to index
        %v121 = memref.load %regs[%tx, %v120, %c0] : !regs
        %v122 = memref.load %regs[%tx, %v120, %c1] : !regs
        %v123 = arith.shrui %v40, %c3_i32 : i32
        %v124 = arith.andi %v123, %c7_i32 : i32
        %v125 = arith.index_castui %v124 : i32 to index
        %v126 = memref.load %regs[%tx, %v125, %c0] : !regs
        %v127 = memref.load %regs[%tx, %v125, %c1] : !regs
        %v128 = arith.andi %v39, %c7_i32 : i32
        %v129 = arith.index_castui %v128 : i32 to index
        %v130 = arith.andi %v39, %c8_i32 : i32
        %v131 = arith.cmpi eq, %v130, %c0_i32 : i32
        %v132 = arith.andi %v39, %c16_i32 : i32
        %v133 = arith.cmpi eq, %v132, %c0_i32 : i32
        %v134 = arith.select %v133, %c1_0_f32, %cm1_0_f32 : f32
        %v135 = math.fma %v126, %v134, %v121 : f32
        %v136 = arith.mulf %v121, %v126 : f32
        %v137 = arith.minnumf %v136, %c1000_0_f32 : f32
        %v138 = arith.maxnumf %v137, %cm1000_0_f32 : f32
        %v139 = arith.select %v131, %v135, %v138 : f32
        %v140 = math.fma %v127, %v134, %v122 : f32
        %v141 = arith.mulf %v122, %v127 : f32
        %v142 = arith.minnumf %v141, %c1000_0_f32 : f32
        %v143 = arith.maxnumf %v142, %cm1000_0_f32 : f32
        %v144 = arith.select %v131, %v140, %v143 : f32
        memref.store %v139, %regs[%tx, %v129, %c0] : !regs
        memref.store %v144, %regs[%tx, %v129, %c1] : !regs
      } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
      %v145 = memref.load %regs[%tx, %c0, %c0] : !regs
      %v146 = memref.load %regs[%tx, %c0, %c1] : !regs
      %v147 = vector.load %cases[%v12, %c16] {alignment = 8} : !cases, vector<2xf32>
      %v148 = vector.extract %v147[0] : f32 from vector<2xf32>
      %v149 = vector.extract %v147[1] : f32 from vector<2xf32>
      %v150 = arith.subf %v145, %v148 : f32
      %v151 = arith.subf %v146, %v149 : f32
      %v152 = math.fma %v150, %v150, %v14 : f32
      %v153 = math.fma %v151, %v151, %v152 : f32
      scf.yield %v153 : f32
    }
    memref.store %v13#0, %errors[%bx, %tx] : !errors
    gpu.return
  }
}
