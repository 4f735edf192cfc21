//===- ExpandCopies.cpp - The swz-expand-copies pass ----------------------===//

#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "Layout/Hardware.h"
#include "Transforms/Copies/Convert.h"
#include "Transforms/Copies/Copies.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_EXPANDCOPIESPASS
#include "swz/Transforms/Passes.h.inc"

static void emitChoice(const ExpandedCopy &copy) {
  for (const auto &[condition, plan, work] : copy.versions) {
    InFlightDiagnostic remark = emitRemark(copy.loc);
    if (!condition.empty())
      remark << "if " << condition << ", ";
    else if (copy.versions.size() > 1)
      remark << "otherwise, ";
    remark << plan;
  }
}

namespace {

struct ExpandCopiesPass : impl::ExpandCopiesPassBase<ExpandCopiesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(report(expand(), getOperation()->getLoc())))
      signalPassFailure();
  }

  llvm::Error expand() {
    llvm::Expected<Arch> target = Arch::get(arch);
    if (!target)
      return target.takeError();
    IRRewriter rewriter(&getContext());
    if (convert)
      llvm::cantFail(convertCopies(rewriter, getOperation(), getOperation()));
    llvm::Expected<SmallVector<ExpandedCopy>> copies = expandCopies(
        rewriter, getOperation(),
        {target->version, /*ignoresConflicts=*/false, plain, marks, rank});
    if (!copies)
      return copies.takeError();
    numExpanded += copies->size();
    if (remarks)
      llvm::for_each(*copies, emitChoice);
    return llvm::Error::success();
  }
};

} // namespace

} // namespace mlir::swz
