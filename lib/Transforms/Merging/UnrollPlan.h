//===- UnrollPlan.h - Which loops to unroll ---------------------*- C++ -*-===//
//
// A loop is unrolled if that lets accesses merge. To find out, its first
// iterations are simulated: the induction variable is bound to one value after
// another, and the offsets of the accesses are compared. Short inner loops are
// simulated too, since they would also have to be unrolled. A short loop is
// fully unrolled, and a long one by as many iterations as fill a line (see
// Grouping.h).
//
// A loop that asks LLVM to unroll it fully is also unrolled here, so that
// merging and the lowering see its constant indices.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_UNROLLPLAN_H
#define SWZ_LIB_TRANSFORMS_MERGING_UNROLLPLAN_H

#include "Transforms/Merging/MergeAnalysis.h"

namespace mlir::swz {

struct Unrolling {
  Operation *loop;
  /// `factor` equals `iterations` for a loop that is unrolled fully.
  int64_t iterations, step, factor;
};

/// The loops under `top` to unroll, inner loops before outer ones.
SmallVector<Unrolling> planUnrolling(Operation *top, MergeAnalysis &analysis);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_UNROLLPLAN_H
