//===- Strides.h - Arrays for arguments that are not dense ------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_STRIDES_H
#define SWZ_TOOLS_SWZ_STRIDES_H

#include "swz/Target/Manifest.h"

namespace mlir::swz {

/// Where the elements of an array lie in its buffer, counted in elements.
struct Strides {
  std::vector<int64_t> shape, steps;
  int64_t offset = 0;
  /// The length of the buffer.
  int64_t span = 0;

  /// Keeps the strides that are static in the type of `argument`. Each dynamic
  /// stride steps over all static and inner dimensions, so the array is
  /// row-major if it can be. `gap` is added to each dynamic stride, and to a
  /// dynamic offset.
  static llvm::Expected<Strides> choose(const KernelArgument &argument,
                                        llvm::ArrayRef<int64_t> shape,
                                        int64_t gap = 0);

  void scatter(llvm::StringRef dense, char *buffer, size_t elementBytes) const;
  std::string gather(const char *buffer, size_t elementBytes) const;
};

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_STRIDES_H
