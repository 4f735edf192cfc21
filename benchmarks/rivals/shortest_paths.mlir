// Floyd-Warshall on graphs of 32 vertices: a thread keeps eight distances of a row, and publishes those that improve.
!in = memref<24576x1024xi8>
!out = memref<24576x1024xi16>
!dist = memref<32x32xi32, #gpu.address_space<workgroup>>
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
    %c4 = arith.constant 4 : index
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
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
    %v21 = arith.muli %v2, %c8 : index
    %v22 = vector.from_elements %v13, %v14, %v15, %v16 : vector<4xi32>
    vector.store %v22, %dist[%v1, %v21] {alignment = 16} : !dist, vector<4xi32>
    %v23 = arith.addi %v21, %c4 : index
    %v24 = vector.from_elements %v17, %v18, %v19, %v20 : vector<4xi32>
    vector.store %v24, %dist[%v1, %v23] {alignment = 16} : !dist, vector<4xi32>
    gpu.barrier
    %v26:8 = scf.for %v25 = %c0 to %c32 step %c1 iter_args(%v27 = %v13, %v28 = %v14, %v29 = %v15, %v30 = %v16, %v31 = %v17, %v32 = %v18, %v33 = %v19, %v34 = %v20) -> (i32, i32, i32, i32, i32, i32, i32, i32) {
      %v35 = memref.load %dist[%v1, %v25] : !dist
      %v36 = memref.load %dist[%v25, %v21] : !dist
      %v37 = arith.addi %v21, %c1 : index
      %v38 = memref.load %dist[%v25, %v37] : !dist
      %v39 = arith.addi %v21, %c2 : index
      %v40 = memref.load %dist[%v25, %v39] : !dist
      %v41 = arith.addi %v21, %c3 : index
      %v42 = memref.load %dist[%v25, %v41] : !dist
      %v43 = memref.load %dist[%v25, %v23] : !dist
      %v44 = arith.addi %v21, %c5 : index
      %v45 = memref.load %dist[%v25, %v44] : !dist
      %v46 = arith.addi %v21, %c6 : index
      %v47 = memref.load %dist[%v25, %v46] : !dist
      %v48 = arith.addi %v21, %c7 : index
      %v49 = memref.load %dist[%v25, %v48] : !dist
      %v50 = arith.addi %v35, %v36 : i32
      %v51 = arith.cmpi slt, %v50, %v27 : i32
      scf.if %v51 {
        memref.store %v50, %dist[%v1, %v21] : !dist
      }
      %v52 = arith.minsi %v50, %v27 : i32
      %v53 = arith.addi %v35, %v38 : i32
      %v54 = arith.cmpi slt, %v53, %v28 : i32
      scf.if %v54 {
        memref.store %v53, %dist[%v1, %v37] : !dist
      }
      %v55 = arith.minsi %v53, %v28 : i32
      %v56 = arith.addi %v35, %v40 : i32
      %v57 = arith.cmpi slt, %v56, %v29 : i32
      scf.if %v57 {
        memref.store %v56, %dist[%v1, %v39] : !dist
      }
      %v58 = arith.minsi %v56, %v29 : i32
      %v59 = arith.addi %v35, %v42 : i32
      %v60 = arith.cmpi slt, %v59, %v30 : i32
      scf.if %v60 {
        memref.store %v59, %dist[%v1, %v41] : !dist
      }
      %v61 = arith.minsi %v59, %v30 : i32
      %v62 = arith.addi %v35, %v43 : i32
      %v63 = arith.cmpi slt, %v62, %v31 : i32
      scf.if %v63 {
        memref.store %v62, %dist[%v1, %v23] : !dist
      }
      %v64 = arith.minsi %v62, %v31 : i32
      %v65 = arith.addi %v35, %v45 : i32
      %v66 = arith.cmpi slt, %v65, %v32 : i32
      scf.if %v66 {
        memref.store %v65, %dist[%v1, %v44] : !dist
      }
      %v67 = arith.minsi %v65, %v32 : i32
      %v68 = arith.addi %v35, %v47 : i32
      %v69 = arith.cmpi slt, %v68, %v33 : i32
      scf.if %v69 {
        memref.store %v68, %dist[%v1, %v46] : !dist
      }
      %v70 = arith.minsi %v68, %v33 : i32
      %v71 = arith.addi %v35, %v49 : i32
      %v72 = arith.cmpi slt, %v71, %v34 : i32
      scf.if %v72 {
        memref.store %v71, %dist[%v1, %v48] : !dist
      }
      %v73 = arith.minsi %v71, %v34 : i32
      gpu.barrier
      scf.yield %v52, %v55, %v58, %v61, %v64, %v67, %v70, %v73 : i32, i32, i32, i32, i32, i32, i32, i32
    }
    %v74 = arith.trunci %v26#0 : i32 to i16
    %v75 = arith.trunci %v26#1 : i32 to i16
    %v76 = arith.trunci %v26#2 : i32 to i16
    %v77 = arith.trunci %v26#3 : i32 to i16
    %v78 = arith.trunci %v26#4 : i32 to i16
    %v79 = arith.trunci %v26#5 : i32 to i16
    %v80 = arith.trunci %v26#6 : i32 to i16
    %v81 = arith.trunci %v26#7 : i32 to i16
    %v82 = vector.from_elements %v74, %v75, %v76, %v77, %v78, %v79, %v80, %v81 : vector<8xi16>
    vector.store %v82, %out[%bx, %v3] {alignment = 16} : !out, vector<8xi16>
    gpu.return
  }
}
