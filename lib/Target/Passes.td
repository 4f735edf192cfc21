//===- Passes.td - The steps from swz-lower to PTX ---------*- tablegen -*-===//

#ifndef SWZ_LIB_TARGET_PASSES_TD
#define SWZ_LIB_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

def ArchOption : Option<"arch", "arch", "std::string", [{"sm_90"}],
                        "The GPU, sm_75 or later">;

defvar CreatedDialects = [
  "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
  "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
  "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect",
  "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect"
];

def BindClusterSizesPass
    : Pass<"swz-bind-cluster-sizes", "::mlir::ModuleOp"> {
  let summary = "Keep the meaning of a launch's cluster sizes through outlining";
  let description = [{
    In the body of a `gpu.launch`, the cluster sizes are the blocks in a cluster.
    Upstream's outlining would turn them into `gpu.cluster_dim`, which counts the
    clusters in the grid.

    ```text
    gpu.launch clusters(...) in (%size = %n, ...) { use(%size) }
      =>  gpu.launch ... { use(gpu.cluster_dim_blocks x) }
    ```
  }];
  let statistics = [
    Statistic<"numLaunches", "launches", "Launches with clusters">
  ];
}

def DescribeKernelsPass
    : Pass<"swz-describe-kernels", "::mlir::ModuleOp"> {
  let summary = "Record each kernel's entry in the manifest";
  let description = [{
    Reads a kernel's types and launches before they are lowered, and stores the
    entry on the kernel as JSON. It refuses a name, a size, an argument or a tensor map
    that the driver would not take, and a launch that contradicts its kernel. A
    cluster size that all launches share becomes the kernel's `known_cluster_size`.

    ```text
    gpu.func @k(%n: i32) kernel
      =>  gpu.func @k(%n: i32) kernel attributes {swz.kernel_info = "{...}"}
    ```
  }];
  let statistics = [
    Statistic<"numKernels", "kernels", "Kernels described">
  ];
}

def ExtractKernelsPass
    : Pass<"swz-extract-kernels", "::mlir::ModuleOp"> {
  let summary = "Keep only device code, in one gpu.module";
  let description = [{
    Drops the host code and merges all `gpu.module`s, renaming symbols that clash.
    `swz compile` runs it to get one output; the pipelines do not.

    ```text
    gpu.module @a { @k }  gpu.module @b { @k }  func.func @host
      =>  gpu.module @a { @k  @k_0 }
    ```
  }];
  let statistics = [
    Statistic<"numModules", "modules", "Modules merged">
  ];
}

def FlattenArgumentsPass
    : Pass<"swz-flatten-arguments", "::mlir::ModuleOp"> {
  let summary = "Give kernels and their launches the final parameters";
  let description = [{
    A memref becomes a pointer and an `i64` for each dynamic part of its type, in
    the kernel and in every `gpu.launch_func` of it. A tensor map with `swz.tensor`
    is passed by value, which a `gpu.launch_func` cannot do: that is an error.

    ```text
    gpu.func @k(%m: memref<?x8xf32>)  =>  gpu.func @k(%p: !llvm.ptr, %rows: i64)
    ```
  }];
  let statistics = [
    Statistic<"numKernels", "kernels", "Kernels rewritten">,
    Statistic<"numLaunches", "launches", "Launches rewritten">
  ];
  let dependentDialects = CreatedDialects;
}

def ExpandAccessesPass
    : Pass<"swz-expand-accesses", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Expand compound memory ops into simple accesses";
  let description = [{
    Does for every buffer what `swz-lower` does for swizzled ones: transfers,
    gathers, copies, affine accesses and `linalg` ops become loads and stores.
    If an `affine.for` has a view inside, which upstream may fail to expand,
    the affine ops are lowered too.

    ```text
    memref.copy %a, %b  =>  scf.for ... { vector.load %a  vector.store %b }
    ```
  }];
  let statistics = [
    Statistic<"numExpanded", "expanded", "Ops expanded">
  ];
  let dependentDialects = CreatedDialects;
}

