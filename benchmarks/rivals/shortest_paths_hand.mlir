// Floyd-Warshall on graphs of 32 vertices: a thread keeps eight distances of a row, and publishes those that improve.
// By hand: rows of 33.
!in = memref<24576x1024xi8>
!out = memref<24576x1024xi16>
!dist = memref<1056xi32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @shortest_paths(%in: !in {llvm.noalias}, %out: !out {llvm.noalias})
      workgroup(%dist: !dist) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 24576, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %c33 = arith.constant 33 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %v1 = arith.shrui %tx, %c2 : index
    %v2 = arith.andi %tx, %c3 : index
    %v3 = arith.muli %tx, %c8 : index
    %v4 = vector.load %in[%bx, %v3] {alignment = 8} : !in, vector<8xi8>
    %v5 = vector.extract %v4[0] : i8 from vector<8xi8>
    %v6 = vector.extract %v4[1] : i8 from vector<8xi8>
    %v7 = vector.extract %v4[2] : i8 from vector<8xi8>
    %v8 = vector.extract %v4[3] : i8 from vector<8xi8>
    %v9 = vector.extract %v4[4] : i8 from vector<8xi8>
    %v10 = vector.extract %v4[5] : i8 from vector<8xi8>
    %v11 = vector.extract %v4[6] : i8 from vector<8xi8>
    %v12 = vector.extract %v4[7] : i8 from vector<8xi8>
    %v13 = arith.extui %v5 : i8 to i32
    %v14 = arith.extui %v6 : i8 to i32
    %v15 = arith.extui %v7 : i8 to i32
    %v16 = arith.extui %v8 : i8 to i32
    %v17 = arith.extui %v9 : i8 to i32
    %v18 = arith.extui %v10 : i8 to i32
    %v19 = arith.extui %v11 : i8 to i32
    %v20 = arith.extui %v12 : i8 to i32
    %v21 = arith.muli %v1, %c33 : index
    %v22 = arith.muli %v2, %c8 : index
    %v23 = arith.addi %v21, %v22 : index
    memref.store %v13, %dist[%v23] : !dist
    %v24 = arith.addi %v23, %c1 : index
    memref.store %v14, %dist[%v24] : !dist
    %v25 = arith.addi %v23, %c2 : index
    memref.store %v15, %dist[%v25] : !dist
    %v26 = arith.addi %v23, %c3 : index
    memref.store %v16, %dist[%v26] : !dist
    %v27 = arith.addi %v23, %c4 : index
    memref.store %v17, %dist[%v27] : !dist
    %v28 = arith.addi %v23, %c5 : index
    memref.store %v18, %dist[%v28] : !dist
    %v29 = arith.addi %v23, %c6 : index
    memref.store %v19, %dist[%v29] : !dist
    %v30 = arith.addi %v23, %c7 : index
    memref.store %v20, %dist[%v30] : !dist
    gpu.barrier
    %v32:8 = scf.for %v31 = %c0 to %c32 step %c1 iter_args(%v33 = %v13, %v34 = %v14, %v35 = %v15, %v36 = %v16, %v37 = %v17, %v38 = %v18, %v39 = %v19, %v40 = %v20) -> (i32, i32, i32, i32, i32, i32, i32, i32) {
      %v41 = arith.addi %v21, %v31 : index
      %v42 = memref.load %dist[%v41] : !dist
      %v43 = arith.muli %v31, %c33 : index
      %v44 = arith.addi %v22, %v43 : index
      %v45 = memref.load %dist[%v44] : !dist
      %v46 = arith.addi %v44, %c1 : index
      %v47 = memref.load %dist[%v46] : !dist
      %v48 = arith.addi %v44, %c2 : index
      %v49 = memref.load %dist[%v48] : !dist
      %v50 = arith.addi %v44, %c3 : index
      %v51 = memref.load %dist[%v50] : !dist
      %v52 = arith.addi %v44, %c4 : index
      %v53 = memref.load %dist[%v52] : !dist
      %v54 = arith.addi %v44, %c5 : index
      %v55 = memref.load %dist[%v54] : !dist
      %v56 = arith.addi %v44, %c6 : index
      %v57 = memref.load %dist[%v56] : !dist
      %v58 = arith.addi %v44, %c7 : index
      %v59 = memref.load %dist[%v58] : !dist
      %v60 = arith.addi %v42, %v45 : i32
      %v61 = arith.cmpi slt, %v60, %v33 : i32
      scf.if %v61 {
        memref.store %v60, %dist[%v23] : !dist
      }
      %v62 = arith.minsi %v60, %v33 : i32
      %v63 = arith.addi %v42, %v47 : i32
      %v64 = arith.cmpi slt, %v63, %v34 : i32
      scf.if %v64 {
        memref.store %v63, %dist[%v24] : !dist
      }
      %v65 = arith.minsi %v63, %v34 : i32
      %v66 = arith.addi %v42, %v49 : i32
      %v67 = arith.cmpi slt, %v66, %v35 : i32
      scf.if %v67 {
        memref.store %v66, %dist[%v25] : !dist
      }
      %v68 = arith.minsi %v66, %v35 : i32
      %v69 = arith.addi %v42, %v51 : i32
      %v70 = arith.cmpi slt, %v69, %v36 : i32
      scf.if %v70 {
        memref.store %v69, %dist[%v26] : !dist
      }
      %v71 = arith.minsi %v69, %v36 : i32
      %v72 = arith.addi %v42, %v53 : i32
      %v73 = arith.cmpi slt, %v72, %v37 : i32
      scf.if %v73 {
        memref.store %v72, %dist[%v27] : !dist
      }
      %v74 = arith.minsi %v72, %v37 : i32
      %v75 = arith.addi %v42, %v55 : i32
      %v76 = arith.cmpi slt, %v75, %v38 : i32
      scf.if %v76 {
        memref.store %v75, %dist[%v28] : !dist
      }
      %v77 = arith.minsi %v75, %v38 : i32
      %v78 = arith.addi %v42, %v57 : i32
      %v79 = arith.cmpi slt, %v78, %v39 : i32
      scf.if %v79 {
        memref.store %v78, %dist[%v29] : !dist
      }
      %v80 = arith.minsi %v78, %v39 : i32
      %v81 = arith.addi %v42, %v59 : i32
      %v82 = arith.cmpi slt, %v81, %v40 : i32
      scf.if %v82 {
        memref.store %v81, %dist[%v30] : !dist
      }
      %v83 = arith.minsi %v81, %v40 : i32
      gpu.barrier
      scf.yield %v62, %v65, %v68, %v71, %v74, %v77, %v80, %v83 : i32, i32, i32, i32, i32, i32, i32, i32
    }
    %v84 = arith.trunci %v32#0 : i32 to i16
    %v85 = arith.trunci %v32#1 : i32 to i16
    %v86 = arith.trunci %v32#2 : i32 to i16
    %v87 = arith.trunci %v32#3 : i32 to i16
    %v88 = arith.trunci %v32#4 : i32 to i16
    %v89 = arith.trunci %v32#5 : i32 to i16
    %v90 = arith.trunci %v32#6 : i32 to i16
    %v91 = arith.trunci %v32#7 : i32 to i16
    %v92 = vector.from_elements %v84, %v85, %v86, %v87, %v88, %v89, %v90, %v91 : vector<8xi16>
    vector.store %v92, %out[%bx, %v3] {alignment = 16} : !out, vector<8xi16>
    gpu.return
  }
}
