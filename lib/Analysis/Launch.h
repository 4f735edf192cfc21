//===- Launch.h - What the IR says about a kernel's launch ------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_LAUNCH_H
#define SWZ_LIB_ANALYSIS_LAUNCH_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

#include <array>

namespace mlir::swz {

using Dim3 = std::array<int64_t, 3>;

/// A `gpu.func` kernel or a `gpu.launch`, with whatever is constant about how
/// it is launched.
struct Launch {
  Operation *kernel;
  std::string name;
  std::optional<Dim3> grid, block;
  std::optional<int64_t> dynamicSharedBytes;
};

/// Every kernel under `top`. Sizes come from `known_grid_size` and
/// `known_block_size`, or from launches that all agree.
SmallVector<Launch> findLaunches(Operation *top);

/// `sizes` with 1 for each that is missing, if they are a legal thread block.
llvm::Expected<Dim3> getBlockSize(ArrayRef<int64_t> sizes);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_LAUNCH_H
