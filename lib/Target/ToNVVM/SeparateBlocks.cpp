//===- SeparateBlocks.cpp - The swz-separate-blocks pass ------------------===//

#include "Target/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_SEPARATEBLOCKSPASS
#include "Target/Passes.h.inc"

namespace {

struct SeparateBlocksPass : impl::SeparateBlocksPassBase<SeparateBlocksPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    int64_t number = 0;
    getOperation().walk([&](Block *block) {
      // An entry block is never merged.
      if (block->isEntryBlock())
        return;
      Operation *last = block->getTerminator();
      rewriter.modifyOpInPlace(last, [&] {
        last->setDiscardableAttr("swz.block",
                                 rewriter.getI64IntegerAttr(number++));
      });
      ++numBlocks;
    });
  }
};

} // namespace

} // namespace mlir::swz
