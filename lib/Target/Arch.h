//===- Arch.h - The GPUs that swz compiles for ------------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_ARCH_H
#define SWZ_LIB_TARGET_ARCH_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

struct Arch {
  StringRef name;
  /// 90 for sm_90 and sm_90a.
  int version;
  /// The PTX version to write, as an LLVM feature.
  StringRef features;
  /// Static and dynamic together, for one block.
  int64_t maxSharedBytes;

  static llvm::Expected<Arch> get(StringRef name);

  /// Reports the first op under `top` that this GPU does not have.
  LogicalResult checkOps(Operation *top) const;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_ARCH_H
