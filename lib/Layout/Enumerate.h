//===- Enumerate.h - The encodings that fit a shape -------------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_ENUMERATE_H
#define SWZ_LIB_LAYOUT_ENUMERATE_H

#include "swz/Layout/Encoding.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::swz {

/// Calls `visit` for each distinct `SharedParams` with this `order` that fits
/// `shape`, widest `vec` first, until it returns false.
void forEachSharedParams(llvm::ArrayRef<int64_t> shape,
                         llvm::ArrayRef<int64_t> order,
                         llvm::function_ref<bool(const SharedParams &)> visit);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_ENUMERATE_H