def CheckKernelsPass
    : Pass<"swz-check-kernels", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Refuse valid IR that would be compiled wrongly";
  let description = [{
    Upstream's conversions would ignore the mapping of a parallel loop, and use wrong
    strides for most tiles of `nvgpu.warpgroup.mma`. They or LLVM would crash or run for
    minutes on some types and vectors. Each gets a located error.

    ```text
    scf.forall (%x) in (32) {...} {mapping = [#gpu.thread<x>]}
      =>  error: 'scf.forall' is mapped to threads or blocks
    ```
  }];
  let statistics = [
    Statistic<"numChecked", "checked", "Ops looked at">
  ];
}

def AlignSharedMemoryPass
    : Pass<"swz-align-shared-memory", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Align shared buffers, and state the alignment on their accesses";
  let description = [{
    Raises each shared allocation to 16 bytes, or to what TMA needs. Each vector
    access gets the alignment that can be proved, so that it stays one instruction.

    ```text
    vector.load %tile[%row, %c4]  =>  vector.load %tile[%row, %c4] {alignment = 16}
    ```
  }];
  let statistics = [
    Statistic<"numAccesses", "accesses", "Accesses whose alignment rose">
  ];
  let dependentDialects = CreatedDialects;
}

def DensifyBuffersPass
    : Pass<"swz-densify-buffers", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Allocate the whole span of strided buffers";
  let description = [{
    Upstream sizes a buffer by its element count, and would overrun one with padded
    strides. Each such allocation, attribution or global becomes a dense array and
    a view of it.

    ```text
    memref.alloca() : memref<4x4xf32, strided<[9, 1]>>
      =>  memref.reinterpret_cast (memref.alloca() : memref<31xf32>)
    ```
  }];
  let statistics = [
    Statistic<"numBuffers", "buffers", "Buffers replaced">
  ];
  let dependentDialects = CreatedDialects;
}

def MakeSharedArraysPass
    : Pass<"swz-make-shared-arrays", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Turn shared allocations into globals";
  let description = [{
    An `alloc` or `alloca` in workgroup memory becomes one static array, and
    dynamic shared memory an external one. It is an error if two results of one
    allocation could be live at once, as in a recursion.

    ```text
    memref.alloc() : memref<8xf32, 3>  =>  memref.get_global @shared_buffer
    ```
  }];
  let statistics = [
    Statistic<"numArrays", "arrays", "Allocations replaced">
  ];
  let dependentDialects = CreatedDialects;
}

def NumberAddressSpacesPass
    : Pass<"swz-number-address-spaces", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Replace named address spaces by NVVM's numbers";
  let description = [{
    `convert-vector-to-llvm` does not understand the names.

    ```text
    memref<8xf32, #gpu.address_space<workgroup>>  =>  memref<8xf32, 3>
    ```
  }];
  let statistics = [
    Statistic<"numTypes", "types", "Distinct types replaced">
  ];
}

def RelaxMathPass
    : Pass<"swz-relax-math", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Let products and sums fuse, and f32 functions approximate";
  let description = [{
    The pipelines run it for `fma` and for `fast-math`. It never lets LLVM reorder
    sums, or assume that there is no NaN or infinity.

    ```text
    arith.mulf %a, %b : f32  =>  arith.mulf %a, %b fastmath<contract> : f32
    ```
  }];
  let options = [
    Option<"approximate", "approximate", "bool", "false",
           "Also give each op on f32 the flag afn">
  ];
  let statistics = [
    Statistic<"numRelaxed", "relaxed", "Ops that got flags">
  ];
}

def RewriteUnconvertedPass
    : Pass<"swz-rewrite-unconverted", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Rewrite ops that upstream cannot take to NVVM";
  let description = [{
    Rewrites reductions, subgroup queries, broadcasts, shuffles of any type and width, atomic
    products, atomics on floats with a body, some `math` ops, floats of 8 bits, narrow
    integers in `gpu.printf`, and `nvgpu.mma.sync` on bf16. It also folds what it can.

    ```text
    gpu.subgroup_size  =>  arith.constant 32
    ```
  }];
  let statistics = [
    Statistic<"numReplaced", "replaced", "Ops replaced or folded">
  ];
  let options = [ArchOption];
  let dependentDialects = CreatedDialects;
}

def SeparateBlocksPass
    : Pass<"swz-separate-blocks", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Keep blocks that look alike from being merged";
  let description = [{
    Upstream's rewrite driver merges such blocks, and keeps the locations of only
    one. The CPU device runs this pass, so that its errors name the right line.

    ```text
    cf.br ^exit  =>  cf.br ^exit {swz.block = 7}
    ```
  }];
  let statistics = [
    Statistic<"numBlocks", "blocks", "Blocks numbered">
  ];
}

