//===- ExpandAllReduce.cpp - The swz-expand-all-reduce pass ---------------===//

#include "Target/Passes.h"
#include "Target/Rewrites/Rewrites.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::swz {

#define GEN_PASS_DEF_EXPANDALLREDUCEPASS
#include "Target/Passes.h.inc"

namespace {

struct ExpandAllReducePass
    : impl::ExpandAllReducePassBase<ExpandAllReducePass> {
  using Base::Base;

  void runOnOperation() override {
    unsigned count = 0;
    getOperation().walk([&](gpu::AllReduceOp) { ++count; });
    if (!count)
      return markAllAnalysesPreserved();
    numReductions += count;
    RewritePatternSet patterns(&getContext());
    populateGpuAllReducePatterns(patterns);
    populateShuffleRewrites(patterns);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};

} // namespace

} // namespace mlir::swz
