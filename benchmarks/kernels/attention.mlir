// softmax(Q K^T / 32) V in windows of 64 tokens with heads of 32 channels, a window for each block.
!array = memref<8192x64x32xf32>
!queries = memref<64x32xf32, #gpu.address_space<workgroup>>
!keys = memref<64x32xf32, #gpu.address_space<workgroup>>
!values = memref<64x32xf32, #gpu.address_space<workgroup>>
!scores = memref<64x64xf32, #gpu.address_space<workgroup>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>
gpu.module @kernels {
  gpu.func @attention(%Q: !array {llvm.noalias}, %K: !array {llvm.noalias}, %V: !array {llvm.noalias},
                      %out: !array {llvm.noalias})
      workgroup(%q: !queries, %k: !keys, %v: !values, %s: !scores) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8192, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %warp_size = arith.constant 32 : i32
    %zero = arith.constant 0.0 : f32
    %lowest = arith.constant 0xFF800000 : f32
    %scale = arith.constant 0.03125 : f32
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %t = gpu.thread_id x
    %window = gpu.block_id x
    affine.for %half = 0 to 2 {
      %token = affine.apply affine_map<(t, h) -> (h * 32 + t floordiv 8)>(%t, %half)
      %channel = affine.apply affine_map<(t) -> (t mod 8 * 4)>(%t)
      %q4 = vector.load %Q[%window, %token, %channel] {alignment = 16} : !array, vector<4xf32>
      %k4 = vector.load %K[%window, %token, %channel] {alignment = 16} : !array, vector<4xf32>
      %v4 = vector.load %V[%window, %token, %channel] {alignment = 16} : !array, vector<4xf32>
      vector.store %q4, %q[%token, %channel] {alignment = 16} : !queries, vector<4xf32>
      vector.store %k4, %k[%token, %channel] {alignment = 16} : !keys, vector<4xf32>
      vector.store %v4, %v[%token, %channel] {alignment = 16} : !values, vector<4xf32>
    }
    gpu.barrier

    // A thread keeps one key in registers, and scores it against 16 queries.
    %key = affine.apply affine_map<(t) -> (t mod 64)>(%t)
    %first = affine.apply affine_map<(t) -> (t floordiv 64)>(%t)
    %own = vector.load %k[%key, %c0] {alignment = 16} : !keys, vector<32xf32>
    scf.for %query = %first to %c64 step %c4 {
      %dot = scf.for %channel = %c0 to %c32 step %c1 iter_args(%partial = %zero) -> f32 {
        %x = memref.load %q[%query, %channel] : !queries
        %y = vector.extract %own[%channel] : f32 from vector<32xf32>
        %next = math.fma %x, %y, %partial : f32
        scf.yield %next : f32
      } {loop_annotation = #unrolled}
      %score = arith.mulf %dot, %scale : f32
      memref.store %score, %s[%query, %key] : !scores
    }
    gpu.barrier

    // Four threads share a row's softmax.
    %row = affine.apply affine_map<(t) -> (t floordiv 4)>(%t)
    %part = affine.apply affine_map<(t) -> (t mod 4)>(%t)
    %max1 = scf.for %n = %c0 to %c16 step %c1 iter_args(%partial = %lowest) -> f32 {
      %col = affine.apply affine_map<(n, p) -> (n * 4 + p)>(%n, %part)
      %score = memref.load %s[%row, %col] : !scores
      %next = arith.maxnumf %partial, %score : f32
      scf.yield %next : f32
    }
    %near_max, %valid0 = gpu.shuffle xor %max1, %one, %warp_size : f32
    %max2 = arith.maxnumf %max1, %near_max : f32
    %far_max, %valid1 = gpu.shuffle xor %max2, %two, %warp_size : f32
    %max = arith.maxnumf %max2, %far_max : f32
    %sum1 = scf.for %n = %c0 to %c16 step %c1 iter_args(%partial = %zero) -> f32 {
      %col = affine.apply affine_map<(n, p) -> (n * 4 + p)>(%n, %part)
      %score = memref.load %s[%row, %col] : !scores
      %below = arith.subf %score, %max : f32
      %weight = math.exp %below : f32
      memref.store %weight, %s[%row, %col] : !scores
      %next = arith.addf %partial, %weight : f32
      scf.yield %next : f32
    }
    %near_sum, %valid2 = gpu.shuffle xor %sum1, %one, %warp_size : f32
    %sum2 = arith.addf %sum1, %near_sum : f32
    %far_sum, %valid3 = gpu.shuffle xor %sum2, %two, %warp_size : f32
    %sum = arith.addf %sum2, %far_sum : f32
    gpu.barrier

    // The same four make the row's output, two runs of four channels each.
    %left = affine.apply affine_map<(p) -> (p * 4)>(%part)
    %right = affine.apply affine_map<(p) -> (p * 4 + 16)>(%part)
    %mix:2 = scf.for %token = %c0 to %c64 step %c1 iter_args(%low = %zeros, %high = %zeros)
        -> (vector<4xf32>, vector<4xf32>) {
      %weight = memref.load %s[%row, %token] : !scores
      %weights = vector.broadcast %weight : f32 to vector<4xf32>
      %v_low = vector.load %v[%token, %left] {alignment = 16} : !values, vector<4xf32>
      %v_high = vector.load %v[%token, %right] {alignment = 16} : !values, vector<4xf32>
      %next_low = math.fma %weights, %v_low, %low : vector<4xf32>
      %next_high = math.fma %weights, %v_high, %high : vector<4xf32>
      scf.yield %next_low, %next_high : vector<4xf32>, vector<4xf32>
    }
    %unit = arith.constant 1.0 : f32
    %inverse = arith.divf %unit, %sum : f32
    %inverses = vector.broadcast %inverse : f32 to vector<4xf32>
    %out_low = arith.mulf %mix#0, %inverses : vector<4xf32>
    %out_high = arith.mulf %mix#1, %inverses : vector<4xf32>
    vector.store %out_low, %out[%window, %row, %left] {alignment = 16} : !array, vector<4xf32>
    vector.store %out_high, %out[%window, %row, %right] {alignment = 16} : !array, vector<4xf32>
    gpu.return
  }
}
