//===- Planner.h - The cheapest way to permute ------------------*- C++ -*-===//
//
// The planner has no rules about shapes. It narrows its choice by the estimated
// time, in three rounds: many tiles with a guess at the rest, then the best
// tiles with every width and block size, and last the best of those with their
// bank conflicts and each cap on registers.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_PLANNER_H
#define SWZ_LIB_KERNELS_PERMUTE_PLANNER_H

#include "Kernels/Permute/Workload.h"

namespace mlir::swz::permute {

struct CostedPlan {
  explicit CostedPlan(PermuteGeometry geometry, double conflicts = 1);

  /// Brings `cost` up to date after a change of `conflicts` or of the cap on
  /// registers.
  void estimate();

  PermuteGeometry geometry;
  Workload work;
  /// The ratio of the wavefronts in shared memory to the ideal number.
  double conflicts;
  PermuteCost cost;
};

/// `CostedPlan::conflicts` for the layout that `g` has.
double countConflicts(const PermuteGeometry &g);

/// Picks `lanesAlong`, the padding and the swizzle of a staged `plan`. The
/// search for a swizzle is skipped if the plan cannot take less time than
/// `rival` microseconds.
void chooseSharedLayout(CostedPlan &plan, double rival);

/// The most elements that a load, and a store, can move.
int64_t getWidestLoad(const PermuteProblem &problem);
int64_t getWidestStore(const PermuteProblem &problem);

/// Whether a block fits on a multiprocessor with `registers` for each thread.
bool fitsRegisters(const PermuteGeometry &g, int64_t registers);

/// Whether `plan` is within the limits, and the error if no plan is.
bool isFeasible(const CostedPlan &plan);
llvm::Error failLimits();

/// Why `method` cannot solve `problem`, or an empty string if it can.
StringRef findObstacle(const PermuteProblem &problem, PermuteMethod method);

/// Checks the method, the threads and the store width that the user has given.
llvm::Error checkSettings(const PermuteProblem &problem);

/// Up to `count` plans for a `problem` that has elements and passes
/// `checkSettings`, best first.
llvm::Expected<std::vector<CostedPlan>> findPlans(const PermuteProblem &problem,
                                                  size_t count);

/// The settings of `g` in the form of `PermuteOptions::details`.
std::string writeDetails(const PermuteGeometry &g);

/// Completes `settings`, which has the method, the tile, the threads and the
/// store width, from `problem.details`.
llvm::Expected<PermuteGeometry> readDetails(const PermuteProblem &problem,
                                            PlanSettings settings);

/// The loads, the stores, the shared tile and the cost of `plan`, for a user.
std::string explain(const CostedPlan &plan);

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_PLANNER_H
