//===- Prefetch.h - Loads that fetch more into the L2 cache -----*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_PREFETCH_H
#define SWZ_LIB_TARGET_SERIALIZER_PREFETCH_H

#include "llvm/ADT/SmallString.h"

namespace mlir::swz {

/// Gives each read-only global load of `kernel` a prefetch size. LLVM has no
/// way to ask for one, so this edits the PTX that it has written.
void addPrefetchSize(llvm::SmallString<0> &ptx, llvm::StringRef kernel);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_PREFETCH_H
