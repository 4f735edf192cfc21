//===- Places.h - Where mergeable accesses lie ------------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_PLACES_H
#define SWZ_LIB_TRANSFORMS_MERGING_PLACES_H

#include "Analysis/AccessPlanner.h"
#include "Analysis/IndexSums.h"
#include "Transforms/Merging/Merge.h"

namespace mlir::swz {

/// Where a plain load or store lies. Accesses of one *family* are a constant
/// distance apart, and its elements are cut into *lines*: the longest runs that
/// are known to be aligned, that the layout keeps together, and that one
/// instruction can move.
struct Place {
  OpOperand *use;
  bool isLoad;
  unsigned family;
  int64_t line;
  /// Its elements in the line: a power of two, aligned.
  int64_t first, elements;

  uint32_t getSlots() const {
    return llvm::maskTrailingOnes<uint32_t>(elements) << first;
  }
};

/// The analyses behind merging, for IR that is not changing.
class Places {
public:
  Places(Operation *top, Buffers chosen)
      : planner(top), sums(planner.getBits(), /*splitsConstants=*/true),
        chosen(chosen) {}

  /// The memref operand of `op`, if that is a plain load or store of a chosen
  /// buffer.
  OpOperand *getUse(Operation *op) const;
  std::optional<Place> get(Operation *op);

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

/// The ops that must move up for `op`'s operands to be ready at an earlier
/// place, in order, if all can. `isReady` says which ops are there already.
std::optional<SmallVector<Operation *>>
findDefinitions(Operation *op, function_ref<bool(Operation *)> isReady);

/// The steps of `mergeAccesses`. Each outdates `places`.
int64_t unrollLoops(RewriterBase &rewriter, Operation *top, Places &places,
                    bool assertsFacts);
void mergeBlocks(RewriterBase &rewriter, Operation *top, Places &places,
                 bool assertsFacts, MergeResult &result);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_PLACES_H
