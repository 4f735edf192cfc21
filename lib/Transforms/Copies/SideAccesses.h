//===- SideAccesses.h - The addresses on one side of a copy -----*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_SIDEACCESSES_H
#define SWZ_LIB_TRANSFORMS_COPIES_SIDEACCESSES_H

#include "Analysis/Arithmetic/Int.h"
#include "Transforms/Copies/Operands.h"

namespace mlir::swz {

/// A thread's data for one patch: a vector or a scalar for each piece.
using Pieces = SmallVector<Value>;

/// Builds the view and the indices by which a thread accesses one operand.
class SideAccesses {
public:
  SideAccesses(IntBuilder &b, const CopyOperands &copy,
               const CopyProblem &problem, const CopyPlan &plan, size_t side,
               const Int &thread);

  Value getMemRef() const { return memref; }

  /// The indices in the patch of its elements, piece after piece.
  ArrayRef<Coordinates> getElements() const { return elements; }

  /// The thread whose patches this one gives addresses in. It is another only
  /// in a matrix instruction.
  const Int &getOwner() const { return owner; }

  /// The indices for access number `piece` to the patch at `base + shift`.
  SmallVector<Value> getIndices(ArrayRef<Int> base, const Coordinates &shift,
                                int64_t piece) const;

  /// Converts between the order of the staggered accesses and that of the
  /// pieces in the patch, in either direction.
  void swapPieces(Pieces &pieces) const;

private:
  void buildView(const CopyOperands &copy, size_t side, bool isAsync);

  IntBuilder &b;
  const CopyProblem &problem;
  const SidePlan &own;
  Value memref;
  /// The problem's dimensions in each dimension of `memref`, outermost first.
  SmallVector<Coordinates, 4> viewDims;
  SmallVector<Coordinates> elements;
  Int owner;
  /// What a stagger or a matrix row XORs into an index in the patch.
  Int flip;
  /// Each bit of the thread's own stagger.
  SmallVector<Value, 3> swaps;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_SIDEACCESSES_H
