//===- SwzOps.td - The swz ops -----------------------------*- tablegen -*-===//

#ifndef SWZ_IR_SWZOPS_TD
#define SWZ_IR_SWZOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "swz/IR/SwzAttrs.td"

class Swz_Op<string mnemonic, list<Trait> traits = []>
    : Op<Swz_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

class Swz_NvgpuType<string name, string summary>
    : Type<CPred<"::llvm::isa<::mlir::nvgpu::" # name # ">($_self)">, summary,
           "::mlir::nvgpu::" # name>;
def Swz_TensorMap : Swz_NvgpuType<"TensorMapDescriptorType", "tensor map">;
def Swz_MBarriers : Swz_NvgpuType<"MBarrierGroupType", "mbarrier group">;
def Swz_MemRefTypeAttr : TypeAttrBase<"::mlir::MemRefType", "memref type">;
def Swz_IsPowerOfTwo : AttrConstraint<
    CPred<"::llvm::cast<::mlir::IntegerAttr>($_self).getValue().isPowerOf2()">,
    "whose value is a power of two">;

def Swz_ViewOp : Swz_Op<"view", [Pure, ViewLikeOpInterface]> {
  let summary = "Reads the bytes of a plain buffer through an encoding";
  let description = [{
    The result has the source's shape, element type and memory space, and an
    encoding. No data moves: the source shows the elements where they are
    stored, and the result shows them in their logical order. If the encoding leaves
    gaps, the shapes may differ: the source can have any static shape that holds the
    elements and the gaps.

    Dynamic shared memory needs this op, because `memref.view` cannot give its
    result a layout.

    ```mlir
    !plain = memref<8x32xf32, #gpu.address_space<workgroup>>
    !tile = memref<8x32xf32, #swz.xor<Swizzle<3, 2, 3>>, #gpu.address_space<workgroup>>
    func.func @encode(%plain: !plain) -> !tile {
      %tile = swz.view %plain : !plain to !tile
      return %tile : !tile
    }
    ```
  }];
  let arguments = (ins AnyMemRef:$source);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getSource(); }
  }];
}