def CarryMatricesPass
    : Pass<"swz-carry-matrices", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Carry wmma fragments through loops as LLVM structs";
  let description = [{
    `convert-nvgpu-to-nvvm` converts the types of every `scf` op, and fails on a
    `!gpu.mma_matrix`. The casts that this pass leaves cancel later.

    ```text
    scf.for ... -> !gpu.mma_matrix<16x16xf32, "COp">
      =>  scf.for ... -> !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
    ```
  }];
  let statistics = [
    Statistic<"numMatrices", "matrices", "Results that changed their type">
  ];
  let dependentDialects = CreatedDialects;
}

def LocalizeTmaPass
    : Pass<"swz-localize-tma", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Make TMA loads name the block's own shared memory";
  let description = [{
    On sm_120 and sm_121, `ptxas` turns a bulk copy to `.shared::cluster` into a
    call into the driver. A copy that goes to the block itself and to no other
    becomes one to `.shared::cta`. Other GPUs are left alone.

    ```text
    nvvm.cp.async.bulk.tensor.shared.cluster.global %p ... : !llvm.ptr<7>
      =>  the same {isCTAOnly = true} : !llvm.ptr<3>
    ```
  }];
  let options = [ArchOption];
  let statistics = [
    Statistic<"numCopies", "copies", "Copies rewritten">
  ];
  let dependentDialects = CreatedDialects;
}

def ExpandAllReducePass
    : Pass<"swz-expand-all-reduce", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Turn gpu.all_reduce into shuffles of 32 bits";
  let description = [{
    Each warp reduces by shuffles, and the first warp reduces their sums, through a
    shared array and two barriers. The expansion in `convert-gpu-to-nvvm` has a
    race, and cannot convert the shuffles that it makes for other widths.

    ```text
    gpu.all_reduce add %x uniform {} : (f16) -> f16  =>  ... gpu.shuffle xor ... : i32
    ```
  }];
  let statistics = [
    Statistic<"numReductions", "reductions", "Reductions found">
  ];
  let dependentDialects = !listconcat(CreatedDialects, ["::mlir::cf::ControlFlowDialect"]);
}

def AllowNegativeStridesPass : Pass<"swz-allow-negative-strides"> {
  let summary = "Let the offset of a load or a store be negative";
  let description = [{
    Upstream marks the address of each `memref.load` and `memref.store` as `nuw`. With a
    negative stride that address is poison, and LLVM may drop the access. This pass
    removes the flag where a stride is negative or dynamic. In shared memory, it also lets
    one index be negative as long as the whole offset is not.

    ```text
    llvm.mul %i, %stride overflow<nsw, nuw>  =>  llvm.mul %i, %stride overflow<nsw>
    ```
  }];
  let statistics = [
    Statistic<"numAddresses", "addresses", "Addresses that lost the flag">
  ];
}

def PinTensorMapsPass
    : Pass<"swz-pin-tensor-maps", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Pass tensor maps by value, in parameter memory";
  let description = [{
    The conversion of `gpu.func` would drop `llvm.byval` and `nvvm.grid_constant`. So
    `swz-flatten-arguments` only lists the parameters, and this pass adds the attributes
    after the conversion.

    ```text
    llvm.func @k(%map: !llvm.ptr) attributes {swz.by_value = array<i32: 0>}
      =>  llvm.func @k(%map: !llvm.ptr {llvm.byval = ..., nvvm.grid_constant})
    ```
  }];
  let statistics = [
    Statistic<"numMaps", "maps", "Parameters marked">
  ];
}

def CheckArchPass
    : Pass<"swz-check-arch", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Refuse instructions that the GPU lacks";
  let description = [{
    LLVM would end the process on one. NVVM ops, intrinsics and inline PTX are
    looked up in tables that are derived from LLVM's back end and from `ptxas`.

    ```text
    nvvm.cp.async.commit.group  with arch=sm_75  =>  error: ... needs sm_80 or later
    ```
  }];
  let options = [ArchOption];
  let statistics = [
    Statistic<"numModules", "modules", "Modules checked">
  ];
}

