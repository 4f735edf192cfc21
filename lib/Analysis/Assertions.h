//===- Assertions.h - Facts as run-time checks ------------------*- C++ -*-===//
//
// With `assert-facts`, each rewrite that relies on a fact also writes it as a
// `cf.assert`, in terms of the program's own values. The CPU device and the GPU
// can run these assertions, and a solver can prove them. Their messages start
// with "swz assumes: " or "swz derived: ".
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_ASSERTIONS_H
#define SWZ_LIB_ANALYSIS_ASSERTIONS_H

#include "Analysis/Arithmetic/Int.h"

namespace mlir::swz {

/// Asserts `condition`, which every valid program satisfies: for example, that
/// an access is in bounds. A failure is a bug in the program.
void assertAssumed(IntBuilder &b, const Int &condition, const Twine &what);

/// Asserts that `fact` holds wherever `premise` does. swz has worked it out,
/// so a failure is a bug in swz.
void assertDerived(IntBuilder &b, const Int &premise, const Int &fact,
                   const Twine &what);

/// Whether `assertAssumed` or `assertDerived` created `op`.
bool isOwnAssertion(Operation *op);

/// The logical offset of `memref[indices]`, from nothing but the offset and the
/// strides of `memref`. With no indices, that of its first element.
Int buildLogicalOffset(IntBuilder &b, Value memref, ValueRange indices);

/// Whether `least <= value < end`.
inline Int isWithin(const Int &value, const Int &least, const Int &end) {
  return both(value >= least, value < end);
}

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_ASSERTIONS_H
