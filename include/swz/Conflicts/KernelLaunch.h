//===- KernelLaunch.h - What is known of a kernel's launch ------*- C++ -*-===//

#ifndef SWZ_CONFLICTS_KERNELLAUNCH_H
#define SWZ_CONFLICTS_KERNELLAUNCH_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::swz {

/// The value of an integer parameter of a kernel, or of a part of a parameter.
struct ArgumentValue {
  /// Parameters count from 0.
  unsigned index = 0;
  int64_t value = 0;
  /// For a struct in PTX: the byte at which the field starts.
  int64_t offset = 0;
  /// The field's size, up to 8. With 0, it is as large as the load that reads
  /// it.
  unsigned bytes = 0;
  /// In place of `index`: a name, such as `n` or `params.shape[1]`.
  std::string name;
};

/// Reads which parameter `given` is for: `2`, `n` or `params.rows`, with `+8`
/// after it for the field at that byte. Returns false if `text` is none of
/// these.
bool parseParameter(llvm::StringRef text, ArgumentValue &given);

/// An integer or a pointer among the parameters of a kernel in PTX, with the
/// name that the source code has for it.
struct NamedField {
  std::string symbol, name;
  unsigned index = 0;
  int64_t offset = 0;
  unsigned bytes = 0;
};

/// One launch of a kernel in PTX. What is not known is empty.
struct KernelLaunch {
  std::string symbol;
  /// Where it comes from, such as "the launch at k.cu:12".
  std::string origin;
  std::vector<int64_t> blockSize, gridSize, clusterSize;
  std::optional<int64_t> dynamicSharedBytes;
  std::vector<ArgumentValue> arguments;
  /// Whether the code that ran was compiled for another GPU than the PTX.
  bool ranOtherCode = false;
};

} // namespace mlir::swz

#endif // SWZ_CONFLICTS_KERNELLAUNCH_H
