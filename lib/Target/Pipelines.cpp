//===- Pipelines.cpp - The passes from swizzled IR to NVVM ----------------===//

#include "Target/Arguments.h"
#include "Target/Stages.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

namespace {

/// Checks the NVVM ops while they still have their names.
struct CheckArchPass
    : PassWrapper<CheckArchPass, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CheckArchPass)

  explicit CheckArchPass(StringRef name) : name(name) {}

  StringRef getArgument() const override { return "swz-check-arch"; }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    llvm::Expected<Arch> arch = Arch::get(name);
    if (!arch)
      emitError(getOperation().getLoc()) << llvm::toString(arch.takeError());
    else if (succeeded(arch->checkOps(getOperation())))
      return;
    signalPassFailure();
  }

  std::string name;
};

struct PinTensorMapsPass
    : PassWrapper<PinTensorMapsPass, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PinTensorMapsPass)

  StringRef getArgument() const override { return "swz-pin-tensor-maps"; }

  void runOnOperation() override {
    llvm::for_each(getOperation().getOps<LLVM::LLVMFuncOp>(), pinTensorMaps);
  }
};

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> arch{*this, "arch",
                           llvm::cl::desc("The GPU, sm_75 or later"),
                           llvm::cl::init("sm_90")};
};

} // namespace

void addHostPasses(OpPassManager &pm) {
  pm.addPass(createLowerPass());
  pm.addPass(createGpuLaunchSinkIndexComputationsPass());
  pm.addPass(createGpuKernelOutliningPass());
}

void addDevicePasses(OpPassManager &pm, StringRef arch) {
  pm.addPass(createPreparePass());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createConvertNVGPUToNVVMPass());
  pm.addPass(std::make_unique<CheckArchPass>(arch));
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createConvertGpuOpsToNVVMOps());
  pm.addPass(std::make_unique<PinTensorMapsPass>());
  pm.addPass(createConvertNVVMToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createCSEPass());
}

void buildToNvvmPipeline(OpPassManager &pm, StringRef arch) {
  addHostPasses(pm);
  addDevicePasses(pm.nest<gpu::GPUModuleOp>(), arch);
}

void buildToPtxPipeline(OpPassManager &pm, StringRef arch) {
  buildToNvvmPipeline(pm, arch);
  GpuNVVMAttachTargetOptions target;
  target.chip = arch.str();
  target.optLevel = 3;
  if (std::optional<Arch> known = llvm::expectedToOptional(Arch::get(arch)))
    target.features = known->features.str();
  pm.addPass(createGpuNVVMAttachTarget(target));
  GpuModuleToBinaryPassOptions binary;
  binary.compilationTarget = "isa";
  pm.addPass(createGpuModuleToBinaryPass(binary));
}

void registerPassesAndPipelines() {
  if (PassPipelineInfo::lookup("swz-to-ptx"))
    return;
  registerSwzPasses();
  PassPipelineRegistration<PipelineOptions>(
      "swz-to-nvvm", "Lower swizzles, and convert each gpu.module to NVVM",
      [](OpPassManager &pm, const PipelineOptions &options) {
        buildToNvvmPipeline(pm, options.arch);
      });
  PassPipelineRegistration<PipelineOptions>(
      "swz-to-ptx", "Lower swizzles, and compile each gpu.module to PTX",
      [](OpPassManager &pm, const PipelineOptions &options) {
        buildToPtxPipeline(pm, options.arch);
      });
}

} // namespace mlir::swz
