//===- Passes.td - The swz passes --------------------------*- tablegen -*-===//

#ifndef SWZ_TRANSFORMS_PASSES_TD
#define SWZ_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Swz_Pass<string name, list<string> moreDialects = []> : Pass<name> {
  let dependentDialects = moreDialects # [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::swz::SwzDialect",
    "::mlir::vector::VectorDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect", "::mlir::nvgpu::NVGPUDialect",
    "::mlir::ub::UBDialect"
  ];
}

def Swz_AssertFactsOption : Option<"assertFacts", "assert-facts", "bool", "false",
    "Write each fact that the pass relies on as a cf.assert">;

def Swz_ConvertCopiesOption : Option<"convert", "convert", "bool", "false",
    "First turn upstream's copies to and from shared memory into swz.copy, "
    "with barriers">;

def LowerPass : Swz_Pass<"swz-lower", ["::mlir::cf::ControlFlowDialect"]> {
  let summary = "Rewrite accesses to swizzled memrefs into XOR arithmetic";
  let description = [{
    Follows each swizzled buffer through views, control flow and private calls,
    rewrites every access to use the physical offset, and removes the encodings
    and the swz ops. Only upstream dialects remain.

    Every use is checked before any is changed. If one cannot be rewritten, the
    pass reports it, fails, and leaves the IR as it was.

    `assert-facts` and `plain` are for [checking the lowering](verify.md).

    Run it before any conversion to LLVM or NVVM. On a `gpu.module` or a function, it
    refuses an encoding that is visible outside that op, as in a signature.

    ```console
    $ swz gen transpose --rows=32 --cols=32 --variant=swizzled | swz-opt --swz-lower
    ... memref.reinterpret_cast ... arith.xori ... memref.store ...
    ```
  }];
  let statistics = [
    Statistic<"numExpanded", "expanded", "Compound ops that were expanded">,
    Statistic<"numAccesses", "rewritten", "Uses that got a physical address">,
    Statistic<"numSplit", "split", "Accesses that were cut into pieces">
  ];
  let options = [
    Option<"remarks", "remarks", "bool", "false",
           "Emit a remark for each vector access that is split into elements "
           "because its alignment is unknown">,
    Option<"merge", "merge", "bool", "true",
           "First merge neighbouring accesses to swizzled shared memory, which "
           "no later pass can do through an XOR">,
    Swz_AssertFactsOption,
    Option<"plain", "plain", "bool", "false",
           "Merge nothing, analyse no index, and compute each address from "
           "the formula of its encoding">
  ];
}

def ExpandCopiesPass : Swz_Pass<"swz-expand-copies"> {
  let summary = "Turn each swz.copy into the fastest loads and stores";
  let description = [{
    Chooses [which thread moves what](copies.md), how wide, and with which instruction,
    for the layouts that the operands have. The new accesses have logical indices.
    Commits and waits become upstream's.

    The pipelines, the conflict report and `swz-auto-swizzle` run it. Run it after the
    layouts are chosen, and before `swz-lower`.

    ```console
    $ swz-opt --swz-expand-copies examples/copies.mlir
    ... vector.load ... vector.store ...
    ```
  }];
  let statistics = [
    Statistic<"numExpanded", "expanded", "Copies that were expanded">
  ];
  let options = [
    Option<"arch", "arch", "std::string", "\"sm_90\"",
           "The GPU whose instructions may be used">,
    Option<"remarks", "remarks", "bool", "true",
           "Emit a remark with each plan and its cost">,
    Option<"plain", "plain", "bool", "false",
           "Move single elements in a loop, and rely on no alignment">,
    Option<"marks", "marks", "bool", "false",
           "Mark where each copy starts and ends, for the CPU device">,
    Option<"rank", "rank", "unsigned", "0",
           "For experiments: pass over this many of the cheapest plans">,
    Swz_ConvertCopiesOption
  ];
}

def MergeAccessesPass
    : Swz_Pass<"swz-merge-accesses", ["::mlir::cf::ControlFlowDialect"]> {
  let summary = "Merge a thread's neighbouring accesses to shared memory";
  let description = [{
    Turns loads and stores whose addresses provably lie in one aligned run of up
    to 16 bytes into one vector access, and drops those that repeat another.
    Loops with a constant trip count are unrolled where that lets the accesses of
    several iterations merge, or where their `loop_annotation` asks for it.
    Loop-invariant loads are hoisted. An encoding's chunks
    are never crossed, and allocations are aligned as the new accesses need.

    First it inlines small functions into code that uses shared memory. It also gives
    a buffer whose `order` is not row-major the type of its transpose, so that
    accesses merge along the dimension that is stored fastest.

    The pipelines run it before `swz-lower`. The conflict report and `swz-auto-swizzle`
    count the accesses as they are after this pass.

    ```console
    $ swz-opt --swz-merge-accesses examples/kernels/sgemm.mlir
    ... vector.load ... {alignment = 16 : i64} ...
    ```
  }];
  let statistics = [
    Statistic<"numMerged", "merged", "Vector accesses that were made">,
    Statistic<"numUnrolled", "unrolled", "Loops that were unrolled">,
    Statistic<"numHoisted", "hoisted", "Loads that were hoisted out of a loop">
  ];
  let options = [Swz_AssertFactsOption];
}

