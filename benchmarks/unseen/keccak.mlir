// The Keccak-f[1600] permutation of 32 states: five threads a state, each with a sheet of five lanes.
!in = memref<3072x5x160xi64>
!rotations = memref<5x5xi8>
!constants = memref<24xi64>
!out = memref<3072x5x160xi64>
!lanes = memref<32x5x5xi64, #gpu.address_space<workgroup>>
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
    %cm1_i64 = arith.constant -1 : i64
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
      memref.store %v49, %lanes[%v1, %v51, %c0] : !lanes
      %v52 = arith.xori %v26, %v43 : i64
      %v53 = arith.shli %v52, %v13 : i64
      %v54 = arith.subi %c64_i64, %v13 : i64
      %v55 = arith.andi %v54, %c63_i64 : i64
      %v56 = arith.shrui %v52, %v55 : i64
      %v57 = arith.ori %v53, %v56 : i64
      %v58 = arith.addi %v50, %c3 : index
      %v59 = arith.remui %v58, %c5 : index
      memref.store %v57, %lanes[%v1, %v59, %c1] : !lanes
      %v60 = arith.xori %v27, %v43 : i64
      %v61 = arith.shli %v60, %v16 : i64
      %v62 = arith.subi %c64_i64, %v16 : i64
      %v63 = arith.andi %v62, %c63_i64 : i64
      %v64 = arith.shrui %v60, %v63 : i64
      %v65 = arith.ori %v61, %v64 : i64
      %v66 = arith.addi %v50, %c1 : index
      %v67 = arith.remui %v66, %c5 : index
      memref.store %v65, %lanes[%v1, %v67, %c2] : !lanes
      %v68 = arith.xori %v28, %v43 : i64
      %v69 = arith.shli %v68, %v19 : i64
      %v70 = arith.subi %c64_i64, %v19 : i64
      %v71 = arith.andi %v70, %c63_i64 : i64
      %v72 = arith.shrui %v68, %v71 : i64
      %v73 = arith.ori %v69, %v72 : i64
      %v74 = arith.addi %v50, %c4 : index
      %v75 = arith.remui %v74, %c5 : index
      memref.store %v73, %lanes[%v1, %v75, %c3] : !lanes
      %v76 = arith.xori %v29, %v43 : i64
      %v77 = arith.shli %v76, %v22 : i64
      %v78 = arith.subi %c64_i64, %v22 : i64
      %v79 = arith.andi %v78, %c63_i64 : i64
      %v80 = arith.shrui %v76, %v79 : i64
      %v81 = arith.ori %v77, %v80 : i64
      %v82 = arith.addi %v50, %c2 : index
      %v83 = arith.remui %v82, %c5 : index
      memref.store %v81, %lanes[%v1, %v83, %c4] : !lanes
      gpu.barrier
      %v84 = memref.load %lanes[%v1, %c0, %v2] : !lanes
      %v85 = memref.load %lanes[%v1, %c0, %v35] : !lanes
      %v86 = arith.xori %v85, %cm1_i64 : i64
      %v87 = arith.addi %v2, %c2 : index
      %v88 = arith.remui %v87, %c5 : index
      %v89 = memref.load %lanes[%v1, %c0, %v88] : !lanes
      %v90 = arith.andi %v86, %v89 : i64
      %v91 = arith.xori %v84, %v90 : i64
      %v92 = memref.load %lanes[%v1, %c1, %v2] : !lanes
      %v93 = memref.load %lanes[%v1, %c1, %v35] : !lanes
      %v94 = arith.xori %v93, %cm1_i64 : i64
      %v95 = memref.load %lanes[%v1, %c1, %v88] : !lanes
      %v96 = arith.andi %v94, %v95 : i64
      %v97 = arith.xori %v92, %v96 : i64
      %v98 = memref.load %lanes[%v1, %c2, %v2] : !lanes
      %v99 = memref.load %lanes[%v1, %c2, %v35] : !lanes
      %v100 = arith.xori %v99, %cm1_i64 : i64
      %v101 = memref.load %lanes[%v1, %c2, %v88] : !lanes
      %v102 = arith.andi %v100, %v101 : i64
      %v103 = arith.xori %v98, %v102 : i64
      %v104 = memref.load %lanes[%v1, %c3, %v2] : !lanes
      %v105 = memref.load %lanes[%v1, %c3, %v35] : !lanes
      %v106 = arith.xori %v105, %cm1_i64 : i64
      %v107 = memref.load %lanes[%v1, %c3, %v88] : !lanes
      %v108 = arith.andi %v106, %v107 : i64
      %v109 = arith.xori %v104, %v108 : i64
      %v110 = memref.load %lanes[%v1, %c4, %v2] : !lanes
      %v111 = memref.load %lanes[%v1, %c4, %v35] : !lanes
      %v112 = arith.xori %v111, %cm1_i64 : i64
      %v113 = memref.load %lanes[%v1, %c4, %v88] : !lanes
      %v114 = arith.andi %v112, %v113 : i64
      %v115 = arith.xori %v110, %v114 : i64
      %v116 = arith.cmpi eq, %v2, %c0 : index
      %v117 = memref.load %constants[%v23] : !constants
      %v118 = arith.select %v116, %v117, %c0_i64 : i64
      %v119 = arith.xori %v91, %v118 : i64
      scf.yield %v119, %v97, %v103, %v109, %v115 : i64, i64, i64, i64, i64
    }
    memref.store %v24#0, %out[%bx, %c0, %tx] : !out
    memref.store %v24#1, %out[%bx, %c1, %tx] : !out
    memref.store %v24#2, %out[%bx, %c2, %tx] : !out
    memref.store %v24#3, %out[%bx, %c3, %tx] : !out
    memref.store %v24#4, %out[%bx, %c4, %tx] : !out
    gpu.return
  }
}
