//===- BlockOrder.h - The order in which a warp runs blocks -----*- C++ -*-===//
//
// Lanes that have branched apart wait for each other. So blocks are lined up as
// *steps*, and the warp always runs the first step at which any lane waits. A
// block comes after all that lead to it, the blocks of a loop stay together,
// and a loop ends with a step that repeats its header:
//
//     entry   header   then   else   latch   (header again)   exit
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_BLOCKORDER_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_BLOCKORDER_H

#include "Conflicts/Interpreter/Sites.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"

namespace mlir::swz {

/// The steps and loops of a region with several blocks, computed once.
class BlockOrder {
public:
  struct Loop {
    /// The steps from its header to its repeat.
    unsigned first, last;
    SmallVector<Block *> exits;
    /// Its values that are used after it.
    SmallVector<Value> results;
    /// Whether it can be skipped: it has no shared access, one exit and no
    /// results.
    bool isIdle;
    const CFGLoop *blocks;
  };

  struct Step {
    Block *block;
    /// The loop whose header is `block`, and whether this step is the one that
    /// repeats the header at the loop's end.
    const Loop *loop = nullptr;
    bool isRepeat = false;
    /// The block's values that are used after its loop.
    SmallVector<Value, 0> results;
    /// The step that each successor leads to.
    SmallVector<unsigned, 2> successors;
  };

  BlockOrder(Region &region, SiteFinder &sites);

  ArrayRef<Step> getSteps() const { return steps; }
  unsigned getStep(Block *block) const { return entries.lookup(block); }

  /// The block at which all paths from `block` meet again, or null.
  Block *getJoin(Block *block);

  /// The last block that all paths to `block` lead through, or null.
  Block *getFork(Block *block);

  /// The blocks that can be reached only through `block`, and that itself.
  SmallVector<Block *> getDominated(Block *block);

private:
  PostDominanceInfo postDominance;
  DominanceInfo dominance;
  CFGLoopInfo nest;
  std::vector<Step> steps;
  DenseMap<Block *, unsigned> entries;
  std::map<const CFGLoop *, Loop> loops;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_BLOCKORDER_H
