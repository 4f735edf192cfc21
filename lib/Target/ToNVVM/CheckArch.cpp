//===- CheckArch.cpp - The swz-check-arch pass ----------------------------===//

#include "IR/Diagnostics.h"
#include "Target/Instructions.h"
#include "Target/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace mlir::swz {

#define GEN_PASS_DEF_CHECKARCHPASS
#include "Target/Passes.h.inc"

/// For an older GPU, LLVM would leave a kernel's cluster size out of the PTX.
static llvm::Error checkClusters(gpu::GPUModuleOp module, const Arch &arch) {
  constexpr int kFirstWithClusters = 90;
  for (auto kernel : module.getOps<LLVM::LLVMFuncOp>())
    if (auto cluster = kernel->getAttrOfType<DenseI32ArrayAttr>(
            NVVM::NVVMDialect::getClusterDimAttrName());
        cluster && arch.version < kFirstWithClusters &&
        llvm::any_of(cluster.asArrayRef(), [](int size) { return size != 1; }))
      return failAt(kernel.getLoc(),
                    "clusters need sm_90 or later, but the architecture is {0}",
                    arch.name);
  return llvm::Error::success();
}

static llvm::Error checkModule(gpu::GPUModuleOp module, StringRef name) {
  llvm::Expected<Arch> arch = Arch::get(name);
  if (!arch)
    return arch.takeError();
  if (llvm::Error error = checkClusters(module, *arch))
    return error;
  return choosePtxVersion(module, *arch).takeError();
}

namespace {

struct CheckArchPass : impl::CheckArchPassBase<CheckArchPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registerNvvmTranslations(registry);
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    ++numModules;
    if (failed(
            report(checkModule(getOperation(), arch), getOperation().getLoc())))
      signalPassFailure();
  }
};

} // namespace

} // namespace mlir::swz
