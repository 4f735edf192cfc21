//===- Resources.h - What a kernel takes of a multiprocessor ----*- C++ -*-===//

#ifndef SWZ_TARGET_RESOURCES_H
#define SWZ_TARGET_RESOURCES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace mlir::swz {

struct MachineCodeSize {
  /// For each thread.
  int64_t registers = 0;
  /// SASS instructions, without the padding that follows the code.
  int64_t instructions = 0;
};

/// Has `ptxas` assemble `ptx`, and measures its kernel `kernel`. Empty if there
/// is no `ptxas`. `toolkit` is as in `CompileOptions`.
llvm::Expected<std::optional<MachineCodeSize>>
measureMachineCode(llvm::StringRef ptx, llvm::StringRef kernel,
                   llvm::StringRef arch, llvm::StringRef toolkit = "");

struct Occupancy {
  /// The blocks that are resident on a multiprocessor together.
  int64_t blocks = 0;
  /// Their warps, as a share of the most that a multiprocessor can have.
  double share = 0;
};

/// The occupancy of blocks of `threads` that take `sharedBytes` each. Without
/// `registers`, it is an upper bound.
llvm::Expected<Occupancy> computeOccupancy(llvm::StringRef arch,
                                           int64_t threads, int64_t sharedBytes,
                                           std::optional<int64_t> registers);

} // namespace mlir::swz

#endif // SWZ_TARGET_RESOURCES_H
