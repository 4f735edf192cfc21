//===- Merge.cpp - Neighbouring accesses as one ---------------------------===//

#include "Transforms/Merging/Merge.h"

#include "Analysis/Effects.h"
#include "Analysis/Overlap.h"
#include "IR/MemRefs.h"
#include "Transforms/Expansion/Expand.h"
#include "Transforms/Merging/MergeAnalysis.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-merge-accesses"

namespace mlir::swz {

static void expand(RewriterBase &rewriter, Operation *top, Buffers chosen) {
  BufferAnalysis buffers(top);
  expandCompoundOps(rewriter, top, [&](OpOperand &use) {
    const Buffer &buffer = buffers.getBuffer(use.get());
    return (chosen == Buffers::All || buffer.isSwizzled) &&
           (isShared(use.get().getType()) ||
            llvm::any_of(buffer.roots,
                         [](Value root) { return isShared(root.getType()); }));
  });
}

/// Hoists the loop-invariant loads out of `loop`, which runs at least once.
/// Returns their number.
static int64_t hoistLoads(RewriterBase &rewriter, Operation *loop,
                          const MergeAnalysis &analysis) {
  SmallVector<OpOperand *> loads;
  for (Operation &op : loop->getRegion(0).front())
    if (OpOperand *use = op.getNumResults() ? analysis.getUse(&op) : nullptr)
      loads.push_back(use);
  if (loads.empty())
    return 0;
  SetVector<Value> written;
  WalkResult walk = loop->walk([&](Operation *op) {
    Effects effects = getEffects(op);
    written.insert_range(effects.writes);
    return effects.isFence ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return 0;

  int64_t hoisted = 0;
  for (OpOperand *use : loads) {
    auto moves = findDefinitions(
        use->getOwner(), [&](Operation *op) { return !loop->isAncestor(op); });
    if (!moves || llvm::any_of(written, [&](Value other) {
          return mayOverlap(use->get(), other, analysis.getBuffers());
        }))
      continue;
    moves->push_back(use->getOwner());
    for (Operation *op : *moves)
      rewriter.moveOpBefore(op, loop);
    LDBG() << "hoisted the load at " << use->getOwner()->getLoc();
    ++hoisted;
  }
  return hoisted;
}

MergeResult mergeAccesses(RewriterBase &rewriter, Operation *top,
                          Buffers chosen, bool assertsFacts) {
  inlineHelpers(rewriter, top, chosen);
  expand(rewriter, top, chosen);
  transposeToStoredOrder(rewriter, top, assertsFacts);
  MergeResult result;
  std::optional<MergeAnalysis> analysis(std::in_place, top, chosen);
  result.unrolled = unrollLoops(rewriter, top, *analysis, assertsFacts);
  if (result.unrolled)
    analysis.emplace(top, chosen);
  // Moving an op changes no value, so the analyses stay true.
  top->walk([&](LoopLikeOpInterface loop) {
    std::optional<Iterations> iterations =
        countIterations(loop, analysis->getSums());
    int64_t hoisted = iterations ? hoistLoads(rewriter, loop, *analysis) : 0;
    if (hoisted && assertsFacts)
      assertIterations(rewriter, loop, *iterations);
    result.hoisted += hoisted;
  });
  mergeBlocks(rewriter, top, *analysis, assertsFacts, result);
  return result;
}

} // namespace mlir::swz

#undef DEBUG_TYPE
