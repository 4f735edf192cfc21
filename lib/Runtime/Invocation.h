//===- Invocation.h - One launch of a kernel --------------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_INVOCATION_H
#define SWZ_LIB_RUNTIME_INVOCATION_H

#include "swz/Target/Manifest.h"

namespace mlir::swz {

struct Invocation {
  KernelInfo kernel;
  /// For each of its arguments: the bits of a number, or the address of an
  /// array in the device's memory.
  std::vector<uint64_t> values;

  std::array<int64_t, 3> getGrid() const { return kernel.grid.value_or(kOne); }
  std::array<int64_t, 3> getBlock() const {
    return kernel.block.value_or(kOne);
  }
  int64_t getSharedBytes() const {
    return kernel.dynamicSharedBytes.value_or(0);
  }

private:
  static constexpr std::array<int64_t, 3> kOne = {1, 1, 1};
};

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_INVOCATION_H
