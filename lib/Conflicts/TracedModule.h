//===- TracedModule.h - A module's kernels, traced --------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_TRACEDMODULE_H
#define SWZ_LIB_CONFLICTS_TRACEDMODULE_H

#include "Conflicts/Interpreter/KernelTrace.h"
#include "Conflicts/ScratchCopy.h"
#include "Transforms/Merging/Merge.h"
#include "swz/Search/Search.h"

namespace mlir::swz {

struct TracedKernel {
  Launch launch;
  KernelTrace trace;
  /// Why there is no trace, or empty.
  std::string problem;
};

/// Traces a copy of a module or a function in which compound ops are expanded
/// and neighbours merged, as `swz compile` does it. Ops and values here belong
/// to the copy.
///
/// Merging transposes a buffer that is not stored by rows, so a root of the
/// copy can have another shape than its original. The `logical` offsets of
/// requests are those in the original's shape all the same. The bytes of such a
/// request follow each other in the order in which they are stored.
class TracedModule {
public:
  TracedModule(Operation *original, const ConflictOptions &options);

  /// For a module that was lifted from PTX, which is traced as it is.
  TracedModule(OwningOpRef<ModuleOp> lifted, const ConflictOptions &options);

  ArrayRef<TracedKernel> getKernels() const { return kernels; }
  AccessPlanner &getPlanner() { return *planner; }
  SiteModels &getModels() { return *models; }
  const MergeResult &getMerges() const { return merges; }
  /// The root that requests name for the root `original`, even if unrolling or
  /// inlining has made several of it.
  Value getCopy(Value original) const { return copy.mapping.lookup(original); }

  /// The value in the original module that `root`, a root in the copy, stems
  /// from.
  static Value getOriginalRoot(Value root);

  /// Whether `root` was transposed, and has a request of several elements. Only
  /// a layout with the same order can serve such a request.
  bool isMergedAcrossRows(Value root) const;

  /// The op in the original module that one at `loc` in the copy stems from.
  static Operation *getOriginal(Location loc);

  /// The search problem for the buffers of `roots`, which have one static shape
  /// and type. Merged accesses stay together up to `mergedBytes`.
  SearchProblem getProblem(ArrayRef<Value> roots,
                           int64_t mergedBytes = kMaxAccessBytes);

  /// Adds to `problem` the requests that access `roots`. `mergedBytes` is as
  /// for `getProblem`.
  void addPatterns(SearchProblem &problem, ArrayRef<Root> roots,
                   int64_t mergedBytes = kMaxAccessBytes);

private:
  void trace(const ConflictOptions &options, BackEnd backEnd);

  ScratchCopy copy;
  MergeResult merges;
  std::optional<AccessPlanner> planner;
  std::optional<SiteModels> models;
  std::vector<TracedKernel> kernels;
  BankModel model;
};

/// `analyzeConflicts`, on a module or a function.
FailureOr<ConflictReport> countConflicts(Operation *top,
                                         const ConflictOptions &options);

/// The reason why a buffer of this type cannot take every encoding that fits
/// its shape, or empty.
std::string describeUnsearchable(Type type);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_TRACEDMODULE_H
