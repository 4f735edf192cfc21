//===- MergeAnalysis.h - Which accesses are neighbours ----------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_MERGEANALYSIS_H
#define SWZ_LIB_TRANSFORMS_MERGING_MERGEANALYSIS_H

#include "Analysis/AccessPlanner.h"
#include "Analysis/IndexSums.h"
#include "Transforms/Merging/Grouping.h"
#include "Transforms/Merging/Merge.h"

namespace mlir::swz {

/// The analyses behind merging, for IR that is not changing.
class MergeAnalysis {
public:
  MergeAnalysis(Operation *top, Buffers chosen)
      : planner(top), sums(planner.getBits()), chosen(chosen) {}

  /// The memref operand of `op`, if that is a plain load or store of a chosen
  /// buffer.
  OpOperand *getUse(Operation *op) const;
  std::optional<LineAccess> get(Operation *op);

  const BufferAnalysis &getBuffers() const { return planner.getBuffers(); }
  IndexSums &getSums() { return sums; }

private:
  AccessPlanner planner;
  IndexSums sums;
  Buffers chosen;
  Families families;
};

struct Iterations {
  int64_t count, step;
};

/// The iterations of a `for` loop, if their number is a positive constant.
std::optional<Iterations> countIterations(Operation *loop, IndexSums &sums);

/// Asserts, before `loop`, that it has these iterations.
void assertIterations(RewriterBase &rewriter, Operation *loop,
                      Iterations iterations);

/// The ops that must be moved up, in order, for `op`'s operands to be available
/// earlier; nothing if one cannot move. `isReady` says which ops need not move.
std::optional<SmallVector<Operation *>>
findDefinitions(Operation *op, function_ref<bool(Operation *)> isReady);

struct MergePlan {
  std::vector<AccessRun> runs;
  /// Loads, each with the store whose value it gets.
  std::vector<std::pair<LineAccess, LineAccess>> forwards;
};

/// Adds to `plan` the accesses of `block` that can merge.
void findRuns(Block &block, MergeAnalysis &analysis, MergePlan &plan);

/// The steps of `mergeAccesses`. Each invalidates `analysis`.
void inlineHelpers(RewriterBase &rewriter, Operation *top, Buffers chosen);
int64_t unrollLoops(RewriterBase &rewriter, Operation *top,
                    MergeAnalysis &analysis, bool assertsFacts);
void mergeBlocks(RewriterBase &rewriter, Operation *top,
                 MergeAnalysis &analysis, bool assertsFacts,
                 MergeResult &result);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_MERGEANALYSIS_H
