//===- MergeAccesses.cpp - The swz-merge-accesses pass --------------------===//

#include "Analysis/Legality.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "Transforms/Aligner.h"
#include "Transforms/Merging/Merge.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_MERGEACCESSESPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct MergeAccessesPass : impl::MergeAccessesPassBase<MergeAccessesPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *top = getOperation();
    if (AccessPlanner planner(top);
        failed(report(checkLowerable(top, planner), top->getLoc())))
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    MergeResult result =
        mergeAccesses(rewriter, top, Buffers::All, assertFacts);
    numMerged += result.merged.size();
    numUnrolled += result.unrolled;
    numHoisted += result.hoisted;
    if (result.merged.empty())
      return;
    BufferAnalysis buffers(top);
    Aligner aligner(buffers);
    for (auto [use, bytes] : result.merged)
      if (std::optional<Access> access = describeAccess(*use))
        aligner.require(use->get(), access->alignment);
    aligner.apply(rewriter);
  }
};

} // namespace

} // namespace mlir::swz
