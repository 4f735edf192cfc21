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
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"

#include <map>

namespace mlir::swz {

/// The innermost block of an `scf.if` around `op`, or null.
Block *getBranch(Operation *op);

/// What holds between the operands of `compare` if its result equals `holds`.
llvm::CmpInst::Predicate getLlvmPredicate(arith::CmpIOp compare, bool holds);

/// Proves that an index stays inside its dimension. It remembers its answers,
/// so no integer may change between questions.
class IndexRanges {
public:
  explicit IndexRanges(IndexBits &bits) : bits(bits) {}

  /// The values that one of `position`'s expressions can have when `op` runs.
  /// This also uses the relations between values (IndexRelations.h).
  llvm::ConstantRange get(AffineExpr expr, const Position &position,
                          Operation *op);

  /// Whether those values are all in [0, `end`).
  bool isInside(AffineExpr expr, const Position &position, Operation *op,
                int64_t end);

  /// The range of the integer `value` in `branch`, a block of an `scf.if`,
  /// given the conditions of that branch and of those around it. `branch` is
  /// null where no condition is known.
  llvm::ConstantRange get(Value value, Block *branch = nullptr);

private:
  llvm::ConstantRange getInterval(AffineExpr expr, const Position &position,
                                  Block *branch);
  llvm::ConstantRange get(const AffineForm &form, Block *branch);
  llvm::ConstantRange compute(Value value, Block *branch);
  llvm::ConstantRange computeInduction(const LoopBounds &loop, Block *branch);
  llvm::ConstantRange computeCarried(Value value);
  llvm::ConstantRange getIncrement(Value value, Value carried, int depthLeft);
  llvm::ConstantRange getPassed(OpOperand &source, Value target);
  llvm::ConstantRange getGiven(Value value, Value condition, bool holds,
                               Block *branch, int depthLeft);
  llvm::ConstantRange getAllowed(Value value, Value condition, bool holds,
                                 Block *branch, int depthLeft);

  IndexBits &bits;
  DenseMap<std::pair<Value, Block *>, llvm::ConstantRange> known;
  /// By the branch, the expression and its symbols.
  std::map<SmallVector<const void *>, llvm::ConstantRange> related;
  int depth = 0;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_INDEXRANGES_H