def UnifyPoolsPass : Pass<"swz-unify-pools", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Give dynamic shared memory one name";
  let description = [{
    All shared globals of no bytes start at one address. LLVM assumes that any two
    globals are disjoint, and would move a load through one past a store through
    another. So the pass keeps one of them, and replaces the others by it.

    ```text
    llvm.mlir.addressof @first, llvm.mlir.addressof @second
      =>  llvm.mlir.addressof @second, llvm.mlir.addressof @second
    ```
  }];
}

def PadSharedArraysPass
    : Pass<"swz-pad-shared-arrays", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Round each shared array up to 16 bytes";
  let description = [{
    LLVM may widen a load to a whole aligned 16 bytes, past the end of an array.

    ```text
    llvm.mlir.global @nine() : !llvm.array<9 x i8>
      =>  llvm.mlir.global @nine() {swz.used_bytes = 9} : !llvm.array<16 x i8>
    ```
  }];
  let statistics = [
    Statistic<"numArrays", "arrays", "Arrays that grew">
  ];
}

def CountSharedMemoryPass
    : Pass<"swz-count-shared-memory", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Check that each kernel's shared memory fits";
  let description = [{
    Lays out the arrays that a kernel can reach as `ptxas` does, mbarriers and
    alignment included, and records the total in its entry of the manifest.

    ```text
    8 bytes of mbarriers, and a pool of 232448
      =>  error: @k needs 233472 bytes of shared memory
    ```
  }];
  let options = [ArchOption];
  let statistics = [
    Statistic<"numBytes", "bytes", "Static bytes of all kernels">
  ];
}

def CheckConvertedPass
    : Pass<"swz-check-converted"> {
  let summary = "Refuse ops that no conversion has taken";
  let description = [{
    Reports each op that was not converted. The translation to LLVM IR would report only
    a leftover cast beside it. It runs on a `gpu.module`, or on a module whose kernels
    are binaries.

    ```text
    linalg.softmax  =>  error: 'linalg.softmax' cannot be compiled for a GPU
    ```
  }];
  let statistics = [
    Statistic<"numChecked", "checked", "Ops looked at">
  ];
}

def SerializePass
    : Pass<"swz-serialize", "::mlir::ModuleOp"> {
  let summary = "Compile each gpu.module into a gpu.binary";
  let description = [{
    Links libdevice if it is needed, optimizes, and writes the oldest PTX version
    that has every instruction. The binary has an object for each `#nvvm.target` on
    the module and then one for `arch`, and the manifest as `swz.manifest`.
    Where there is a `ptxas`, it checks the PTX.

    ```text
    gpu.module @kernels {...}
      =>  gpu.binary @kernels {swz.manifest = "{...}"} [#gpu.object<..., assembly = "...">]
    ```
  }];
  let options = [
    ArchOption,
    Option<"format", "format", "::mlir::swz::OutputFormat",
           "::mlir::swz::OutputFormat::Ptx", "What each object holds",
           [{::llvm::cl::values(
             clEnumValN(OutputFormat::Ptx, "ptx", "PTX"),
             clEnumValN(OutputFormat::Cubin, "cubin", "Machine code, by ptxas"),
             clEnumValN(OutputFormat::LlvmIr, "llvm", "Optimised LLVM IR, as text"))}]>,
    Option<"toolkit", "toolkit", "std::string", "",
           "A folder to find libdevice and ptxas in, after PATH and CUDA_HOME">,
    Option<"plain", "plain", "bool", "false",
           "Leave index arithmetic to LLVM alone, for the reference of swz verify">
  ];
  let statistics = [
    Statistic<"numBytes", "bytes", "Bytes of code">
  ];
}

def PrepareHostPass : Pass<"swz-prepare-host", "::mlir::ModuleOp"> {
  let summary = "Put a program's GPU work on one stream";
  let description = [{
    `gpu-to-llvm` takes only ops with exactly one token, and destroys a stream each
    time that it is waited for. This pass runs all work on the default stream, in the
    order of the program, which meets every dependency. It turns copies and fills into
    calls, and converts the host's address spaces, floats of 8 bits and tensor maps.

    ```text
    gpu.memcpy %a, %b  =>  llvm.call @mgpuMemcpy(...)  llvm.call @mgpuStreamSynchronize(...)
    ```
  }];
  let statistics = [
    Statistic<"numQueued", "queued", "Ops that were put on the stream">
  ];
  let dependentDialects = CreatedDialects;
}

#endif // SWZ_LIB_TARGET_PASSES_TD
