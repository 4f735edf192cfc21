//===- Loops.h - Induction variables and their bounds -----------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_LOOPS_H
#define SWZ_LIB_ANALYSIS_LOOPS_H

#include "Analysis/Arithmetic/Affine.h"

namespace mlir::swz {

/// An induction variable starts at `lower`, and grows by `step` while it is
/// less than `upper`. Affine loops can have several results for each bound:
/// the greatest lower one and the least upper one count.
struct LoopBounds {
  AffineForm lower, upper, step;
  /// Whether the loop compares without a sign.
  bool isUnsigned = false;

  /// The bounds of `value`, if it is an induction variable. A value that a
  /// loop carries has none, although upstream's `getForInductionVarOwner`
  /// returns the loop for it.
  static std::optional<LoopBounds> get(Value value);

  /// The bounds of `loop`, if it is an `scf.for` or an `affine.for`.
  static std::optional<LoopBounds> getOfFor(Operation *loop);
};

/// The value of `bound`, if it is one constant.
std::optional<int64_t> getConstantBound(const AffineForm &bound);

/// The iterations of `loop`, if it is a `for` with constant bounds of 32 bits.
std::optional<int64_t> getTripCount(Operation *loop);

/// Whether `attribute` of a loop tells LLVM to unroll it fully.
bool asksToUnroll(NamedAttribute attribute);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_LOOPS_H