def AlignAccessesPass
    : Swz_Pass<"swz-align-accesses", ["::mlir::cf::ControlFlowDialect"]> {
  let summary = "State on each access to global memory the alignment that can be proved";
  let description = [{
    LLVM splits a vector access unless it knows that the address is aligned, and it does
    not know that for an access through a view. This pass follows each stated alignment
    through views, control flow and private calls, and puts the result on a kernel's
    loads and stores. It starts from `memref.assume_alignment`, the `alignment` of an
    allocation or a global, `llvm.align` on an argument, and the size of the elements.
    Transfers on such a buffer become loads and stores.

    The pipelines run it before `swz-lower`. Shared memory is left to `swz-lower`.

    ```text
    %a = memref.assume_alignment %in, 64 : memref<128x64xf16>
    %row = memref.subview %a[%x, 8] [1, 8] [1, 1]
    vector.transfer_read %row[%c0, %c0]  =>  vector.load %row[%c0, %c0] {alignment = 16}
    ```
  }];
  let statistics = [
    Statistic<"numAligned", "aligned", "Accesses whose alignment rose">
  ];
  let options = [Swz_AssertFactsOption];
}

def AutoSwizzlePass : Swz_Pass<"swz-auto-swizzle"> {
  let summary = "Give each shared buffer its fastest layout";
  let description = [{
    Traces every kernel's shared-memory accesses. For each buffer, it compares orders,
    swizzles and paddings by the kernel's estimated time, and adds the best encoding to
    the buffer's type. It never fails on a valid program: a buffer that it cannot improve
    safely is left alone.

    ```console
    $ swz-opt --swz-auto-swizzle examples/kernels/transpose.mlir
    ... memref<32x32xf32, #swizzle, #gpu.address_space<workgroup>> ...
    ```
  }];
  let statistics = [
    Statistic<"numSwizzled", "swizzled", "Buffers that got a swizzle">,
    Statistic<"numPadded", "padded", "Buffers that got padding">,
    Statistic<"numLeft", "left", "Buffers that were left alone">
  ];
  let options = [
    Option<"remarks", "remarks", "bool", "true",
           "Emit a remark for each buffer, with what was chosen or why nothing "
           "was">,
    Option<"maxPaddingBytes", "max-padding-bytes", "unsigned", "0",
           "The bytes by which each buffer may grow, for padding or for a "
           "swizzle that moves elements past its end">,
    ListOption<"blockSize", "block-size", "unsigned",
               "Threads in x, y and z, for kernels whose IR does not say">,
    Option<"arch", "arch", "std::string", "\"sm_90\"",
           "The GPU, which decides the occupancy and the plans of copies">,
    ListOption<"onlyBuffers", "buffers", "std::string",
               "Choose only for the buffers of these names. A name is a "
               "global's symbol, or the name in an allocation's location">,
    Swz_ConvertCopiesOption
  ];
}

def PackSharedMemoryPass : Swz_Pass<"swz-pack-shared-memory"> {
  let summary = "Pack each kernel's shared buffers into dynamic shared memory";
  let description = [{
    Moves a shared allocation in host code into the only launch that uses it. Then each
    allocation, attribution and private global of a kernel becomes a view of
    `gpu.dynamic_shared_memory`, aligned as its encoding and its users need, and the
    kernel's launches ask for that many bytes. Buffers share bytes where barriers
    separate their lifetimes.

    The pipelines run it with `keep-bytes=49152`, which is the limit of static arrays.

    ```console
    $ swz-opt --swz-pack-shared-memory examples/kernels/sgemm.mlir
    ... gpu.dynamic_shared_memory ... memref.view ...
    ```
  }];
  let statistics = [
    Statistic<"numSunk", "sunk", "Allocations that moved into a launch">,
    Statistic<"numPacked", "packed", "Buffers that became views">,
    Statistic<"numSaved", "saved", "Bytes that were saved by sharing">
  ];
  let options = [
    Option<"keepBytes", "keep-bytes", "unsigned", "0",
           "Leave a kernel's arrays static if they have at most this many bytes">
  ];
}

def EncodeTensorsPass : Swz_Pass<"swz-encode-tensors"> {
  let summary = "Make the encodings in tensor types survive bufferization";
  let description = [{
    Bufferization ignores the encoding in a tensor's type. This pass turns each
    `bufferization.alloc_tensor` and `tensor.empty` that has one into a
    `swz.alloc_tensor`, and refuses such a tensor if it comes from no allocation.
    `swz-opt` and the plugin do that automatically, before bufferization, `cse` or a transform script.

    ```text
    tensor.empty() : tensor<8x32xf32, #swizzle>
      =>  swz.alloc_tensor() in memref<8x32xf32, #swizzle> : tensor<8x32xf32, #swizzle>
    ```
  }];
  let statistics = [
    Statistic<"numEncoded", "encoded", "Allocations that were replaced">
  ];
}

def ReportConflictsPass : Swz_Pass<"swz-report-conflicts"> {
  let summary = "Emit a remark with the wavefronts of each shared access";
  let description = [{
    The findings of `swz conflicts`, as remarks. The IR is not changed.

    ```console
    $ swz-opt --swz-report-conflicts examples/kernels/transpose.mlir
    ... remark: 1024 wavefronts, ideal 32 (exact); 32-way conflict ...
    ```
  }];
  let statistics = [
    Statistic<"numAccesses", "accesses", "Accesses that were reported">,
    Statistic<"numConflicts", "conflicts", "Accesses with a conflict">
  ];
  let options = [
    ListOption<"blockSize", "block-size", "unsigned",
               "Threads in x, y and z, for kernels whose IR does not say">,
    Option<"banks", "banks", "unsigned", "32", "The number of 4-byte banks">,
    Option<"groupSize", "group-size", "unsigned", "32",
           "The lanes served together when each moves at most 4 bytes">,
    Option<"failOnConflict", "fail-on-conflict", "bool", "false",
           "Fail if any access has a conflict or is misaligned">,
    Option<"strict", "strict", "bool", "false",
           "Fail unless every count is exact and free of conflicts">
  ];
}

#endif // SWZ_TRANSFORMS_PASSES_TD
