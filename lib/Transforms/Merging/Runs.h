//===- Runs.h - The accesses of a block that can merge ----------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_RUNS_H
#define SWZ_LIB_TRANSFORMS_MERGING_RUNS_H

#include "Transforms/Merging/MergeAnalysis.h"

namespace mlir::swz {

/// Accesses of one line that fill `elements` aligned slots from `first` on.
struct AccessRun {
  SmallVector<LineAccess, 4> members;
  int64_t first, elements;

  /// Where the merged access goes: at the first load, or at the last store.
  Operation *getAnchor() const {
    return (members.front().isLoad ? members.front() : members.back())
        .use->getOwner();
  }
  /// A member that starts at the run's first slot.
  const LineAccess &getLowest() const {
    return *llvm::find_if(members, [&](const LineAccess &access) {
      return access.first == first;
    });
  }
};

struct MergePlan {
  std::vector<AccessRun> runs;
  /// Loads, each with the store whose value it gets.
  std::vector<std::pair<LineAccess, LineAccess>> forwards;
};

/// Adds to `plan` the accesses of `block` that can merge.
void findRuns(Block &block, MergeAnalysis &analysis, MergePlan &plan);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_RUNS_H
