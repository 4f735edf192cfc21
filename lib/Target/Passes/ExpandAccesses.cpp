//===- ExpandAccesses.cpp - The swz-expand-accesses pass ------------------===//

#include "Expansion/Expand.h"
#include "Target/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_EXPANDACCESSESPASS
#include "Target/Passes.h.inc"

namespace {

struct ExpandAccessesPass : impl::ExpandAccessesPassBase<ExpandAccessesPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    numExpanded += expandCompoundOps(rewriter, getOperation(),
                                     [](OpOperand &) { return true; });
  }
};

} // namespace

} // namespace mlir::swz
