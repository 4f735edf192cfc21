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

/// Like `findLaunches`, followed by each kernel that is already an `llvm.func`.
SmallVector<Launch> findAllLaunches(Operation *top);

/// Parameter `index` of the function `kernel`, or null unless it is an integer.
Value getIntegerParameter(Operation *kernel, unsigned index);

/// `sizes` with 1 for each that is missing, if they are a legal thread block.
llvm::Expected<Dim3> getBlockSize(ArrayRef<int64_t> sizes);

/// A read of a thread's or a block's id, or of a size of the launch.
struct LaunchQuery {
  enum class Kind { ThreadId, BlockId, BlockSize, GridSize };
  Kind kind;
  unsigned dim;
};

/// What `op` asks for, in the gpu dialect or as an NVVM register.
std::optional<LaunchQuery> getLaunchQuery(Operation *op);

/// An exclusive upper bound on `value`, if it is a thread, warp or lane id.
std::optional<int64_t> getIdCount(Value value);

/// The kernel around `value`, or null in a function that any kernel may call.
Operation *getKernel(Value value);

/// The id in `dim` of the thread with this `number` in its block.
inline int64_t getThreadId(int64_t number, const Dim3 &block, unsigned dim) {
  return number / llvm::product_of(ArrayRef(block).take_front(dim)) %
         block[dim];
}

/// `kernel`, and the functions and globals of `symbols` that it can reach.
SetVector<Operation *> getReachableSymbols(Operation *kernel,
                                           const SymbolTable &symbols);

/// Whether `op` is a parallel loop whose iterations are meant for different
/// threads or blocks.
bool isMappedLoop(Operation *op);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_LAUNCH_H
