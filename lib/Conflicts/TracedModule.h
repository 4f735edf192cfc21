//===- TracedModule.h - A module's kernels, traced --------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_TRACEDMODULE_H
#define SWZ_LIB_CONFLICTS_TRACEDMODULE_H

#include "Conflicts/Interpreter/KernelTrace.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "swz/Search/Search.h"

namespace mlir::swz {

struct TracedKernel {
  Launch launch;
  KernelTrace trace;
  /// Why there is no trace, or empty.
  std::string problem;
};

/// Traces a copy of a module in which compound ops are expanded, so that the
/// user's IR stays as it is. Ops and values here belong to the copy.
class TracedModule {
public:
  /// `blockSize` is for kernels whose IR does not give one; it may be empty.
  TracedModule(ModuleOp original, ArrayRef<int64_t> blockSize,
               const BankModel &model);

  ArrayRef<TracedKernel> getKernels() const { return kernels; }
  AccessPlanner &getPlanner() { return *planner; }
  Value getCopy(Value original) const { return mapping.lookup(original); }

  /// The op in the original module that a shared access stems from.
  static Operation *getOriginal(Operation *access);

  /// The choice of a layout for the buffers of `roots`, which have one static
  /// shape and type. Accesses that the back end can merge count as merged, up
  /// to `mergedBytes`.
  SearchProblem getProblem(ArrayRef<Value> roots, int64_t mergedBytes = 1);

private:
  IRMapping mapping;
  OwningOpRef<ModuleOp> copy;
  std::optional<AccessPlanner> planner;
  std::vector<TracedKernel> kernels;
  BankModel model;
};

/// Whether a buffer of this type could take any encoding that fits its shape.
bool canSearchLayouts(Type type);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_TRACEDMODULE_H
