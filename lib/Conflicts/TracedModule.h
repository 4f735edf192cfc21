//===- TracedModule.h - A module's kernels, traced --------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_TRACEDMODULE_H
#define SWZ_LIB_CONFLICTS_TRACEDMODULE_H

#include "Conflicts/Interpreter/KernelTrace.h"
#include "Conflicts/ScratchCopy.h"
#include "Layout/TimeModel.h"
#include "Transforms/Merging/Merge.h"

namespace mlir::swz {

struct TracedKernel {
  Launch launch;
  KernelTrace trace;
  /// Why there is no trace, or empty.
  std::string problem;
};

/// Traces a copy of a module or a function in which copies and compound ops are
/// expanded and neighbours merged, as `swz compile` does it. Ops and values
/// here belong to the copy.
///
/// Merging transposes a buffer that is not stored by rows, so a root of the
/// copy can have another shape than its original. The `logical` offsets of
/// requests are those in the original's shape all the same. The bytes of such a
/// request follow each other in the order in which they are stored.
class TracedModule {
public:
  /// `options.arch` must be valid. With `isProbe`, each `swz.copy` is planned
  /// as if a swizzle were to remove its conflicts.
  TracedModule(Operation *original, const ConflictOptions &options,
               bool isProbe = false);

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

  /// The op in the original module that one at `loc` in the copy stems from.
  static Operation *getOriginal(Location loc);

  /// The original of `op`, or `op` itself if it has none, as in lifted PTX.
  static Operation *getSource(Operation *op);

  /// The work of one run of `op`, if it is a `swz.copy` of the original module.
  const Work *findCopyWork(Operation *op) const;

  const BankModel &getBankModel() const { return model; }

private:
  void trace(const ConflictOptions &options, BackEnd backEnd);

  ScratchCopy copy;
  DenseMap<Operation *, Work> copyWork;
  MergeResult merges;
  std::optional<AccessPlanner> planner;
  std::optional<SiteModels> models;
  std::vector<TracedKernel> kernels;
  BankModel model;
};

/// The reason why a buffer of this type cannot take every encoding that fits
/// its shape, or empty.
std::string describeUnsearchable(Type type);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_TRACEDMODULE_H
