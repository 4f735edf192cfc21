//===- Seams.h - Where a layout stops being a sum ---------------*- C++ -*-===//
//
// Let P map a logical offset to its physical offset, and let F be the bits that
// the XOR changes. For every layout,
//
//     P(x + y)  =  (P(x) ^ (P(y) & F)) + (P(y) & ~F)
//
// as long as adding y to x carries across none of the layout's *seams*: that
// is, x % s + y % s < s for each seam s. So if y is a constant, its access
// costs at most one XOR more than that of x, and the rest is an immediate
// offset.
//
// The seams are at each bit that the XOR reads, on both sides of each that it
// changes, and at each interval of padding. `offset ^ ((offset >> 4) & 12)`
// changes bits 2 and 3 and reads bits 6 and 7, so it has 4, 8, 16, 64 and 128.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_LAYOUT_SEAMS_H
#define SWZ_LIB_LAYOUT_SEAMS_H

#include "swz/Layout/Layout.h"

namespace mlir::swz {

class Seams {
public:
  using List = llvm::SmallVector<int64_t, 8>;

  explicit Seams(const Layout &layout);

  /// The bits of a physical offset that the XOR can change.
  int64_t flipped = 0;
  /// The seams of the logical offset, in increasing order. Empty if the
  /// identity at the top of this file does not hold for the layout.
  std::optional<List> ofOffset;
  /// The seams of each coordinate; empty if the layout needs only the offset.
  llvm::SmallVector<List, 4> ofCoordinates;
  /// Whether the formula divides the offset, which must then not be negative.
  bool dividesOffset = false;
  /// Whether P(a ^ b) = P(a) ^ P(b) always holds, where P is the physical
  /// offset.
  bool isLinear = false;
};

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_SEAMS_H
