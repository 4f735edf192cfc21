//===- UseRewriter.h - Rewriting the uses of swizzled buffers ---*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_LOWER_USEREWRITER_H
#define SWZ_LIB_TRANSFORMS_LOWER_USEREWRITER_H

#include "Analysis/HardwareTile.h"
#include "Analysis/MatrixUses.h"
#include "Transforms/Lower/Addresses.h"

namespace mlir::swz {

enum class AddressMode {
  /// The cheapest arithmetic that the analyses can justify.
  Planned,
  /// `Planned`, with assertions that it agrees with the plain formula.
  Asserted,
  /// The plain formula alone.
  Plain
};

/// Rewrites ops to use physical addresses. They must be given in program order.
class UseRewriter {
public:
  UseRewriter(RewriterBase &rewriter, AccessPlanner &planner, AddressMode mode)
      : b(rewriter), planner(planner), addresses(b, planner), mode(mode) {}

  /// Leaves one op for each piece of `plan`.
  void rewrite(OpOperand &use, const AccessPlan &plan);

  /// Gives a wmma load or store its physical start and pitch.
  void rewrite(OpOperand &use, const MatrixUse &matrix);

  /// Points a TMA copy or a wgmma descriptor at the physical start of its tile,
  /// and replaces it by upstream ops if it is one of swz's.
  void rewrite(OpOperand &use, const HardwareTile &tile);

private:
  /// Where one op starts to access its buffer.
  struct Origin {
    Position position;
    /// This field and those after it are not set in `AddressMode::Planned`.
    Int logicalOffset;
    SmallVector<Int> extents;
    /// The elements in the buffer, or a bound on them.
    Int size;
    /// The condition that a valid program satisfies, apart from staying below
    /// `size`.
    Int premise;
  };

  /// `alignment` is what the op promises for its logical address, in bytes.
  Origin getOrigin(OpOperand &use, ValueRange indices, Position position,
                   int64_t alignment = 0);
  Int getOffset(const Origin &origin, const Piece &piece);
  std::pair<Value, SmallVector<Value>> getStart(const Origin &origin,
                                                const Piece &piece);
  Int getPlainOffset(const Origin &origin, int64_t element);

  /// Whether the program keeps its promises, and has the logical element that
  /// lies `element` past `origin` inside its buffer.
  Int isValid(const Origin &origin, int64_t element);
  void assertInBounds(const Origin &origin, int64_t lastElement);
  void assertPiece(const Origin &origin, const Piece &piece, const Int &offset);

  IntRewriter b;
  AccessPlanner &planner;
  AddressEmitter addresses;
  AddressMode mode;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_LOWER_USEREWRITER_H
