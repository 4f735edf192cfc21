//===- Operands.h - What is known of a copy's operands ----------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_OPERANDS_H
#define SWZ_LIB_TRANSFORMS_COPIES_OPERANDS_H

#include "Analysis/AccessPlanner.h"
#include "Analysis/Alignment.h"
#include "Analysis/IndexRanges.h"
#include "Transforms/Copies/Plan.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

/// The extent of an operand in one of its dimensions.
struct OperandExtent {
  /// Null if only `memref.dim` can tell.
  OpFoldResult size;
  int64_t bound = INT64_MAX, divisor = 1;
};

struct CopyOperands {
  CopyOp op;
  /// The operands' dimensions that make up each dimension of the problem,
  /// outermost first. Only the first can be ragged. Dimensions that are in no
  /// group have the extent 1.
  SmallVector<Coordinates, 4> groups;
  /// For each side, and each dimension of its operand.
  std::array<SmallVector<OperandExtent, 4>, 2> extents;
  /// `hoped` has the best alignments, unit strides and divisors that a test at
  /// run time could find.
  CopyProblem proved, hoped;

  Value get(size_t side) const { return op->getOperand(side); }
};

/// Answers questions about a module that is not changing.
class CopyAnalysis {
public:
  explicit CopyAnalysis(AccessPlanner &planner)
      : planner(planner), ranges(planner.getBits()),
        alignments(planner.getBuffers(), planner.getBits()) {}

  /// `base` has the parts of the problem that do not depend on the operands.
  /// The result refers to the planner's layouts.
  llvm::Expected<CopyOperands> describe(CopyOp op, const CopyProblem &base);

private:
  OperandExtent findExtent(Value memref, int64_t dim, int depthLeft = 16);
  void describeSide(CopyOperands &copy, size_t side);

  AccessPlanner &planner;
  IndexRanges ranges;
  AlignmentAnalysis alignments;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_OPERANDS_H