def Swz_AllocTensorOp : Swz_Op<"alloc_tensor"> {
  let summary = "Makes a tensor whose buffer will have an encoding";
  let description = [{
    Like `bufferization.alloc_tensor`, but it names the whole type of the buffer:
    one-shot bufferization makes a `memref.alloc` of `buffer`, with one operand
    for each dynamic extent. The elements are undefined until they are written.

    ```mlir
    !tile = memref<64x64xf16, #swz.xor<Swizzle<3, 3, 3>>, #gpu.address_space<workgroup>>
    func.func @staged(%source: tensor<64x64xf16>, %i: index) -> f16 {
      %empty = swz.alloc_tensor() in !tile : tensor<64x64xf16>
      %tile = linalg.copy ins(%source : tensor<64x64xf16>) outs(%empty : tensor<64x64xf16>) -> tensor<64x64xf16>
      %element = tensor.extract %tile[%i, %i] : tensor<64x64xf16>
      return %element : f16
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes, Swz_MemRefTypeAttr:$buffer);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "`(` $sizes `)` `in` $buffer attr-dict `:` type($result)";
}

def Swz_CopyOp : Swz_Op<"copy", [
    OptionalTypesMatchWith<"the fill value has the target's element type",
                           "target", "fill", "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "Copies a view, with all the threads of the block together";
  let description = [{
    Means `memref.copy`, done once by the whole block. All its threads must reach the
    op, with the same operands. These are strided views of global or shared memory that
    do not overlap. A dynamic extent needs a static upper bound. `swz-expand-copies`
    chooses which thread moves which element, and with which instruction. The op adds no
    barrier, so one must separate it from other accesses to what it writes.

    With `fill`, the source may be smaller than the target in any dimension. The
    elements of the target that lie outside the source get that value.

    With `async`, the copy may still be in flight after the op, until a
    `swz.wait_copies`. It must go from global to shared memory.

    `alignment` is a promise about each operand in global memory: its first element
    lies at a multiple of that many bytes, and so does each step along a dimension
    whose type does not give it the stride 1.

    ```mlir
    !rows = memref<?x64xf16, strided<[8192, 1], offset: ?>>
    !tile = memref<64x64xf16, #gpu.address_space<workgroup>>
    !columns = memref<64x64xf16, strided<[1, 8192], offset: ?>>
    func.func @transpose(%from: !rows, %tile: !tile, %to: !columns, %zero: f16) {
      swz.copy %from, %tile fill %zero : !rows to !tile
      gpu.barrier
      swz.copy %tile, %to {alignment = 16} : !tile to !columns
      return
    }
    ```
  }];
  let arguments = (ins Arg<AnyStridedMemRef, "", [MemRead]>:$source,
                       Arg<AnyStridedMemRef, "", [MemWrite]>:$target,
                       Optional<AnyType>:$fill, UnitAttr:$async,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive, Swz_IsPowerOfTwo]>>:$alignment);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$source, "::mlir::Value":$target), [{
      $_state.addOperands({source, target});
    }]>
  ];
  let assemblyFormat = [{
    (`async` $async^)? $source `,` $target (`fill` $fill^)? attr-dict
    `:` type($source) `to` type($target)
  }];
}

def Swz_CommitCopiesOp : Op<Swz_Dialect, "commit_copies"> {
  let summary = "Closes a group of asynchronous copies";
  let description = [{
    The `swz.copy async` ops that have run since the last commit become one group,
    which `swz.wait_copies` counts. A group may be empty.
  }];
  let assemblyFormat = "attr-dict";
}

def Swz_WaitCopiesOp : Op<Swz_Dialect, "wait_copies"> {
  let summary = "Waits for asynchronous copies";
  let description = [{
    Waits until all groups but the newest `pending` are complete. Without `pending`,
    it waits for every copy, committed or not. Each thread waits only for its own share,
    so a barrier must follow before the data is read.

    ```mlir
    !rows = memref<64x64xf16, strided<[8192, 1], offset: ?>>
    !tile = memref<64x64xf16, #gpu.address_space<workgroup>>
    func.func @two_stages(%first: !rows, %second: !rows, %a: !tile, %b: !tile) {
      swz.copy async %first, %a : !rows to !tile
      swz.commit_copies
      swz.copy async %second, %b : !rows to !tile
      swz.commit_copies
      swz.wait_copies pending 1
      gpu.barrier  // Now %a can be read.
      swz.wait_copies
      gpu.barrier  // And now %b.
      return
    }
    ```
  }];
  let arguments = (ins OptionalAttr<ConfinedAttr<I32Attr, [IntNonNegative]>>:$pending);
  let assemblyFormat = "(`pending` $pending^)? attr-dict";
}

def Swz_StMatrixOp : Swz_Op<"stmatrix"> {
  let summary = "Stores 8x8 matrices of 16-bit elements from a warp";
  let description = [{
    The store that corresponds to `nvgpu.ldmatrix`, for sm_90 and up. `value` has a row
    of two elements for each of 1, 2 or 4 matrices. Lanes `8 * m` to `8 * m + 7` give
    the starts of the 16-byte rows of matrix `m`.

    ```mlir
    !tile = memref<16x64xf16, #swz.xor<Swizzle<3, 3, 3>>, #gpu.address_space<workgroup>>
    func.func @store(%value: vector<4x2xf16>, %tile: !tile, %row: index, %col: index) {
      swz.stmatrix %value, %tile[%row, %col] {transpose} : vector<4x2xf16>, !tile
      return
    }
    ```
  }];
  let arguments = (ins FixedVectorOfRank<[2]>:$value,
                       Arg<AnyMemRef, "", [MemWrite]>:$tile,
                       Variadic<Index>:$indices, UnitAttr:$transpose);
  let assemblyFormat = [{
    $value `,` $tile `[` $indices `]` attr-dict `:` type($value) `,` type($tile)
  }];
}

def Swz_TmaLoadOp : Swz_Op<"tma_load", [
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Starts a TMA copy from global memory into a tile";
  let description = [{
    Like `nvgpu.tma.async.load`, but in every swizzle mode (upstream's verifier
    admits only 128-byte rows), and `tile` can be several boxes wide: each box
    fills one panel. `coordinates` give the first element in the global array,
    fastest dimension first. The copy completes on `barriers[barrier]`.

    ```mlir
    !tile = memref<16x64xf16, #swz.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0], hasLeadingOffset = true}>, 3>
    !map = !nvgpu.tensormap.descriptor<tensor = memref<16x32xf16, 3>, swizzle = swizzle_64b, l2promo = none, oob = zero, interleave = none>
    !barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
    func.func @load(%map: !map, %barriers: !barriers, %x: index, %y: index) {
      %c0 = arith.constant 0 : index
      %tile = memref.alloca() : !tile
      swz.tma_load %map[%x, %y], %barriers[%c0] to %tile : !map, !barriers -> !tile
      return
    }
    ```
  }];
  let arguments = (ins AnyMemRef:$tile, Swz_TensorMap:$map,
                       Swz_MBarriers:$barriers, Index:$barrier,
                       Variadic<Index>:$coordinates);
  let assemblyFormat = [{
    $map `[` $coordinates `]` `,` $barriers `[` $barrier `]` `to` $tile
    attr-dict `:` qualified(type($map)) `,` qualified(type($barriers))
    `->` type($tile)
  }];
}

def Swz_TmaStoreOp : Swz_Op<"tma_store", [
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Starts a TMA copy from a tile to global memory";
  let description = [{
    The reverse of `swz.tma_load`. It is written
    `swz.tma_store %tile to %map[%x, %y] : !tile -> !map`. Follow it with
    `nvvm.cp.async.bulk.commit.group` and `nvvm.cp.async.bulk.wait_group`.
  }];
  let arguments = (ins AnyMemRef:$tile, Swz_TensorMap:$map,
                       Variadic<Index>:$coordinates);
  let assemblyFormat = [{
    $tile `to` $map `[` $coordinates `]` attr-dict `:` type($tile)
    `->` qualified(type($map))
  }];
}

def Swz_WgmmaDescriptorOp : Swz_Op<"wgmma_descriptor", [NoMemoryEffect]> {
  let summary = "Describes a slice of a tile to wgmma";
  let description = [{
    Makes the 64-bit matrix descriptor that `nvvm.wgmma.mma_async` takes. Its
    mode and strides come from the tile's encoding. `tile` is the slice that one
    instruction reads. Each of its rows is 32 bytes along K. With `transposed`, it has
    16 rows, one for each K index, and each row runs along M or N. In a column-major
    tile (`order = [0, 1]`), rows and columns swap roles.

    ```mlir
    !tile = memref<64x64xf16, #swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>
    !slice = memref<64x16xf16, strided<[64, 1], offset: 16>, 3>
    func.func @describe() -> i64 {
      %tile = memref.alloca() : !tile
      %slice = memref.subview %tile[0, 16] [64, 16] [1, 1] : !tile to !slice
      %descriptor = swz.wgmma_descriptor %slice : !slice
      return %descriptor : i64
    }
    ```
  }];
  let arguments = (ins MemRefRankOf<[AnyType], [2]>:$tile,
                       UnitAttr:$transposed);
  let results = (outs I64:$descriptor);
  let assemblyFormat = "$tile attr-dict `:` type($tile)";
  let extraClassDeclaration = [{
    /// Whether one wgmma instruction can read `lines` stored runs of `length`
    /// elements.
    bool isOperand(int64_t lines, int64_t length);
  }];
}

#endif // SWZ_IR_SWZOPS_TD
