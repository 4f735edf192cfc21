//===- Planner.h - The cheapest way to permute ------------------*- C++ -*-===//
//
// The planner has no rules about shapes. It grows tiles towards runs of many
// lengths on each side, tries each with every width and block size, and takes
// the one with the least estimated time.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_PLANNER_H
#define SWZ_LIB_KERNELS_PERMUTE_PLANNER_H

#include "Kernels/Permute/Geometry.h"

namespace mlir::swz {

/// An estimate for an H100.
struct PermuteCost {
  double blocks = 0;
  /// For one thread, and for one warp.
  double instructions = 0, wavefronts = 0;
  /// In microseconds: for the bytes, for the instructions and wavefronts, and
  /// for the last block to end.
  double memory = 0, work = 0, tail = 0;

  double getTotal() const;
};

/// `conflicts` is the wavefronts in shared memory for each ideal one.
PermuteCost estimate(const PermuteGeometry &g, double conflicts = 1);

struct CostedPlan {
  PermuteGeometry geometry;
  PermuteCost cost;
};

/// Picks the lanes' shape, the padding and the swizzle of a staged `plan`. It
/// takes less care if the plan cannot cost less than `rival`.
void chooseSharedLayout(CostedPlan &plan, double rival);

/// Up to `count` plans for a `problem` that has elements, best first.
llvm::Expected<std::vector<CostedPlan>> findPlans(const PermuteProblem &problem,
                                                  size_t count);

std::string explain(const CostedPlan &plan);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_PLANNER_H
