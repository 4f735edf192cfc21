//===- Gaps.h - Padding without divisions -----------------------*- C++ -*-===//
//
// A gap `[I:+p]` adds `n / I * p` to the offset n that the swizzle gives. The
// quotient is rarely a division. In a tile with rows of 192,
//
//     (row * 192 + col) / 768   =   row >> 2
//     (row * 192 + col) / 32    =   row * 6 + (col >> 5)
//
// because `col` is inside its row. Constants and induction variables then leave
// the dividend as they leave an XOR, so that neighbouring accesses share it. An
// XOR that stays between two gaps does not change the quotient, which is then
// computed beside the XOR and not after it.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_GAPS_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_GAPS_H

#include "Transforms/Addresses/FormulaSums.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// The swizzle of `layout`, or the identity if it has none.
Layout removeGaps(const Layout &layout);

/// The physical offset of `position` under `layout`, in `width` bits.
/// `swizzled` is its offset under `removeGaps(layout)`. If `position` has
/// coordinates, they must be inside the layout's shape.
Formula addGaps(FormulaSums &sums, const Layout &layout,
                const Position &position, const SplitOffset &swizzled,
                unsigned width);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_GAPS_H
