//===- Comparison.h - Running kernels on the same arrays --------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_COMPARISON_H
#define SWZ_TOOLS_SWZ_COMPARISON_H

#include "Bindings.h"
#include "swz/Runtime/Device.h"

namespace mlir::swz {

/// A kernel and its launch sizes. It needs only arguments to run.
struct Runnable {
  std::shared_ptr<Kernel> kernel;
  Invocation invocation;
};

/// For each parameter, the bytes that a kernel left in its array. Empty for
/// a number, and for an array that the kernel cannot write.
using Results = std::vector<std::unique_ptr<llvm::WritableMemoryBuffer>>;

/// `count` blocks of `grid`: the first, the last, and then random ones. Empty
/// for all of them.
std::vector<std::array<int64_t, 3>>
sampleBlocks(const std::array<int64_t, 3> &grid, size_t count, unsigned seed);

/// Runs `runnable` on copies of the arrays of `bindings`. If `milliseconds` is
/// given, it then times the kernel.
llvm::Expected<Results> runOnCopies(Device &device, const Runnable &runnable,
                                    ArrayRef<Binding> bindings,
                                    double *milliseconds = nullptr);

/// How far floats may differ, as for NumPy's `allclose`. By default, no bit
/// may.
struct Tolerance {
  double relative = 0, absolute = 0;
};

struct Comparison {
  /// Whether the expected run has changed any element.
  bool hasChanged = false;
  /// Names the argument and the first element that differ, if any do.
  std::string difference;
};

/// Compares two runs of kernels with the parameters of `kernel`.
Comparison compareResults(const KernelInfo &kernel, ArrayRef<Binding> bindings,
                          const Results &actual, const Results &expected,
                          const Tolerance &tolerance = {});

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_COMPARISON_H
