// From linalg.transpose to a kernel that transposes 64x64 tiles in shared memory, in a layout that swz chooses.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %whole = transform.structured.match ops{["linalg.transpose"]} in %root : (!op) -> !op
    %block, %grid = transform.structured.tile_using_forall %whole tile_sizes [64, 64]
        (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %block
        {operands_to_promote = [0], use_original_subview_size, memory_space = #gpu.address_space<workgroup>}
        : (!op) -> !op
    %host = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %host { transform.apply_patterns.canonicalization } : !op

    %launch = transform.gpu.map_forall_to_blocks %host generate_gpu_launch : (!op) -> !op
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [256, 1, 1] : (!op) -> !op
    %copies = transform.swz.convert_copies %mapped {alignment = 16} : (!op) -> !op

    %kernel = transform.get_parent_op %mapped {isolated_from_above} : (!op) -> !op
    %chosen = transform.swz.choose_layouts %kernel : (!op) -> !op
    %expanded = transform.swz.expand_copies %chosen : (!op) -> !op
    %lowered = transform.swz.lower %expanded : (!op) -> !op
    transform.yield
  }
}
