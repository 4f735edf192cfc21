//===- AddressPlanner.h - Cheap arithmetic for any layout -------*- C++ -*-===//
//
// `AddressBuilder` has a layout's formula; this decides what to feed it. In a
// 64x64 tile under vec = 4, perPhase = 1 and maxPhase = 8, take
//
//     memref.load %tile[t / 4 + 8 * k, t % 4 * 4 + 48]
//
// in a loop over k. The simplest right address is
//
//     row * 64 + (col ^ ((row << 2) & 28))
//
// But no compiler moves a sum out of an XOR, so each trip and each neighbouring
// load would compute all of that again. Instead, every part of an index that
// is a constant, or that changes faster than the rest, is taken out if adding
// it carries across none of the layout's seams (see Seams.h). Here that holds
// for 8 k, 32 and 16, and leaves
//
//     (base ^ 16) + 512 k + 32       base = the place of [t / 4, t % 4 * 4]
//
// `base` is computed once for each thread, the XOR once for each different
// constant, and the rest is an immediate offset when the loop is unrolled.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ADDRESSES_ADDRESSPLANNER_H
#define SWZ_LIB_ADDRESSES_ADDRESSPLANNER_H

#include "Addresses/BitSums.h"
#include "Analysis/AccessPlanner.h"

namespace mlir::swz {

class AddressPlanner {
public:
  explicit AddressPlanner(AccessPlanner &planner)
      : planner(planner), sums(planner.getBits()) {}

  /// The physical offset under `layout` of the element `step` past `position`,
  /// in `width` bits. `staysInRow` promises that its coordinates are valid.
  Formula getOffset(const Layout &layout, const Position &position,
                    int64_t step, bool staysInRow, unsigned width);

  /// Whether that starts from the coordinates, and not from the logical offset.
  bool usesCoordinates(const Layout &layout, const Position &position,
                       bool staysInRow);

private:
  AccessPlanner &planner;
  BitSums sums;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ADDRESSES_ADDRESSPLANNER_H
