//===- Stages.h - The steps of compilation ----------------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_STAGES_H
#define SWZ_LIB_TARGET_STAGES_H

#include "Analysis/Launch.h"
#include "Target/Arch.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "swz/Target/Compile.h"

namespace mlir::swz {

class BufferAnalysis;

/// Lowers encodings and outlines launches.
void addHostPasses(OpPassManager &pm);

/// Converts a `gpu.module` with no encodings to the LLVM and NVVM dialects.
void addDevicePasses(OpPassManager &pm, StringRef arch);

/// The first of those passes, which leaves only what upstream can convert.
std::unique_ptr<Pass> createPreparePass();

/// Rewrites ops that upstream's conversions do not know into ones that they do.
void populateUnconvertedOpPatterns(RewritePatternSet &patterns);

/// Reports the first type, access or affine expression that cannot be compiled.
LogicalResult checkLimits(gpu::GPUModuleOp module);

/// Turns every way of allocating shared memory into an aligned global or
/// attribution, and states the alignment that accesses to it provably have.
LogicalResult materializeSharedMemory(gpu::GPUModuleOp module);

/// The manifest's entry for a kernel, if it fits `arch`.
FailureOr<KernelInfo> describeKernel(const Launch &launch,
                                     const BufferAnalysis &buffers,
                                     const Arch &arch);

/// A module whose only content is one converted `gpu.module`.
struct NvvmModule {
  OwningOpRef<ModuleOp> module;
  gpu::GPUModuleOp kernels;
  Manifest manifest;
};
FailureOr<NvvmModule> compileToNvvm(ModuleOp module,
                                    const CompileOptions &options);

/// Runs LLVM, and `ptxas` for a cubin.
llvm::Expected<std::string> emitCode(gpu::GPUModuleOp kernels, const Arch &arch,
                                     OutputFormat format);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_STAGES_H
