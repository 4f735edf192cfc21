//===- Serialize.cpp - The swz-serialize pass -----------------------------===//

#include "IR/Diagnostics.h"
#include "Target/Instructions.h"
#include "Target/KernelInfoAttr.h"
#include "Target/Passes.h"
#include "Target/Serializer/Serializer.h"
#include "mlir/Target/LLVM/NVVM/Target.h"

namespace mlir::swz {

#define GEN_PASS_DEF_SERIALIZEPASS
#include "Target/Passes.h.inc"

static gpu::CompilationTarget getObjectKind(OutputFormat format) {
  if (format == OutputFormat::Ptx)
    return gpu::CompilationTarget::Assembly;
  return format == OutputFormat::Cubin ? gpu::CompilationTarget::Binary
                                       : gpu::CompilationTarget::Offload;
}

static llvm::Expected<NVVM::NVVMTargetAttr>
chooseTarget(gpu::GPUModuleOp module, const Arch &arch) {
  llvm::Expected<int> version = choosePtxVersion(module, arch);
  if (!version)
    return version.takeError();
  return NVVM::NVVMTargetAttr::get(module.getContext(), /*optLevel=*/3,
                                   "nvptx64-nvidia-cuda", arch.name,
                                   "+ptx" + std::to_string(*version));
}

namespace {

struct SerializePass : impl::SerializePassBase<SerializePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<NVVM::NVVMDialect>();
    NVVM::registerNVVMTargetInterfaceExternalModels(registry);
    registerNvvmTranslations(registry);
  }

  void runOnOperation() override {
    llvm::Expected<Arch> gpu = Arch::get(arch);
    if (failed(report(gpu.takeError(), getOperation().getLoc())))
      return signalPassFailure();
    auto visit = [&](gpu::GPUModuleOp module) -> WalkResult {
      return replace(module, *gpu);
    };
    if (getOperation().walk(visit).wasInterrupted())
      signalPassFailure();
  }

  LogicalResult replace(gpu::GPUModuleOp module, const Arch &gpu) {
    Location loc = module.getLoc();
    Manifest manifest{arch};
    NVVM::NVVMTargetAttr own;
    if (failed(
            report(takeKernelInfos(module).moveInto(manifest.kernels), loc)) ||
        failed(report(chooseTarget(module, gpu).moveInto(own), loc)))
      return failure();
    SetVector<Attribute> targets;
    if (ArrayAttr attached = module.getTargetsAttr())
      targets.insert_range(attached);
    targets.insert(own);

    IRRewriter rewriter(module);
    SmallVector<Attribute> objects;
    for (Attribute attr : targets) {
      auto target = dyn_cast<NVVM::NVVMTargetAttr>(attr);
      if (!target)
        return emitError(loc)
               << "swz compiles only for #nvvm.target, not " << attr;
      FailureOr<std::string> code =
          serialize(module, target, format, toolkit, plain, manifest.kernels);
      if (failed(code))
        return failure();
      numBytes += code->size();
      objects.push_back(gpu::ObjectAttr::get(
          target, getObjectKind(format), rewriter.getStringAttr(*code),
          rewriter.getDictionaryAttr(rewriter.getNamedAttr(
              "O", rewriter.getI32IntegerAttr(target.getO())))));
    }
    for (const KernelInfo &kernel : manifest.kernels)
      if (failed(report(
              gpu.checkSharedBytes(kernel.name, kernel.staticSharedBytes,
                                   kernel.dynamicSharedBytes.value_or(0)),
              SymbolTable::lookupSymbolIn(module, kernel.name)->getLoc())))
        return failure();
    auto binary = rewriter.replaceOpWithNewOp<gpu::BinaryOp>(
        module, module.getName(), module.getOffloadingHandlerAttr(), objects);
    binary->setAttr(kManifestAttrName,
                    rewriter.getStringAttr(manifest.toJson()));
    return success();
  }
};

} // namespace

} // namespace mlir::swz
