// From linalg.matmul to mma.sync: 128x128 results to a block and 64x64 to a warp, with three stages of swizzled
// 128x64 and 64x128 tiles, which cp.async fills two trips ahead.
!op = !transform.any_op
!value = !transform.any_value
!count = !transform.param<i64>
#rows_of_128_bytes = #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %module = transform.include @bufferize failures(propagate) (%root) : (!op) -> !op
    %host = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.include @distribute failures(propagate) (%host) : (!op) -> ()
    %mapped = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    %vectorized = transform.include @vectorize failures(propagate) (%mapped) : (!op) -> !op
    %pipelined = transform.include @pipeline failures(propagate) (%vectorized) : (!op) -> !op

    // The schedule fails if any access to the tiles has a bank conflict.
    %wavefronts, %ideal = transform.swz.wavefronts %pipelined : (!op) -> (!count, !count)
    transform.match.param.cmpi eq %wavefronts, %ideal : !count

    // 96 KiB of tiles can only be dynamic shared memory.
    %packed = transform.swz.pack_shared_memory %pipelined : (!op) -> !op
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

    // The encoding is asked for on tensors, and arrives on their buffers.
    %operands = transform.get_operand %step[0, 1] : (!op) -> !value
    %tiles = transform.structured.promote_tensor to #gpu.address_space<workgroup> %operands : !value
    %allocations = transform.swz.set_encoding %tiles {encoding = #rows_of_128_bytes} : (!value) -> !op

    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true, memcpy_op = "linalg.copy"} : (!op) -> !op
    transform.yield %module : !op
  }

  // Has the block's 128 threads move 16 bytes each, until the tile is done.
  transform.named_sequence @spread(%copy: !op {transform.consumed}, %rows: !count {transform.readonly}) {
    %band, %bands = transform.structured.tile_using_for %copy tile_sizes [%rows, 0] : (!op, !count) -> (!op, !op)
    %chunk, %threads = transform.structured.tile_using_forall %band tile_sizes [1, 8]
        (mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]) : (!op) -> (!op, !op)
    transform.loop.unroll %bands {factor = 8} : !op
    transform.yield
  }

  transform.named_sequence @distribute(%host: !op {transform.consumed}) {
    transform.include @simplify failures(propagate) (%host) : (!op) -> ()
    %launch = transform.gpu.map_forall_to_blocks %host generate_gpu_launch : (!op) -> !op
    transform.bufferization.buffer_loop_hoisting %launch : !op
    %tiles = transform.structured.match ops{["memref.alloc"]} in %launch : (!op) -> !op
    %stages = transform.swz.multibuffer %tiles {factor = 3, skip_analysis} : (!op) -> !op

    %copies = transform.structured.match ops{["linalg.copy"]} in %launch : (!op) -> !op
    %a, %b = transform.split_handle %copies : (!op) -> (!op, !op)
    %rows_of_a = transform.param.constant 16 : i64 -> !count
    %rows_of_b = transform.param.constant 8 : i64 -> !count
    transform.include @spread failures(propagate) (%a, %rows_of_a) : (!op, !count) -> ()
    transform.include @spread failures(propagate) (%b, %rows_of_b) : (!op, !count) -> ()
    %step = transform.structured.match ops{["linalg.matmul"]} in %launch : (!op) -> !op
    %patch, %warps = transform.structured.tile_using_forall %step tile_sizes [64, 64]
        (mapping = [#gpu.warp<linear_dim_1>, #gpu.warp<linear_dim_0>]) : (!op) -> (!op, !op)
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [128, 1, 1]
        sync_after_distribute = false : (!op) -> !op
    transform.yield
  }

  // Cuts a warp's patch into the fragments of mma.sync, and keeps its sums in registers.
  transform.named_sequence @vectorize(%host: !op {transform.consumed}) -> !op {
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

  // A trip refills the stage that the last trip read, so its one barrier guards both that and the new tile.
  transform.named_sequence @pipeline(%host: !op {transform.consumed}) -> !op {
    %async = transform.nvgpu.create_async_groups %host {bypass_l1} : (!op) -> !op
    transform.include @simplify failures(propagate) (%async) : (!op) -> ()
    %wait = transform.structured.match ops{["nvgpu.device_async_wait"]} in %async : (!op) -> !op
    %barrier = transform.swz.insert_barrier %wait : (!op) -> !op
    %loop = transform.structured.match ops{["scf.for"]} in %async : (!op) -> !op
    %ahead = transform.nvgpu.pipeline_shared_memory_copies failures(propagate) %loop {depth = 2, peel_epilogue} : (!op) -> !op
    transform.include @simplify failures(propagate) (%async) : (!op) -> ()
    transform.yield %async : !op
  }
}
