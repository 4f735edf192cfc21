//===- TransformOps.td - The transform ops -----------------*- tablegen -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_TRANSFORMOPS_TD
#define SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_TRANSFORMOPS_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/IR/TransformTypes.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Swz_PowerOfTwo : AttrConstraint<
    CPred<"::llvm::isPowerOf2_64(::llvm::cast<::mlir::IntegerAttr>($_self).getInt())">,
    "whose value is a power of two > 0">;

class Swz_TransformOp<string mnemonic, list<Trait> traits>
    : Op<Transform_Dialect, "swz." # mnemonic,
         !listconcat(traits, [DeclareOpInterfaceMethods<TransformOpInterface>])> {
  let assemblyFormat = "$target attr-dict `:` functional-type(operands, results)";
}

// An op that runs a pass on each target. That invalidates the handles to the
// ops inside.
class Swz_PassOp<string mnemonic>
    : Swz_TransformOp<mnemonic, [FunctionalStyleTransformOpTrait,
                                 MemoryEffectsOpInterface]> {
  let results = (outs TransformHandleTypeInterface:$transformed);
}

def SwzSetEncodingOp : Swz_TransformOp<"set_encoding", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Gives a buffer an encoding";
  let description = [{
    `target` is a handle to ops or to values. Each identifies a buffer: it is an
    allocation of a memref or a tensor, an attribution, a view of one, or an operand
    that `promote` or `promote_tensor` has made. The bytes that `promote` allocates
    become one typed allocation, and a tensor's allocation a `swz.alloc_tensor`.

    A ragged tile, with an extent such as `min(32, 100 - k)`, becomes a subview of a
    static buffer whose extent is the upper bound, here 32.

    The result is the ops that now make the buffers. It is a silenceable failure if
    the encoding does not fit, or if a buffer's contents come from elsewhere, as an
    argument's do.

    ```text
    %tile = transform.swz.set_encoding %operand {encoding = #swz.xor<Swizzle<3, 3, 3>>}
        : (!transform.any_value) -> !transform.any_op
    ```
  }];
  let arguments = (ins Transform_AnyHandleType:$target, AnyAttr:$encoding);
  let results = (outs TransformHandleTypeInterface:$allocations);
  let hasVerifier = 1;
}

