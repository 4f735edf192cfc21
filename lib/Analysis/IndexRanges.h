//===- IndexRanges.h - Bounds on indices ------------------------*- C++ -*-===//
//
// Known bits bound an index only by a power of two. Intervals also show that
//
//     scf.for %k = 0 to 24          %k is in [0, 23]
//     scf.if (%tid < 36)            %tid is in [0, 35] inside the branch
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_INDEXRANGES_H
#define SWZ_LIB_ANALYSIS_INDEXRANGES_H

#include "Analysis/IndexBits.h"
#include "Analysis/Loops.h"
#include "llvm/IR/ConstantRange.h"

namespace mlir::swz {

/// Proves that an index stays inside its dimension. It remembers its answers,
/// so no integer may change between questions.
class IndexRanges {
public:
  explicit IndexRanges(IndexBits &bits) : bits(bits) {}

  /// The values that one of `position`'s expressions can have when `op` runs.
  llvm::ConstantRange get(AffineExpr expr, const Position &position,
                          Operation *op);

  /// The values that the integer `value` can have anywhere.
  llvm::ConstantRange get(Value value) { return get(value, nullptr); }

private:
  /// The range of `value` in `branch`, a block of an `scf.if`, given the
  /// conditions of that branch and of those around it. `branch` is null where
  /// no condition is known.
  llvm::ConstantRange get(Value value, Block *branch);
  llvm::ConstantRange get(const AffineForm &form, Block *branch);
  llvm::ConstantRange compute(Value value, Block *branch);
  llvm::ConstantRange computeInduction(const LoopBounds &loop, Block *branch);
  llvm::ConstantRange getAllowed(Value value, Value condition, bool holds,
                                 Block *branch, int depthLeft);

  IndexBits &bits;
  DenseMap<std::pair<Value, Block *>, llvm::ConstantRange> known;
  int depth = 0;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_INDEXRANGES_H
