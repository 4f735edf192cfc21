// Products of 672-bit integers in 24 limbs of 28 bits, by product scanning: a pair of numbers for each thread.
// By hand: operands in rows of 25, products in rows of 52 that are read 16 bytes at a time.
!x = memref<8192x1536xi32>
!y = memref<8192x1536xi32>
!out = memref<8192x3072xi32>
!lhs = memref<1600xi32, #gpu.address_space<workgroup>>
!rhs = memref<1600xi32, #gpu.address_space<workgroup>>
!prod = memref<3328xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @long_multiply(%x: !x {llvm.noalias}, %y: !y {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%lhs: !lhs, %rhs: !rhs, %prod: !prod) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c4 = arith.constant 4 : index
    %c256 = arith.constant 256 : index
    %c268435455_i32 = arith.constant 268435455 : i32
    %c25 = arith.constant 25 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c0_i64 = arith.constant 0 : i64
    %c24 = arith.constant 24 : index
    %c52 = arith.constant 52 : index
    %c28_i64 = arith.constant 28 : i64
    %c12 = arith.constant 12 : index
    scf.for %v1 = %c0 to %c6 step %c1 {
      %v2 = arith.muli %v1, %c64 : index
      %v3 = arith.addi %tx, %v2 : index
      %v4 = arith.divui %v3, %c6 : index
      %v5 = arith.remui %v3, %c6 : index
      %v6 = arith.muli %tx, %c4 : index
      %v7 = arith.muli %v1, %c256 : index
      %v8 = arith.addi %v6, %v7 : index
      %v9 = vector.load %x[%bx, %v8] {alignment = 16} : !x, vector<4xi32>
      %v10 = vector.extract %v9[0] : i32 from vector<4xi32>
      %v11 = vector.extract %v9[1] : i32 from vector<4xi32>
      %v12 = vector.extract %v9[2] : i32 from vector<4xi32>
      %v13 = vector.extract %v9[3] : i32 from vector<4xi32>
      %v14 = arith.andi %v10, %c268435455_i32 : i32
      %v15 = arith.andi %v11, %c268435455_i32 : i32
      %v16 = arith.andi %v12, %c268435455_i32 : i32
      %v17 = arith.andi %v13, %c268435455_i32 : i32
      %v18 = arith.muli %v4, %c25 : index
      %v19 = arith.muli %v5, %c4 : index
      %v20 = arith.addi %v18, %v19 : index
      memref.store %v14, %lhs[%v20] : !lhs
      %v21 = arith.addi %v20, %c1 : index
      memref.store %v15, %lhs[%v21] : !lhs
      %v22 = arith.addi %v20, %c2 : index
      memref.store %v16, %lhs[%v22] : !lhs
      %v23 = arith.addi %v20, %c3 : index
      memref.store %v17, %lhs[%v23] : !lhs
    } {loop_annotation = #unrolled}
    scf.for %v24 = %c0 to %c6 step %c1 {
      %v25 = arith.muli %v24, %c64 : index
      %v26 = arith.addi %tx, %v25 : index
      %v27 = arith.divui %v26, %c6 : index
      %v28 = arith.remui %v26, %c6 : index
      %v29 = arith.muli %tx, %c4 : index
      %v30 = arith.muli %v24, %c256 : index
      %v31 = arith.addi %v29, %v30 : index
      %v32 = vector.load %y[%bx, %v31] {alignment = 16} : !y, vector<4xi32>
      %v33 = vector.extract %v32[0] : i32 from vector<4xi32>
      %v34 = vector.extract %v32[1] : i32 from vector<4xi32>
      %v35 = vector.extract %v32[2] : i32 from vector<4xi32>
      %v36 = vector.extract %v32[3] : i32 from vector<4xi32>
      %v37 = arith.andi %v33, %c268435455_i32 : i32
      %v38 = arith.andi %v34, %c268435455_i32 : i32
      %v39 = arith.andi %v35, %c268435455_i32 : i32
      %v40 = arith.andi %v36, %c268435455_i32 : i32
      %v41 = arith.muli %v27, %c25 : index
      %v42 = arith.muli %v28, %c4 : index
      %v43 = arith.addi %v41, %v42 : index
      memref.store %v37, %rhs[%v43] : !rhs
      %v44 = arith.addi %v43, %c1 : index
      memref.store %v38, %rhs[%v44] : !rhs
      %v45 = arith.addi %v43, %c2 : index
      memref.store %v39, %rhs[%v45] : !rhs
      %v46 = arith.addi %v43, %c3 : index
      memref.store %v40, %rhs[%v46] : !rhs
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v48:1 = scf.for %v47 = %c0 to %c24 step %c1 iter_args(%v49 = %c0_i64) -> (i64) {
      %v51 = arith.addi %v47, %c1 : index
      %v52:1 = scf.for %v50 = %c0 to %v51 step %c1 iter_args(%v53 = %v49) -> (i64) {
        %v54 = arith.muli %tx, %c25 : index
        %v55 = arith.addi %v54, %v50 : index
        %v56 = memref.load %lhs[%v55] : !lhs
        %v57 = arith.extui %v56 : i32 to i64
        %v58 = arith.addi %v54, %v47 : index
        %v59 = arith.subi %v58, %v50 : index
        %v60 = memref.load %rhs[%v59] : !rhs
        %v61 = arith.extui %v60 : i32 to i64
        %v62 = arith.muli %v57, %v61 : i64
        %v63 = arith.addi %v53, %v62 : i64
        scf.yield %v63 : i64
      }
      %v64 = arith.trunci %v52#0 : i64 to i32
      %v65 = arith.andi %v64, %c268435455_i32 : i32
      %v66 = arith.muli %tx, %c52 : index
      %v67 = arith.addi %v66, %v47 : index
      memref.store %v65, %prod[%v67] : !prod
      %v68 = arith.shrui %v52#0, %c28_i64 : i64
      scf.yield %v68 : i64
    }
    %v70:1 = scf.for %v69 = %c0 to %c24 step %c1 iter_args(%v71 = %v48#0) -> (i64) {
      %v73 = arith.addi %v69, %c1 : index
      %v74:1 = scf.for %v72 = %v73 to %c24 step %c1 iter_args(%v75 = %v71) -> (i64) {
        %v76 = arith.muli %tx, %c25 : index
        %v77 = arith.addi %v76, %v72 : index
        %v78 = memref.load %lhs[%v77] : !lhs
        %v79 = arith.extui %v78 : i32 to i64
        %v80 = arith.addi %v76, %v69 : index
        %v81 = arith.subi %v80, %v72 : index
        %v82 = arith.addi %v81, %c24 : index
        %v83 = memref.load %rhs[%v82] : !rhs
        %v84 = arith.extui %v83 : i32 to i64
        %v85 = arith.muli %v79, %v84 : i64
        %v86 = arith.addi %v75, %v85 : i64
        scf.yield %v86 : i64
      }
      %v87 = arith.trunci %v74#0 : i64 to i32
      %v88 = arith.andi %v87, %c268435455_i32 : i32
      %v89 = arith.muli %tx, %c52 : index
      %v90 = arith.addi %v89, %v69 : index
      %v91 = arith.addi %v90, %c24 : index
      memref.store %v88, %prod[%v91] : !prod
      %v92 = arith.shrui %v74#0, %c28_i64 : i64
      scf.yield %v92 : i64
    }
    gpu.barrier
    scf.for %v93 = %c0 to %c12 step %c1 {
      %v94 = arith.muli %v93, %c64 : index
      %v95 = arith.addi %tx, %v94 : index
      %v96 = arith.divui %v95, %c12 : index
      %v97 = arith.remui %v95, %c12 : index
      %v98 = arith.muli %v96, %c52 : index
      %v99 = arith.muli %v97, %c4 : index
      %v100 = arith.addi %v98, %v99 : index
      %v101 = vector.load %prod[%v100] {alignment = 16} : !prod, vector<4xi32>
      %v106 = arith.muli %tx, %c4 : index
      %v107 = arith.muli %v93, %c256 : index
      %v108 = arith.addi %v106, %v107 : index
      vector.store %v101, %out[%bx, %v108] {alignment = 16} : !out, vector<4xi32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
