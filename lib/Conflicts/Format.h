//===- Format.h - Counts in messages ----------------------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_FORMAT_H
#define SWZ_LIB_CONFLICTS_FORMAT_H

#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

/// A count of wavefronts, rounded to a whole number.
inline std::string formatCount(double count) {
  return llvm::formatv("{0:F0}", count);
}

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_FORMAT_H
