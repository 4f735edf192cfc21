//===- MergeAnalysis.h - Which accesses are neighbours ----------*- C++ -*-===//
//
// Take a thread that loads these floats from a tile with rows of 32:
//
//     tile[t, 0]  tile[t, 1]  tile[t, 6]  tile[u, 0]
//
// The first three are a constant distance apart, which makes them a *family*.
// The last belongs to another family. A family's elements are cut into *lines*:
// the longest runs that are known to be aligned, that the layout keeps
// together, and that one instruction can move. Here a line has four elements,
// its *slots*. So the first two loads have slots 0 and 1 of line 0, and can
// merge. The third has slot 2 of the line that starts at 4.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_MERGEANALYSIS_H
#define SWZ_LIB_TRANSFORMS_MERGING_MERGEANALYSIS_H

#include "Analysis/AccessPlanner.h"
#include "Analysis/IndexSums.h"
#include "Transforms/Merging/Merge.h"

namespace mlir::swz {

/// A plain load or store, and the slots that it covers in its line.
struct LineAccess {
  OpOperand *use;
  bool isLoad;
  unsigned family;
  /// The offset of the line's first element within the family.
  int64_t line;
  /// The first slot and the number of slots: a power of two that divides
  /// `first`.
  int64_t first, elements;

  Operation *getOp() const { return use->getOwner(); }
  /// A bit for each slot that the access covers.
  uint32_t getSlots() const {
    return llvm::maskTrailingOnes<uint32_t>(elements) << first;
  }
};

/// The analyses behind merging, for IR that is not changing.
class MergeAnalysis {
public:
  MergeAnalysis(Operation *top, Buffers chosen)
      : planner(top), sums(planner.getBits(), /*splitsConstants=*/true),
        chosen(chosen) {}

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
  std::map<std::pair<void *, Sum::Terms>, unsigned> families;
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

/// The steps of `mergeAccesses`. Each invalidates `analysis`.
int64_t unrollLoops(RewriterBase &rewriter, Operation *top,
                    MergeAnalysis &analysis, bool assertsFacts);
void mergeBlocks(RewriterBase &rewriter, Operation *top,
                 MergeAnalysis &analysis, bool assertsFacts,
                 MergeResult &result);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_MERGEANALYSIS_H
