//===- IndexParts.h - What an index is made of ------------------*- C++ -*-===//
//
// Neighbouring accesses to a plain buffer share one address register. LLVM
// cannot see through an XOR, so they go on sharing only if the lowering passes
// what they have in common through the swizzle by itself.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_INDEXPARTS_H
#define SWZ_LIB_ANALYSIS_INDEXPARTS_H

#include "Analysis/Position.h"

namespace mlir::swz {

/// The logical offset as one value, if the access only takes that value apart.
Value getDelinearized(const Position &position);

/// Whether `value` is a little arithmetic on constants and on the counters of
/// loops with constant bounds.
bool isKnownWhenUnrolled(Value value);

/// An index as the sum of two pure affine expressions in the same dimensions.
struct IndexSum {
  AffineExpr rest;
  /// Constants and counters of loops with constant bounds. It fits 30 bits.
  AffineExpr multiples;
  SmallVector<Value> dims;
};

/// Takes the multiples of `unit` out of `index`, which is one of `position`'s
/// coordinates, if it has any.
std::optional<IndexSum> splitMultiples(AffineExpr index,
                                       const Position &position, int64_t unit);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_INDEXPARTS_H
