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
// But no compiler moves a sum out of an XOR, so each iteration and each
// neighbouring load would recompute it. Instead, every part of an index that
// is a constant, or that changes faster than the rest, is taken out if adding
// it carries across none of the layout's seams (see Seams.h). Here that holds
// for 8 k, 32 and 16, and leaves
//
//     (base ^ 16) + 512 k + 32       base = the offset of [t / 4, t % 4 * 4]
//
// `base` is computed once for each thread, the XOR once for each different
// constant, and the rest is an immediate offset when the loop is unrolled.
//
// Gaps are added afterwards, by Gaps.h.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_ADDRESSPLANNER_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_ADDRESSPLANNER_H

#include "Analysis/AccessPlanner.h"
#include "Transforms/Addresses/FormulaSums.h"

namespace mlir::swz {

class AddressPlanner {
public:
  explicit AddressPlanner(AccessPlanner &planner)
      : planner(planner), sums(planner.getBits(), planner.getRanges()) {}

  /// Drops the coordinates of `position` unless, whenever `op` runs, all but
  /// the first are inside their dimensions, the last even with `reach` added.
  /// An index past its row means an element of a later row, and only the
  /// logical offset says which. `op` ignores the indices of all but its first
  /// `lanes` lanes.
  void dropUnprovedCoordinates(Position &position, int64_t reach, Operation *op,
                               unsigned lanes = kWarpLanes);

  /// The physical offset under `layout` of the element `distance` past
  /// `position`, in `width` bits. If `position` has coordinates, they must be
  /// valid.
  Formula getOffset(const Layout &layout, const Position &position,
                    int64_t distance, unsigned width);

  /// Whether `getOffset` starts from the coordinates, not the logical offset.
  bool usesCoordinates(const Layout &layout, const Position &position);

private:
  bool hasCoordinates(const Position &position);
  SplitOffset swizzle(const Layout &layout, const Position &position,
                      unsigned width);

  AccessPlanner &planner;
  FormulaSums sums;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_ADDRESSPLANNER_H
