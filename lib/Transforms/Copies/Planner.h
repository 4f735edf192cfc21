//===- Planner.h - The cheapest plan for a copy -----------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_PLANNER_H
#define SWZ_LIB_TRANSFORMS_COPIES_PLANNER_H

#include "Transforms/Copies/Plan.h"

namespace mlir::swz {

/// The plan that `estimateTime` ranks first, or for experiments the one that
/// comes `rank` after it, wrapping around. With `ignoresConflicts`, bank
/// conflicts only break ties.
CopyPlan planCopy(const CopyProblem &problem, bool ignoresConflicts,
                  size_t rank = 0);

/// A loop over single elements in row-major order, which relies on no fact.
CopyPlan planCopyPlainly(const CopyProblem &problem);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_PLANNER_H
