// From linalg.matmul to mma.sync: 128x128 results to a block and 64x64 to a warp, with three stages of swizzled
// 128x64 and 64x128 tiles, which cp.async fills two iterations ahead. Ragged tiles are padded with zeros.
!op = !transform.any_op
!count = !transform.param<i64>
#chunks_of_8 = #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %module = transform.include @bufferize failures(propagate) (%root) : (!op) -> !op
    %host = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.include @distribute failures(propagate) (%host) : (!op) -> ()
    %mapped = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    %vectorized = transform.include @vectorize failures(propagate) (%mapped) : (!op) -> !op
    %expanded = transform.swz.expand_copies %vectorized : (!op) -> !op
    // 96 KiB of tiles can only be dynamic shared memory.
    %packed = transform.swz.pack_shared_memory %expanded : (!op) -> !op
    %lowered = transform.swz.lower %packed : (!op) -> !op
    transform.yield
  }

  transform.named_sequence @simplify(%function: !op {transform.readonly}) {
    transform.apply_patterns to %function { transform.apply_patterns.canonicalization } {apply_cse} : !op
    %loops = transform.structured.match interface{LoopLikeInterface} in %function : (!op) -> !op
    transform.apply_licm to %loops : !op
    transform.yield
  }

  transform.named_sequence @bufferize(%root: !op {transform.consumed}) -> !op {
    %whole = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %block, %grid = transform.structured.tile_using_forall %whole tile_sizes [128, 128]
        (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %step, %loop = transform.structured.tile_using_for %block tile_sizes [0, 0, 64] : (!op) -> (!op, !op)

    // A and B always get a tile in shared memory. C gets one only if it is ragged, and keeps it for the whole loop.
    %full, %pads, %back = transform.structured.pad %step pad_to_multiple_of [128, 128, 64]
        {padding_dimensions = [0, 1, 2], padding_values = [0.0 : f16, 0.0 : f16, 0.0 : f32], nofold_flags = [1, 1, 0],
         copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %inner = transform.structured.match ops{["tensor.pad"]} filter_result_type = tensor<128x128xf32> in %root : (!op) -> !op
    %c = transform.structured.hoist_pad %inner by 1 loops : (!op) -> !op
    %ab = transform.structured.match ops{["tensor.pad"]} attributes {nofold} in %root : (!op) -> !op
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } {apply_cse} : !op
    %ab_tiles, %ab_ops = transform.structured.bufferize_to_allocation %ab
        {memory_space = #gpu.address_space<workgroup>, memcpy_op = "linalg.copy"} : !op
    %c_tile, %c_ops = transform.structured.bufferize_to_allocation %c
        {memory_space = #gpu.address_space<workgroup>, memcpy_op = "memref.copy"} : !op
    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true} : (!op) -> !op
    transform.yield %module : !op
  }

  transform.named_sequence @distribute(%host: !op {transform.consumed}) {
    transform.apply_patterns to %host { transform.apply_patterns.canonicalization } {apply_cse} : !op
    %launch = transform.gpu.map_forall_to_blocks %host generate_gpu_launch : (!op) -> !op
    %allocations = transform.structured.match ops{["memref.alloc"]} in %launch : (!op) -> !op
    %encoded = transform.swz.set_encoding %allocations {encoding = #chunks_of_8} : (!op) -> !op
    %copies = transform.swz.convert_copies %launch {alignment = 16} : (!op) -> !op
    // There is no loop if K is 64 or less.
    %loops = transform.structured.match ops{["scf.for"]} in %launch : (!op) -> !op
    transform.swz.pipeline_copies %loops {stages = 3} : (!op) -> ()

    %step = transform.structured.match ops{["linalg.matmul"]} in %launch : (!op) -> !op
    %patch, %warps = transform.structured.tile_using_forall %step tile_sizes [64, 64]
        (mapping = [#gpu.warp<linear_dim_1>, #gpu.warp<linear_dim_0>]) : (!op) -> (!op, !op)
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [128, 1, 1]
        sync_after_distribute = false : (!op) -> !op
    transform.yield
  }

  // Cuts a warp's patch into the fragments of mma.sync, and keeps its sums in registers.
  transform.named_sequence @vectorize(%host: !op {transform.consumed}) -> !op {
    transform.include @simplify failures(propagate) (%host) : (!op) -> ()
    %vectors = transform.structured.vectorize_children_and_apply_patterns %host
        {fold_type_extensions_into_contract} : (!op) -> !op
    transform.apply_patterns to %vectors { transform.apply_patterns.memref.fold_memref_alias_ops } : !op
    transform.include @simplify failures(propagate) (%vectors) : (!op) -> ()
    transform.apply_patterns to %vectors {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
      transform.apply_patterns.gpu.unroll_vectors_subgroup_mma [16, 8, 16]
    } : !op
    transform.include @simplify failures(propagate) (%vectors) : (!op) -> ()
    %hoisted = transform.structured.hoist_redundant_vector_transfers %vectors : (!op) -> !op
    transform.include @simplify failures(propagate) (%hoisted) : (!op) -> ()
    %fragments = transform.apply_registered_pass "convert-vector-to-gpu" with options = {"use-nvgpu" = true}
        to %hoisted : (!op) -> !op
    transform.include @simplify failures(propagate) (%fragments) : (!op) -> ()

    // Each lane has pairs of elements of C. Unless they are said to be aligned, they move one by one.
    %pairs = transform.structured.match ops{["vector.load", "vector.store"]} in %fragments : (!op) -> !op
    %bytes = transform.param.constant 8 : i64 -> !count
    transform.annotate %pairs "alignment" = %bytes : !op, !count
    transform.yield %fragments : !op
  }
}
