//===- Cost.h - What a plan for a copy costs --------------------*- C++ -*-===//
//
// The counts come in three stages, from cheap to dear. Each stage only adds
// work, so a plan that is already too slow needs no further one.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_COST_H
#define SWZ_LIB_TRANSFORMS_COPIES_COST_H

#include "Transforms/Copies/Plan.h"

namespace mlir::swz {

/// Sets the work of `plan` to its instructions, and to the least traffic that
/// its vectors could cause.
void countCopyInstructions(const CopyProblem &problem, CopyPlan &plan);

/// Adds the traffic in global memory that exceeds the least.
void countGlobalTraffic(const CopyProblem &problem, CopyPlan &plan);

/// Adds the bank conflicts. If `staggers`, first gives each side in shared
/// memory the stagger that is fastest, if one can bring the plan's time below
/// `timeToBeat`.
void countSharedTraffic(const CopyProblem &problem, CopyPlan &plan,
                        bool staggers, double timeToBeat);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_COST_H
