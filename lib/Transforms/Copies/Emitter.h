//===- Emitter.h - A plan for a copy as loads and stores --------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_EMITTER_H
#define SWZ_LIB_TRANSFORMS_COPIES_EMITTER_H

#include "Analysis/Arithmetic/Int.h"
#include "Transforms/Copies/Operands.h"

namespace mlir::swz {

/// The run-time numbers that all plans of one copy use, as `i32`.
struct CopyValues {
  /// The thread's number in its block, and the size of the block.
  Int thread, threads;
  /// The extent of each side in each dimension of the problem.
  std::array<SmallVector<Int, 4>, 2> extents;
};

/// Builds the accesses of `plan`, which was made for `problem`.
void emitCopy(IntBuilder &b, const CopyOperands &copy, const CopyValues &values,
              const CopyProblem &problem, const CopyPlan &plan);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_EMITTER_H
