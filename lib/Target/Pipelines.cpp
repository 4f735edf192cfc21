//===- Pipelines.cpp - The passes from swizzled IR to NVVM ----------------===//

#include "Layout/Hardware.h"
#include "Target/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

namespace {

#define GEN_PASS_REGISTRATION
#include "Target/Passes.h.inc"

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> arch{*this, "arch",
                           llvm::cl::desc("The GPU, sm_75 or later"),
                           llvm::cl::init("sm_90")};
  Option<bool> fma{*this, "fma",
                   llvm::cl::desc("Let a product and a sum round only once")};
  Option<bool> fastMath{
      *this, "fast-math",
      llvm::cl::desc("The same, and use the GPU's approximations for f32")};

  CompileOptions get() const {
    CompileOptions options{arch};
    if (fastMath || fma)
      options.math = fastMath ? MathMode::Fast : MathMode::Fused;
    return options;
  }
};

} // namespace

static void addDevicePasses(OpPassManager &pm, const CompileOptions &options) {
  const std::string &arch = options.arch;
  auto separateBlocks = [&] {
    if (options.keepsLocations)
      pm.addPass(createSeparateBlocksPass());
  };
  separateBlocks();
  pm.addPass(createExpandAccessesPass());
  pm.addPass(createCheckKernelsPass());
  pm.addPass(createAlignSharedMemoryPass());
  pm.addPass(createDensifyBuffersPass());
  pm.addPass(createMakeSharedArraysPass());
  pm.addPass(createNumberAddressSpacesPass());
  if (options.math != MathMode::Exact)
    pm.addPass(createRelaxMathPass({options.math == MathMode::Fast}));
  pm.addPass(createRewriteUnconvertedPass({arch}));

  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCarryMatricesPass());
  pm.addPass(createConvertNVGPUToNVVMPass());
  pm.addPass(createLocalizeTmaPass({arch}));
  pm.addPass(createSCFToControlFlowPass());
  separateBlocks();
  pm.addPass(createExpandAllReducePass());
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createConvertGpuOpsToNVVMOps());
  pm.addPass(createAllowNegativeStridesPass());
  pm.addPass(createPinTensorMapsPass());
  pm.addPass(createConvertNVVMToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createCSEPass());

  pm.addPass(createCheckArchPass({arch}));
  pm.addPass(createUnifyPoolsPass());
  pm.addPass(createPadSharedArraysPass());
  pm.addPass(createCountSharedMemoryPass({arch}));
}

void addNvvmPasses(OpPassManager &pm, const CompileOptions &options,
                   bool dropsHost, bool skipsMerging) {
  // The code that is not merged is the one that the CPU device checks.
  pm.addPass(createExpandCopiesPass({options.arch, /*remarks=*/false,
                                     options.lowering == Lowering::Plain,
                                     /*marks=*/skipsMerging}));
  pm.addPass(createPackSharedMemoryPass({kMaxStaticSharedBytes}));
  bool assertsFacts = options.lowering == Lowering::Asserting;
  if (options.lowering != Lowering::Plain)
    pm.addPass(createAlignAccessesPass({assertsFacts}));
  if (options.lowering != Lowering::Plain && !skipsMerging)
    pm.addPass(createMergeAccessesPass({assertsFacts}));
  pm.addPass(createLowerPass({/*remarks=*/false, /*merge=*/false, assertsFacts,
                              /*plain=*/options.lowering == Lowering::Plain}));
  pm.addPass(createBindClusterSizesPass());
  pm.addPass(createGpuLaunchSinkIndexComputationsPass());
  pm.addPass(createGpuKernelOutliningPass());
  pm.addPass(createDescribeKernelsPass());
  if (dropsHost)
    pm.addPass(createExtractKernelsPass());
  pm.addPass(createFlattenArgumentsPass());
  addDevicePasses(pm.nest<gpu::GPUModuleOp>(), options);
}

void buildToNvvmPipeline(OpPassManager &pm, const CompileOptions &options) {
  addNvvmPasses(pm, options);
}

void buildToPtxPipeline(OpPassManager &pm, const CompileOptions &options) {
  addNvvmPasses(pm, options);
  pm.addNestedPass<gpu::GPUModuleOp>(createCheckConvertedPass());
  pm.addPass(
      createSerializePass({options.arch, OutputFormat::Ptx, options.toolkit,
                           options.lowering == Lowering::Plain}));
}

void buildToLlvmPipeline(OpPassManager &pm, const CompileOptions &options) {
  buildToPtxPipeline(pm, options);
  // The kernels are binaries by now, so these passes see only the host.
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(createPrepareHostPass());
  // LLVM has intrinsics for some functions, and the C library has the rest.
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createConvertVectorToSCFPass());
  // Upstream may fail to expand a view inside an affine loop.
  pm.addPass(createLowerAffinePass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createConvertNVGPUToNVVMPass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createGpuToLLVMConversionPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createAllowNegativeStridesPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createCheckConvertedPass());
}

void registerPassesAndPipelines() {
  if (PassPipelineInfo::lookup("swz-to-ptx"))
    return;
  registerSwzPasses();
  registerSwzTargetPasses();
  PassPipelineRegistration<PipelineOptions>(
      "swz-to-nvvm", "Lower swizzles, and convert each gpu.module to NVVM",
      [](OpPassManager &pm, const PipelineOptions &options) {
        buildToNvvmPipeline(pm, options.get());
      });
  PassPipelineRegistration<PipelineOptions>(
      "swz-to-ptx", "Lower swizzles, and compile each gpu.module to PTX",
      [](OpPassManager &pm, const PipelineOptions &options) {
        buildToPtxPipeline(pm, options.get());
      });
  PassPipelineRegistration<PipelineOptions>(
      "swz-to-llvm", "Compile the kernels, and convert the host code to LLVM",
      [](OpPassManager &pm, const PipelineOptions &options) {
        buildToLlvmPipeline(pm, options.get());
      });
}

} // namespace mlir::swz