def SwzMultiBufferOp : Swz_TransformOp<"multibuffer", [
    FunctionalStyleTransformOpTrait, MemoryEffectsOpInterface]> {
  let summary = "Gives an allocation stages, and keeps its encoding";
  let description = [{
    Does what `transform.memref.multibuffer` does, with the same attributes: each
    iteration of the loop that uses a `memref.alloc` gets the next of `factor` stages.
    The new allocation has the encoding of the old one, with the stage as its
    outermost dimension. `target` can also be the byte buffer that `promote` allocates
    inside the loop. For [a ragged tile](linalg.md#ragged-tiles), each stage has the
    tile's largest size.

    It consumes `target`. It is a silenceable failure if no loop can be found, or if an
    op that uses the buffer cannot take one stage in its place. The views that `promote`
    makes are dynamic, so canonicalize first.

    ```text
    %stages = transform.swz.multibuffer %alloc {factor = 3, skip_analysis}
        : (!transform.any_op) -> !transform.any_op
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<1024>]>:$factor,
                       UnitAttr:$skip_analysis);
  let results = (outs TransformHandleTypeInterface:$transformed);
}

def SwzConvertCopiesOp : Swz_TransformOp<"convert_copies", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Turns the copies of promotion into swz.copy, with barriers";
  let description = [{
    `target` is kernels or ops around them. Each `memref.copy`, `linalg.copy`,
    `linalg.transpose` or equivalent `linalg.generic` in them that fills or drains
    shared memory becomes a `swz.copy`. A `linalg.fill` of the tile before such a copy
    becomes its fill value. A `gpu.barrier` goes between each new copy and any access
    that may conflict with it, unless one is there already. The result is the new copies.

    A copy stays as it is unless all threads of the block provably run it on the same
    views. So map loops to blocks first, and do not tile the copies for threads. `target`
    can also be the copies themselves. One that stays is then a silenceable failure.

    `alignment` promises that the array arguments of the function around each copy
    start at a multiple of that many bytes. It becomes their `llvm.align`.

    ```text
    %copies = transform.swz.convert_copies %launch {alignment = 16}
        : (!transform.any_op) -> !transform.any_op
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       OptionalAttr<ConfinedAttr<I64Attr,
                           [IntPositive, Swz_PowerOfTwo]>>:$alignment);
  let results = (outs TransformHandleTypeInterface:$copies);
}

def SwzPipelineCopiesOp : Swz_TransformOp<"pipeline_copies", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Fills a loop's tiles some iterations ahead";
  let description = [{
    `target` is `scf.for` loops that start with `swz.copy` ops from global memory into
    tiles that the loop allocates. Each tile gets `stages` stages, as from
    `transform.swz.multibuffer`. The copies become asynchronous, and start `stages - 1`
    iterations ahead. One wait and one barrier replace the barriers around them. The
    loop's bounds may be dynamic.

    It is a silenceable failure if a copy depends on a loop-carried value, or if the
    loop may write the array that a copy reads. Different arguments of a function are
    taken not to overlap.

    ```text
    transform.swz.pipeline_copies %loop {stages = 3} : (!transform.any_op) -> ()
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       ConfinedAttr<I64Attr, [IntMinValue<2>, IntMaxValue<64>]>:$stages);
}

def SwzRewriteCopyAsTmaOp : Swz_TransformOp<"rewrite_copy_as_tma", [
    FunctionalStyleTransformOpTrait, MemoryEffectsOpInterface]> {
  let summary = "Fills tiles by TMA, in the mode of their encodings";
  let description = [{
    The counterpart of `transform.nvgpu.rewrite_copy_as_tma`, whose tensor maps have no
    swizzle and cover a whole array. `target` is `linalg.copy` or `memref.copy` ops that
    all threads of a `gpu.launch` reach, also in loops, and is consumed. Each copies a
    static slice of one of the host's arrays into [a tile that TMA can fill](tensor-cores.md#tma-and-wgmma).

    The host makes the tensor maps. After a barrier, one thread starts the loads, and
    all wait for them. Copies that follow each other are in flight together.

    It is a silenceable failure if a tile is in neither the 128B mode nor mode none.

    ```text
    transform.swz.rewrite_copy_as_tma %copies : (!transform.any_op) -> ()
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target);
}

def SwzInsertBarrierOp : Swz_TransformOp<"insert_barrier", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Puts a gpu.barrier after each op, or before it";
  let description = [{
    Upstream puts no barrier after the waits that it makes for `cp.async`, and has
    no op that adds one. The result is the new barriers. It is a silenceable
    failure if a target is not in a kernel.

    ```text
    %barriers = transform.swz.insert_barrier %waits : (!transform.any_op) -> !transform.any_op
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target, UnitAttr:$before);
  let results = (outs TransformHandleTypeInterface:$barriers);
}

def SwzChooseLayoutsOp : Swz_PassOp<"choose_layouts"> {
  let summary = "Runs swz-auto-swizzle";
  let description = [{
    `target` is modules, `gpu.module`s or functions, and is consumed; the result is
    the same ops. The attributes are the options of the pass, but it makes remarks
    only if asked. First, each [ragged tile](linalg.md#ragged-tiles) in shared memory
    gets a static buffer.

    ```text
    %chosen = transform.swz.choose_layouts %function {max_padding_bytes = 1024}
        : (!transform.any_op) -> !transform.any_op
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       DefaultValuedOptionalAttr<ConfinedAttr<I64Attr,
                           [IntNonNegative, IntMaxValue<0xffffffff>]>, "0">:$max_padding_bytes,
                       DefaultValuedOptionalAttr<DenseI32ArrayAttr, "{}">:$block_size,
                       DefaultValuedOptionalAttr<StrAttr, "\"sm_90\"">:$arch, UnitAttr:$remarks);
}

def SwzExpandCopiesOp : Swz_PassOp<"expand_copies"> {
  let summary = "Runs swz-expand-copies";
  let description = [{
    `target` is modules, `gpu.module`s or functions, and is consumed; the result is
    the same ops. The attributes are the options of the pass, but it makes remarks
    only if asked.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       OptionalAttr<StrAttr>:$arch, UnitAttr:$remarks);
}

def SwzPackSharedMemoryOp : Swz_PassOp<"pack_shared_memory"> {
  let summary = "Runs swz-pack-shared-memory";
  let description = [{
    `target` is modules, or functions with a `gpu.launch`, and is consumed; the
    result is the same ops.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target);
}

def SwzLowerOp : Swz_PassOp<"lower"> {
  let summary = "Runs swz-lower";
  let description = [{
    `target` is modules, `gpu.module`s or functions, and is consumed; the result is
    the same ops. What the pass refuses is a definite failure.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target);
}

def SwzWavefrontsOp : Swz_TransformOp<"wavefronts", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Counts the shared-memory wavefronts of kernels";
  let description = [{
    For each `gpu.launch` and kernel that is `target` or inside it, gives two `i64`
    parameters: the wavefronts of one block, as `swz conflicts` counts them, and what
    they would be with no conflict. `block_size` is for kernels whose IR states no block
    size.

    It is a silenceable failure if there is no kernel, or if a count is not exact.
    With `allow_sampled`, an estimate is accepted and rounded.

    ```text
    %count, %ideal = transform.swz.wavefronts %launch
        : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>)
    transform.match.param.cmpi eq %count, %ideal : !transform.param<i64>
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       DefaultValuedOptionalAttr<DenseI32ArrayAttr, "{}">:$block_size,
                       UnitAttr:$allow_sampled);
  let results = (outs TransformParamTypeInterface:$wavefronts,
                      TransformParamTypeInterface:$ideal);
}

#endif // SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_TRANSFORMOPS_TD
