// The Keccak-f[1600] permutation of 32 states: five threads a state, each with a sheet of five lanes.
// By hand: planes outermost with a pitch of 161.
!in = memref<3072x5x160xi64>
!rotations = memref<5x5xi8>
!constants = memref<24xi64>
!out = memref<3072x5x160xi64>
!lanes = memref<808xi64, #gpu.address_space<workgroup>>
!parity = memref<32x5xi64, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @keccak(%in: !in {llvm.noalias}, %rotations: !rotations {llvm.noalias}, %constants: !constants {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%lanes: !lanes, %parity: !parity) kernel
      attributes {known_block_size = array<i32: 160, 1, 1>, known_grid_size = array<i32: 3072, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c5 = arith.constant 5 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c63_i64 = arith.constant 63 : i64
    %c24 = arith.constant 24 : index
    %c1_i64 = arith.constant 1 : i64
    %c64_i64 = arith.constant 64 : i64
    %c161 = arith.constant 161 : index
    %cm1_i64 = arith.constant -1 : i64
    %c322 = arith.constant 322 : index
    %c483 = arith.constant 483 : index
    %c644 = arith.constant 644 : index
    %c0_i64 = arith.constant 0 : i64
    %v1 = arith.divui %tx, %c5 : index
    %v2 = arith.remui %tx, %c5 : index
    %v3 = memref.load %in[%bx, %c0, %tx] : !in
    %v4 = memref.load %in[%bx, %c1, %tx] : !in
    %v5 = memref.load %in[%bx, %c2, %tx] : !in
    %v6 = memref.load %in[%bx, %c3, %tx] : !in
    %v7 = memref.load %in[%bx, %c4, %tx] : !in
    %v8 = memref.load %rotations[%c0, %v2] : !rotations
    %v9 = arith.extsi %v8 : i8 to i64
    %v10 = arith.andi %v9, %c63_i64 : i64
    %v11 = memref.load %rotations[%c1, %v2] : !rotations
    %v12 = arith.extsi %v11 : i8 to i64
    %v13 = arith.andi %v12, %c63_i64 : i64
    %v14 = memref.load %rotations[%c2, %v2] : !rotations
    %v15 = arith.extsi %v14 : i8 to i64
    %v16 = arith.andi %v15, %c63_i64 : i64
    %v17 = memref.load %rotations[%c3, %v2] : !rotations
    %v18 = arith.extsi %v17 : i8 to i64
    %v19 = arith.andi %v18, %c63_i64 : i64
    %v20 = memref.load %rotations[%c4, %v2] : !rotations
    %v21 = arith.extsi %v20 : i8 to i64
    %v22 = arith.andi %v21, %c63_i64 : i64
    %v24:5 = scf.for %v23 = %c0 to %c24 step %c1 iter_args(%v25 = %v3, %v26 = %v4, %v27 = %v5, %v28 = %v6, %v29 = %v7) -> (i64, i64, i64, i64, i64) {
      %v30 = arith.xori %v25, %v26 : i64
      %v31 = arith.xori %v30, %v27 : i64
      %v32 = arith.xori %v31, %v28 : i64
      %v33 = arith.xori %v32, %v29 : i64
      memref.store %v33, %parity[%v1, %v2] : !parity
      gpu.barrier
      %v34 = arith.addi %v2, %c1 : index
      %v35 = arith.remui %v34, %c5 : index
      %v36 = memref.load %parity[%v1, %v35] : !parity
      %v37 = arith.addi %v2, %c4 : index
      %v38 = arith.remui %v37, %c5 : index
      %v39 = memref.load %parity[%v1, %v38] : !parity
      %v40 = arith.shli %v36, %c1_i64 : i64
      %v41 = arith.shrui %v36, %c63_i64 : i64
      %v42 = arith.ori %v40, %v41 : i64
      %v43 = arith.xori %v39, %v42 : i64
      %v44 = arith.xori %v25, %v43 : i64
      %v45 = arith.shli %v44, %v10 : i64
      %v46 = arith.subi %c64_i64, %v10 : i64
      %v47 = arith.andi %v46, %c63_i64 : i64
      %v48 = arith.shrui %v44, %v47 : i64
      %v49 = arith.ori %v45, %v48 : i64
      %v50 = arith.muli %v2, %c2 : index
      %v51 = arith.remui %v50, %c5 : index
      %v52 = arith.muli %v1, %c5 : index
      %v53 = arith.muli %v51, %c161 : index
      %v54 = arith.addi %v52, %v53 : index
      memref.store %v49, %lanes[%v54] : !lanes
      %v55 = arith.xori %v26, %v43 : i64
      %v56 = arith.shli %v55, %v13 : i64
      %v57 = arith.subi %c64_i64, %v13 : i64
      %v58 = arith.andi %v57, %c63_i64 : i64
      %v59 = arith.shrui %v55, %v58 : i64
      %v60 = arith.ori %v56, %v59 : i64
      %v61 = arith.addi %v50, %c3 : index
      %v62 = arith.remui %v61, %c5 : index
      %v63 = arith.muli %v62, %c161 : index
      %v64 = arith.addi %v52, %v63 : index
      %v65 = arith.addi %v64, %c1 : index
      memref.store %v60, %lanes[%v65] : !lanes
      %v66 = arith.xori %v27, %v43 : i64
      %v67 = arith.shli %v66, %v16 : i64
      %v68 = arith.subi %c64_i64, %v16 : i64
      %v69 = arith.andi %v68, %c63_i64 : i64
      %v70 = arith.shrui %v66, %v69 : i64
      %v71 = arith.ori %v67, %v70 : i64
      %v72 = arith.addi %v50, %c1 : index
      %v73 = arith.remui %v72, %c5 : index
      %v74 = arith.muli %v73, %c161 : index
      %v75 = arith.addi %v52, %v74 : index
      %v76 = arith.addi %v75, %c2 : index
      memref.store %v71, %lanes[%v76] : !lanes
      %v77 = arith.xori %v28, %v43 : i64
      %v78 = arith.shli %v77, %v19 : i64
      %v79 = arith.subi %c64_i64, %v19 : i64
      %v80 = arith.andi %v79, %c63_i64 : i64
      %v81 = arith.shrui %v77, %v80 : i64
      %v82 = arith.ori %v78, %v81 : i64
      %v83 = arith.addi %v50, %c4 : index
      %v84 = arith.remui %v83, %c5 : index
      %v85 = arith.muli %v84, %c161 : index
      %v86 = arith.addi %v52, %v85 : index
      %v87 = arith.addi %v86, %c3 : index
      memref.store %v82, %lanes[%v87] : !lanes
      %v88 = arith.xori %v29, %v43 : i64
      %v89 = arith.shli %v88, %v22 : i64
      %v90 = arith.subi %c64_i64, %v22 : i64
      %v91 = arith.andi %v90, %c63_i64 : i64
      %v92 = arith.shrui %v88, %v91 : i64
      %v93 = arith.ori %v89, %v92 : i64
      %v94 = arith.addi %v50, %c2 : index
      %v95 = arith.remui %v94, %c5 : index
      %v96 = arith.muli %v95, %c161 : index
      %v97 = arith.addi %v52, %v96 : index
      %v98 = arith.addi %v97, %c4 : index
      memref.store %v93, %lanes[%v98] : !lanes
      gpu.barrier
      %v99 = arith.addi %v52, %v2 : index
      %v100 = memref.load %lanes[%v99] : !lanes
      %v101 = arith.addi %v52, %v35 : index
      %v102 = memref.load %lanes[%v101] : !lanes
      %v103 = arith.xori %v102, %cm1_i64 : i64
      %v104 = arith.addi %v2, %c2 : index
      %v105 = arith.remui %v104, %c5 : index
      %v106 = arith.addi %v52, %v105 : index
      %v107 = memref.load %lanes[%v106] : !lanes
      %v108 = arith.andi %v103, %v107 : i64
      %v109 = arith.xori %v100, %v108 : i64
      %v110 = arith.addi %v99, %c161 : index
      %v111 = memref.load %lanes[%v110] : !lanes
      %v112 = arith.addi %v101, %c161 : index
      %v113 = memref.load %lanes[%v112] : !lanes
      %v114 = arith.xori %v113, %cm1_i64 : i64
      %v115 = arith.addi %v106, %c161 : index
      %v116 = memref.load %lanes[%v115] : !lanes
      %v117 = arith.andi %v114, %v116 : i64
      %v118 = arith.xori %v111, %v117 : i64
      %v119 = arith.addi %v99, %c322 : index
      %v120 = memref.load %lanes[%v119] : !lanes
      %v121 = arith.addi %v101, %c322 : index
      %v122 = memref.load %lanes[%v121] : !lanes
      %v123 = arith.xori %v122, %cm1_i64 : i64
      %v124 = arith.addi %v106, %c322 : index
      %v125 = memref.load %lanes[%v124] : !lanes
      %v126 = arith.andi %v123, %v125 : i64
      %v127 = arith.xori %v120, %v126 : i64
      %v128 = arith.addi %v99, %c483 : index
      %v129 = memref.load %lanes[%v128] : !lanes
      %v130 = arith.addi %v101, %c483 : index
      %v131 = memref.load %lanes[%v130] : !lanes
      %v132 = arith.xori %v131, %cm1_i64 : i64
      %v133 = arith.addi %v106, %c483 : index
      %v134 = memref.load %lanes[%v133] : !lanes
      %v135 = arith.andi %v132, %v134 : i64
      %v136 = arith.xori %v129, %v135 : i64
      %v137 = arith.addi %v99, %c644 : index
      %v138 = memref.load %lanes[%v137] : !lanes
      %v139 = arith.addi %v101, %c644 : index
      %v140 = memref.load %lanes[%v139] : !lanes
      %v141 = arith.xori %v140, %cm1_i64 : i64
      %v142 = arith.addi %v106, %c644 : index
      %v143 = memref.load %lanes[%v142] : !lanes
      %v144 = arith.andi %v141, %v143 : i64
      %v145 = arith.xori %v138, %v144 : i64
      %v146 = arith.cmpi eq, %v2, %c0 : index
      %v147 = memref.load %constants[%v23] : !constants
      %v148 = arith.select %v146, %v147, %c0_i64 : i64
      %v149 = arith.xori %v109, %v148 : i64
      scf.yield %v149, %v118, %v127, %v136, %v145 : i64, i64, i64, i64, i64
    }
    memref.store %v24#0, %out[%bx, %c0, %tx] : !out
    memref.store %v24#1, %out[%bx, %c1, %tx] : !out
    memref.store %v24#2, %out[%bx, %c2, %tx] : !out
    memref.store %v24#3, %out[%bx, %c3, %tx] : !out
    memref.store %v24#4, %out[%bx, %c4, %tx] : !out
    gpu.return
  }
}
