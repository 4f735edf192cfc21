//===- LinearAddress.h - A pointer as a base plus a sum ---------*- C++ -*-===//
//
// The form shows which addresses differ by a constant, and undoes the divisions
// in `a[n / 12][n % 12]`, whose quotients cancel.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDICES_LINEARADDRESS_H
#define SWZ_LIB_TARGET_SERIALIZER_INDICES_LINEARADDRESS_H

#include "Target/Serializer/Indices/Ranges.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::swz::indices {

/// `base + constant + the sum of factor * value`, in bytes. Each value is
/// extended with its sign.
struct LinearAddress {
  Value *base = nullptr;
  llvm::SmallMapVector<Value *, uint64_t, 8> factors;
  uint64_t constant = 0;
};

/// The form of `pointer`, whose indices have 64 bits, modulo 2^`bits`.
std::optional<LinearAddress> linearize(Value *pointer, unsigned bits,
                                       const Ranges &ranges,
                                       const llvm::DataLayout &dataLayout);

} // namespace mlir::swz::indices

#endif // SWZ_LIB_TARGET_SERIALIZER_INDICES_LINEARADDRESS_H
