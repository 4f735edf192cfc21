//===- Views.h - What each view op does to indices --------------*- C++ -*-===//
//
// Every view is an origin in its source, and a step for each of its own
// dimensions. For
//
//     memref.subview %tile[%r, 8] [1, 4] [1, 2]    (the unit dimension dropped)
//
// the origin is (%r, 8), and the one axis has 4 elements, 2 apart along
// dimension 1. `locate` composes such models upwards, from an access to its
// buffer. The interpreter applies them downwards, to offsets and strides.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_VIEWS_H
#define SWZ_LIB_ANALYSIS_VIEWS_H

#include "mlir/IR/OpDefinition.h"

namespace mlir::swz {

struct ViewModel {
  /// One dimension of the result.
  struct Axis {
    /// The source's dimensions that its index runs through, outermost first.
    /// There are several after a collapse, and none in an absolute view.
    SmallVector<int64_t, 1> along;
    /// The product of these is the step for each unit of its index.
    SmallVector<OpFoldResult, 1> step;
    /// Null if it is the product of the sizes of `along`.
    OpFoldResult size;
  };

  /// The source's indices at the result's first element. Empty if all are 0.
  SmallVector<OpFoldResult, 4> starts;
  SmallVector<Axis, 4> axes;
  /// Set if the view ignores the source's metadata. Its first element is then
  /// at this offset in the buffer, and steps are strides.
  OpFoldResult absoluteOffset;
};

/// Whether the first result of `op` is a view of its first operand that keeps
/// logical offsets, and only changes how indices map to them.
bool isView(Operation *op);

/// How the view `op` maps indices, if both memrefs are ranked and the op's
/// operands determine the mapping.
std::optional<ViewModel> describeView(Operation *op);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_VIEWS_H
