//===- CheckKernels.cpp - The swz-check-kernels pass ----------------------===//

#include "Analysis/Launch.h"
#include "IR/Diagnostics.h"
#include "Target/Passes.h"
#include "Target/Refusals.h"

namespace mlir::swz {

#define GEN_PASS_DEF_CHECKKERNELSPASS
#include "Target/Passes.h.inc"

static llvm::Error checkMeaning(Operation *op) {
  if (isMappedLoop(op))
    return fail("'{0}' is mapped to threads or blocks, but every thread would "
                "run all of it; distribute it first, as "
                "transform.gpu.map_nested_forall_to_threads does",
                op->getName());
  if (isa<FunctionOpInterface>(op))
    return checkVectorWork(op);
  return checkWarpgroupOp(op);
}

namespace {

struct CheckKernelsPass : impl::CheckKernelsPassBase<CheckKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    gpu::GPUModuleOp module = getOperation();
    auto check = [&](Operation *op) -> WalkResult {
      ++numChecked;
      return report(checkMeaning(op), op->getLoc());
    };
    if (failed(report(checkLimits(module), module.getLoc())) ||
        module.walk<WalkOrder::PreOrder>(check).wasInterrupted())
      signalPassFailure();
  }
};

} // namespace

} // namespace mlir::swz
