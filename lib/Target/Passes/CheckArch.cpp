//===- CheckArch.cpp - The swz-check-arch pass ----------------------------===//

#include "IR/Diagnostics.h"
#include "Target/Instructions.h"
#include "Target/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_CHECKARCHPASS
#include "Target/Passes.h.inc"

namespace {

struct CheckArchPass : impl::CheckArchPassBase<CheckArchPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registerNvvmTranslations(registry);
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    ++numModules;
    llvm::Expected<Arch> gpu = Arch::get(arch);
    if (failed(report(gpu ? choosePtxVersion(getOperation(), *gpu).takeError()
                          : gpu.takeError(),
                      getOperation().getLoc())))
      signalPassFailure();
  }
};

} // namespace

} // namespace mlir::swz
