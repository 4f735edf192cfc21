//===- Arch.h - The GPUs that swz compiles for ------------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_ARCH_H
#define SWZ_LIB_TARGET_ARCH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

struct Arch {
  llvm::StringRef name;
  /// 90 for sm_90 and sm_90a.
  int version;
  /// The oldest PTX version that swz writes for it, 78 for 7.8.
  int ptxVersion;
  /// The most shared memory for one block, static and dynamic together.
  int64_t maxSharedBytes;

  /// Oldest first.
  static llvm::ArrayRef<Arch> getAll();
  static llvm::Expected<Arch> get(llvm::StringRef name);

  /// Checks that one block of `kernel` can have this much shared memory.
  llvm::Error checkSharedBytes(llvm::StringRef kernel, int64_t staticBytes,
                               int64_t dynamicBytes) const;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_ARCH_H
