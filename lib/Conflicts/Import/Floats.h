//===- Floats.h - The floating-point instructions of PTX --------*- C++ -*-===//
//
// Some kernels compute an index or a bound in floats, such as
// `(int)(threadIdx.x * 0.25f)` or `i < log2f(n)`.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_FLOATS_H
#define SWZ_LIB_CONFLICTS_IMPORT_FLOATS_H

#include "Conflicts/Import/Opcode.h"

namespace mlir::swz::ptx {

/// Whether `computeFloat` knows `opcode`.
bool computesFloats(const Opcode &opcode);

struct FloatResult {
  /// The bits of a float, an integer or a predicate.
  uint64_t bits;
  /// Whether a GPU gives the same bits. It may approximate, or fuse a product
  /// with a sum.
  bool isCertain;
};

/// Runs `opcode` on the bits of its `inputs`. There is no result for the wrong
/// number of inputs, or for a subnormal one.
std::optional<FloatResult> computeFloat(const Opcode &opcode,
                                        ArrayRef<uint64_t> inputs);

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_FLOATS_H
