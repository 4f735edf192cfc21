// Products of 672-bit integers in 24 limbs of 28 bits, by product scanning: a pair of numbers for each thread.
!x = memref<8192x1536xi32>
!y = memref<8192x1536xi32>
!out = memref<8192x3072xi32>
!lhs = memref<64x24xi32, #gpu.address_space<workgroup>>
!rhs = memref<64x24xi32, #gpu.address_space<workgroup>>
!prod = memref<64x48xi32, #gpu.address_space<workgroup>>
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
    %c0_i64 = arith.constant 0 : i64
    %c24 = arith.constant 24 : index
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
      %v18 = arith.muli %v5, %c4 : index
      %v19 = vector.from_elements %v14, %v15, %v16, %v17 : vector<4xi32>
      vector.store %v19, %lhs[%v4, %v18] {alignment = 16} : !lhs, vector<4xi32>
    } {loop_annotation = #unrolled}
    scf.for %v20 = %c0 to %c6 step %c1 {
      %v21 = arith.muli %v20, %c64 : index
      %v22 = arith.addi %tx, %v21 : index
      %v23 = arith.divui %v22, %c6 : index
      %v24 = arith.remui %v22, %c6 : index
      %v25 = arith.muli %tx, %c4 : index
      %v26 = arith.muli %v20, %c256 : index
      %v27 = arith.addi %v25, %v26 : index
      %v28 = vector.load %y[%bx, %v27] {alignment = 16} : !y, vector<4xi32>
      %v29 = vector.extract %v28[0] : i32 from vector<4xi32>
      %v30 = vector.extract %v28[1] : i32 from vector<4xi32>
      %v31 = vector.extract %v28[2] : i32 from vector<4xi32>
      %v32 = vector.extract %v28[3] : i32 from vector<4xi32>
      %v33 = arith.andi %v29, %c268435455_i32 : i32
      %v34 = arith.andi %v30, %c268435455_i32 : i32
      %v35 = arith.andi %v31, %c268435455_i32 : i32
      %v36 = arith.andi %v32, %c268435455_i32 : i32
      %v37 = arith.muli %v24, %c4 : index
      %v38 = vector.from_elements %v33, %v34, %v35, %v36 : vector<4xi32>
      vector.store %v38, %rhs[%v23, %v37] {alignment = 16} : !rhs, vector<4xi32>
    } {loop_annotation = #unrolled}
    gpu.barrier
    %v40:1 = scf.for %v39 = %c0 to %c24 step %c1 iter_args(%v41 = %c0_i64) -> (i64) {
      %v43 = arith.addi %v39, %c1 : index
      %v44:1 = scf.for %v42 = %c0 to %v43 step %c1 iter_args(%v45 = %v41) -> (i64) {
        %v46 = memref.load %lhs[%tx, %v42] : !lhs
        %v47 = arith.extui %v46 : i32 to i64
        %v48 = arith.subi %v39, %v42 : index
        %v49 = memref.load %rhs[%tx, %v48] : !rhs
        %v50 = arith.extui %v49 : i32 to i64
        %v51 = arith.muli %v47, %v50 : i64
        %v52 = arith.addi %v45, %v51 : i64
        scf.yield %v52 : i64
      }
      %v53 = arith.trunci %v44#0 : i64 to i32
      %v54 = arith.andi %v53, %c268435455_i32 : i32
      memref.store %v54, %prod[%tx, %v39] : !prod
      %v55 = arith.shrui %v44#0, %c28_i64 : i64
      scf.yield %v55 : i64
    }
    %v57:1 = scf.for %v56 = %c0 to %c24 step %c1 iter_args(%v58 = %v40#0) -> (i64) {
      %v60 = arith.addi %v56, %c1 : index
      %v61:1 = scf.for %v59 = %v60 to %c24 step %c1 iter_args(%v62 = %v58) -> (i64) {
        %v63 = memref.load %lhs[%tx, %v59] : !lhs
        %v64 = arith.extui %v63 : i32 to i64
        %v65 = arith.subi %v56, %v59 : index
        %v66 = arith.addi %v65, %c24 : index
        %v67 = memref.load %rhs[%tx, %v66] : !rhs
        %v68 = arith.extui %v67 : i32 to i64
        %v69 = arith.muli %v64, %v68 : i64
        %v70 = arith.addi %v62, %v69 : i64
        scf.yield %v70 : i64
      }
      %v71 = arith.trunci %v61#0 : i64 to i32
      %v72 = arith.andi %v71, %c268435455_i32 : i32
      %v73 = arith.addi %v56, %c24 : index
      memref.store %v72, %prod[%tx, %v73] : !prod
      %v74 = arith.shrui %v61#0, %c28_i64 : i64
      scf.yield %v74 : i64
    }
    gpu.barrier
    scf.for %v75 = %c0 to %c12 step %c1 {
      %v76 = arith.muli %v75, %c64 : index
      %v77 = arith.addi %tx, %v76 : index
      %v78 = arith.divui %v77, %c12 : index
      %v79 = arith.remui %v77, %c12 : index
      %v80 = arith.muli %v79, %c4 : index
      %v81 = vector.load %prod[%v78, %v80] {alignment = 16} : !prod, vector<4xi32>
      %v86 = arith.muli %tx, %c4 : index
      %v87 = arith.muli %v75, %c256 : index
      %v88 = arith.addi %v86, %v87 : index
      vector.store %v81, %out[%bx, %v88] {alignment = 16} : !out, vector<4xi32>
    } {loop_annotation = #unrolled}
    gpu.return
  }
}
