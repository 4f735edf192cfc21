//===- ExpandAccesses.cpp - The swz-expand-accesses pass ------------------===//

#include "Analysis/Views.h"
#include "Expansion/Expand.h"
#include "Target/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::swz {

#define GEN_PASS_DEF_EXPANDACCESSESPASS
#include "Target/Passes.h.inc"

/// `expand-strided-metadata` makes affine symbols of the operands of views,
/// which the values that an `affine.for` carries cannot be.
static bool hasViewUnderCarriedIndex(Operation *top) {
  auto visit = [](Operation *op) {
    auto loop =
        isView(op) ? op->getParentOfType<affine::AffineForOp>() : nullptr;
    for (; loop; loop = loop->getParentOfType<affine::AffineForOp>())
      if (llvm::any_of(loop.getResultTypes(), llvm::IsaPred<IndexType>))
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return top->walk(visit).wasInterrupted();
}

namespace {

struct ExpandAccessesPass : impl::ExpandAccessesPassBase<ExpandAccessesPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    numExpanded += expandCompoundOps(rewriter, getOperation(),
                                     [](OpOperand &) { return true; });
    if (!hasViewUnderCarriedIndex(getOperation()))
      return;
    OpPassManager loops(gpu::GPUModuleOp::getOperationName());
    loops.addPass(createLowerAffinePass());
    if (failed(runPipeline(loops, getOperation())))
      signalPassFailure();
  }
};

} // namespace

} // namespace mlir::swz
