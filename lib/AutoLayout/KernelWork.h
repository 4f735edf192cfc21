//===- KernelWork.h - What a kernel does beside its shared accesses -*- C++
//-*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_KERNELWORK_H
#define SWZ_LIB_AUTOLAYOUT_KERNELWORK_H

#include "Conflicts/TracedModule.h"
#include "Layout/TimeModel.h"

namespace mlir::swz {

/// Whether the back end can be expected to unroll `loop` fully. It does so
/// under any layout if it would under none.
bool isFullyUnrolled(Operation *loop);

/// The ops in `function` that are steps of the sums that index shared memory,
/// and no more. Their cost depends on the layout, and is counted with it.
DenseSet<Operation *> findAddressOps(Operation *function);

/// How often the warps of a traced block run each block of code.
class BlockRuns {
public:
  explicit BlockRuns(const TracedKernel &kernel);

  double getWarps() const { return warps; }

  /// The trace's count. Code that has no bearing on shared memory is not
  /// traced, so its count is estimated from its loops.
  double get(Block *block);

private:
  Operation *kernel;
  double warps;
  llvm::MapVector<Block *, double> runs;
};

/// A rough count from the IR of all but the accesses to shared memory and their
/// addresses. It tells which limit of TimeModel.h the kernel is nearest.
Work countKernelWork(const TracedKernel &kernel, TracedModule &traced);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_KERNELWORK_H
