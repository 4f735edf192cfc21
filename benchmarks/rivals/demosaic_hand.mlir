// Malvar demosaicing of a 32x128 Bayer tile with its halo, to NV12: a thread makes a 2x2 quad at a time.
// By hand: the natural rows, read 8 bytes at a time.
!in = memref<30720x4896xi8>
!luma = memref<30720x32x128xi8>
!chroma = memref<30720x16x128xi8>
!raw = memref<4896xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @demosaic(%in: !in {llvm.noalias}, %luma: !luma {llvm.noalias}, %chroma: !chroma {llvm.noalias})
      workgroup(%raw: !raw) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 30720, 1, 1>} {
    %tx = gpu.thread_id x
    %bx = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c5 = arith.constant 5 : index
    %c1 = arith.constant 1 : index
    %c256 = arith.constant 256 : index
    %c1224 = arith.constant 1224 : index
    %c34 = arith.constant 34 : index
    %c4 = arith.constant 4 : index
    %c1024 = arith.constant 1024 : index
    %c136 = arith.constant 136 : index
    %c6 = arith.constant 6 : index
    %c63 = arith.constant 63 : index
    %c1088 = arith.constant 1088 : index
    %c272 = arith.constant 272 : index
    %c2 = arith.constant 2 : index
    %c139 = arith.constant 139 : index
    %c140 = arith.constant 140 : index
    %c142 = arith.constant 142 : index
    %c274 = arith.constant 274 : index
    %c276 = arith.constant 276 : index
    %c278 = arith.constant 278 : index
    %c410 = arith.constant 410 : index
    %c412 = arith.constant 412 : index
    %c414 = arith.constant 414 : index
    %c547 = arith.constant 547 : index
    %c548 = arith.constant 548 : index
    %c550 = arith.constant 550 : index
    %c684 = arith.constant 684 : index
    %c0_5_f32 = arith.constant 5.000000000e-01 : f32
    %c0_25_f32 = arith.constant 2.500000000e-01 : f32
    %cm0_125_f32 = arith.constant -1.250000000e-01 : f32
    %c0_75_f32 = arith.constant 7.500000000e-01 : f32
    %cm0_1875_f32 = arith.constant -1.875000000e-01 : f32
    %c0_299_f32 = arith.constant 2.990000000e-01 : f32
    %c0_587_f32 = arith.constant 5.870000000e-01 : f32
    %c0_114_f32 = arith.constant 1.140000000e-01 : f32
    %c0_0_f32 = arith.constant 0.000000000e+00 : f32
    %c255_0_f32 = arith.constant 2.550000000e+02 : f32
    %c0_625_f32 = arith.constant 6.250000000e-01 : f32
    %c0_0625_f32 = arith.constant 6.250000000e-02 : f32
    %c8 = arith.constant 8 : index
    %cm0_169_f32 = arith.constant -1.690000000e-01 : f32
    %c128_0_f32 = arith.constant 1.280000000e+02 : f32
    %cm0_331_f32 = arith.constant -3.310000000e-01 : f32
    %cm0_419_f32 = arith.constant -4.190000000e-01 : f32
    %cm0_081_f32 = arith.constant -8.100000000e-02 : f32
    scf.for %v1 = %c0 to %c5 step %c1 {
      %v2 = arith.muli %v1, %c256 : index
      %v3 = arith.addi %tx, %v2 : index
      %v4 = arith.cmpi ult, %v3, %c1224 : index
      scf.if %v4 {
        %v5 = arith.divui %v3, %c34 : index
        %v6 = arith.remui %v3, %c34 : index
        %v7 = arith.muli %tx, %c4 : index
        %v8 = arith.muli %v1, %c1024 : index
        %v9 = arith.addi %v7, %v8 : index
        %v10 = vector.load %in[%bx, %v9] {alignment = 4} : !in, vector<4xi8>
        %v11 = vector.extract %v10[0] : i8 from vector<4xi8>
        %v12 = vector.extract %v10[1] : i8 from vector<4xi8>
        %v13 = vector.extract %v10[2] : i8 from vector<4xi8>
        %v14 = vector.extract %v10[3] : i8 from vector<4xi8>
        %v15 = arith.uitofp %v11 : i8 to f32
        %v16 = arith.uitofp %v12 : i8 to f32
        %v17 = arith.uitofp %v13 : i8 to f32
        %v18 = arith.uitofp %v14 : i8 to f32
        %v19 = arith.muli %v5, %c136 : index
        %v20 = arith.muli %v6, %c4 : index
        %v21 = arith.addi %v19, %v20 : index
        %v22 = vector.from_elements %v15, %v16, %v17, %v18 : vector<4xf32>
        vector.store %v22, %raw[%v21] {alignment = 16} : !raw, vector<4xf32>
      }
    } {loop_annotation = #unrolled}
    gpu.barrier
    scf.for %v23 = %c0 to %c4 step %c1 {
      %v24 = arith.shrui %tx, %c6 : index
      %v25 = arith.andi %tx, %c63 : index
      %v26 = arith.muli %v23, %c1088 : index
      %v27 = arith.muli %v24, %c272 : index
      %v28 = arith.addi %v26, %v27 : index
      %v29 = arith.muli %v25, %c2 : index
      %v30 = arith.addi %v28, %v29 : index
      %v31 = arith.addi %v30, %c4 : index
      %v32 = vector.load %raw[%v31] {alignment = 8} : !raw, vector<2xf32>
      %v33 = vector.extract %v32[0] : f32 from vector<2xf32>
      %v34 = vector.extract %v32[1] : f32 from vector<2xf32>
      %v35 = arith.addi %v30, %c139 : index
      %v36 = memref.load %raw[%v35] : !raw
      %v37 = arith.addi %v30, %c140 : index
      %v38 = vector.load %raw[%v37] {alignment = 8} : !raw, vector<2xf32>
      %v39 = vector.extract %v38[0] : f32 from vector<2xf32>
      %v40 = vector.extract %v38[1] : f32 from vector<2xf32>
      %v41 = arith.addi %v30, %c142 : index
      %v42 = memref.load %raw[%v41] : !raw
      %v43 = arith.addi %v30, %c274 : index
      %v44 = vector.load %raw[%v43] {alignment = 8} : !raw, vector<2xf32>
      %v45 = vector.extract %v44[0] : f32 from vector<2xf32>
      %v46 = vector.extract %v44[1] : f32 from vector<2xf32>
      %v47 = arith.addi %v30, %c276 : index
      %v48 = vector.load %raw[%v47] {alignment = 8} : !raw, vector<2xf32>
      %v49 = vector.extract %v48[0] : f32 from vector<2xf32>
      %v50 = vector.extract %v48[1] : f32 from vector<2xf32>
      %v51 = arith.addi %v30, %c278 : index
      %v52 = vector.load %raw[%v51] {alignment = 8} : !raw, vector<2xf32>
      %v53 = vector.extract %v52[0] : f32 from vector<2xf32>
      %v54 = vector.extract %v52[1] : f32 from vector<2xf32>
      %v55 = arith.addi %v30, %c410 : index
      %v56 = vector.load %raw[%v55] {alignment = 8} : !raw, vector<2xf32>
      %v57 = vector.extract %v56[0] : f32 from vector<2xf32>
      %v58 = vector.extract %v56[1] : f32 from vector<2xf32>
      %v59 = arith.addi %v30, %c412 : index
      %v60 = vector.load %raw[%v59] {alignment = 8} : !raw, vector<2xf32>
      %v61 = vector.extract %v60[0] : f32 from vector<2xf32>
      %v62 = vector.extract %v60[1] : f32 from vector<2xf32>
      %v63 = arith.addi %v30, %c414 : index
      %v64 = vector.load %raw[%v63] {alignment = 8} : !raw, vector<2xf32>
      %v65 = vector.extract %v64[0] : f32 from vector<2xf32>
      %v66 = vector.extract %v64[1] : f32 from vector<2xf32>
      %v67 = arith.addi %v30, %c547 : index
      %v68 = memref.load %raw[%v67] : !raw
      %v69 = arith.addi %v30, %c548 : index
      %v70 = vector.load %raw[%v69] {alignment = 8} : !raw, vector<2xf32>
      %v71 = vector.extract %v70[0] : f32 from vector<2xf32>
      %v72 = vector.extract %v70[1] : f32 from vector<2xf32>
      %v73 = arith.addi %v30, %c550 : index
      %v74 = memref.load %raw[%v73] : !raw
      %v75 = arith.addi %v30, %c684 : index
      %v76 = vector.load %raw[%v75] {alignment = 8} : !raw, vector<2xf32>
      %v77 = vector.extract %v76[0] : f32 from vector<2xf32>
      %v78 = vector.extract %v76[1] : f32 from vector<2xf32>
      %v79 = arith.addf %v46, %v50 : f32
      %v80 = arith.addf %v39, %v61 : f32
      %v81 = arith.addf %v45, %v53 : f32
      %v82 = arith.addf %v33, %v71 : f32
      %v83 = arith.addf %v36, %v58 : f32
      %v84 = arith.addf %v40, %v62 : f32
      %v85 = arith.addf %v83, %v84 : f32
      %v86 = arith.addf %v79, %v80 : f32
      %v87 = arith.addf %v81, %v82 : f32
      %v88 = arith.mulf %v49, %c0_5_f32 : f32
      %v89 = math.fma %v86, %c0_25_f32, %v88 : f32
      %v90 = math.fma %v87, %cm0_125_f32, %v89 : f32
      %v91 = arith.mulf %v49, %c0_75_f32 : f32
      %v92 = math.fma %v85, %c0_25_f32, %v91 : f32
      %v93 = math.fma %v87, %cm0_1875_f32, %v92 : f32
      %v94 = arith.mulf %v49, %c0_299_f32 : f32
      %v95 = math.fma %v90, %c0_587_f32, %v94 : f32
      %v96 = math.fma %v93, %c0_114_f32, %v95 : f32
      %v97 = arith.maxnumf %v96, %c0_0_f32 : f32
      %v98 = arith.minnumf %v97, %c255_0_f32 : f32
      %v99 = arith.fptosi %v98 : f32 to i32
      %v100 = arith.addf %v49, %v53 : f32
      %v101 = arith.addf %v46, %v54 : f32
      %v102 = arith.addf %v34, %v72 : f32
      %v103 = arith.addf %v42, %v65 : f32
      %v104 = arith.addf %v80, %v103 : f32
      %v105 = arith.addf %v104, %v101 : f32
      %v106 = arith.mulf %v50, %c0_625_f32 : f32
      %v107 = math.fma %v100, %c0_5_f32, %v106 : f32
      %v108 = math.fma %v105, %cm0_125_f32, %v107 : f32
      %v109 = math.fma %v102, %c0_0625_f32, %v108 : f32
      %v110 = arith.addf %v104, %v102 : f32
      %v111 = math.fma %v84, %c0_5_f32, %v106 : f32
      %v112 = math.fma %v110, %cm0_125_f32, %v111 : f32
      %v113 = math.fma %v101, %c0_0625_f32, %v112 : f32
      %v114 = arith.mulf %v109, %c0_299_f32 : f32
      %v115 = math.fma %v50, %c0_587_f32, %v114 : f32
      %v116 = math.fma %v113, %c0_114_f32, %v115 : f32
      %v117 = arith.maxnumf %v116, %c0_0_f32 : f32
      %v118 = arith.minnumf %v117, %c255_0_f32 : f32
      %v119 = arith.fptosi %v118 : f32 to i32
      %v120 = arith.trunci %v99 : i32 to i8
      %v121 = arith.trunci %v119 : i32 to i8
      %v122 = arith.muli %v23, %c8 : index
      %v123 = arith.muli %v24, %c2 : index
      %v124 = arith.addi %v122, %v123 : index
      %v125 = vector.from_elements %v120, %v121 : vector<2xi8>
      vector.store %v125, %luma[%bx, %v124, %v29] {alignment = 2} : !luma, vector<2xi8>
      %v126 = arith.addf %v58, %v62 : f32
      %v127 = arith.addf %v49, %v71 : f32
      %v128 = arith.addf %v57, %v65 : f32
      %v129 = arith.addf %v39, %v77 : f32
      %v130 = arith.addf %v46, %v68 : f32
      %v131 = arith.addf %v50, %v72 : f32
      %v132 = arith.addf %v130, %v131 : f32
      %v133 = arith.addf %v132, %v128 : f32
      %v134 = arith.mulf %v61, %c0_625_f32 : f32
      %v135 = math.fma %v126, %c0_5_f32, %v134 : f32
      %v136 = math.fma %v133, %cm0_125_f32, %v135 : f32
      %v137 = math.fma %v129, %c0_0625_f32, %v136 : f32
      %v138 = arith.addf %v132, %v129 : f32
      %v139 = math.fma %v127, %c0_5_f32, %v134 : f32
      %v140 = math.fma %v138, %cm0_125_f32, %v139 : f32
      %v141 = math.fma %v128, %c0_0625_f32, %v140 : f32
      %v142 = arith.mulf %v141, %c0_299_f32 : f32
      %v143 = math.fma %v61, %c0_587_f32, %v142 : f32
      %v144 = math.fma %v137, %c0_114_f32, %v143 : f32
      %v145 = arith.maxnumf %v144, %c0_0_f32 : f32
      %v146 = arith.minnumf %v145, %c255_0_f32 : f32
      %v147 = arith.fptosi %v146 : f32 to i32
      %v148 = arith.addf %v61, %v65 : f32
      %v149 = arith.addf %v58, %v66 : f32
      %v150 = arith.addf %v40, %v78 : f32
      %v151 = arith.addf %v53, %v74 : f32
      %v152 = arith.addf %v127, %v151 : f32
      %v153 = arith.addf %v148, %v131 : f32
      %v154 = arith.addf %v149, %v150 : f32
      %v155 = arith.mulf %v62, %c0_5_f32 : f32
      %v156 = math.fma %v153, %c0_25_f32, %v155 : f32
      %v157 = math.fma %v154, %cm0_125_f32, %v156 : f32
      %v158 = arith.mulf %v62, %c0_75_f32 : f32
      %v159 = math.fma %v152, %c0_25_f32, %v158 : f32
      %v160 = math.fma %v154, %cm0_1875_f32, %v159 : f32
      %v161 = arith.mulf %v160, %c0_299_f32 : f32
      %v162 = math.fma %v157, %c0_587_f32, %v161 : f32
      %v163 = math.fma %v62, %c0_114_f32, %v162 : f32
      %v164 = arith.maxnumf %v163, %c0_0_f32 : f32
      %v165 = arith.minnumf %v164, %c255_0_f32 : f32
      %v166 = arith.fptosi %v165 : f32 to i32
      %v167 = arith.trunci %v147 : i32 to i8
      %v168 = arith.trunci %v166 : i32 to i8
      %v169 = arith.addi %v124, %c1 : index
      %v170 = vector.from_elements %v167, %v168 : vector<2xi8>
      vector.store %v170, %luma[%bx, %v169, %v29] {alignment = 2} : !luma, vector<2xi8>
      %v171 = math.fma %v49, %cm0_169_f32, %c128_0_f32 : f32
      %v172 = math.fma %v90, %cm0_331_f32, %v171 : f32
      %v173 = math.fma %v93, %c0_5_f32, %v172 : f32
      %v174 = arith.maxnumf %v173, %c0_0_f32 : f32
      %v175 = arith.minnumf %v174, %c255_0_f32 : f32
      %v176 = arith.fptosi %v175 : f32 to i32
      %v177 = math.fma %v49, %c0_5_f32, %c128_0_f32 : f32
      %v178 = math.fma %v90, %cm0_419_f32, %v177 : f32
      %v179 = math.fma %v93, %cm0_081_f32, %v178 : f32
      %v180 = arith.maxnumf %v179, %c0_0_f32 : f32
      %v181 = arith.minnumf %v180, %c255_0_f32 : f32
      %v182 = arith.fptosi %v181 : f32 to i32
      %v183 = arith.trunci %v176 : i32 to i8
      %v184 = arith.trunci %v182 : i32 to i8
      %v185 = arith.muli %v23, %c4 : index
      %v186 = arith.addi %v185, %v24 : index
      %v187 = vector.from_elements %v183, %v184 : vector<2xi8>
      vector.store %v187, %chroma[%bx, %v186, %v29] {alignment = 2} : !chroma, vector<2xi8>
    }
    gpu.return
  }
}
