//===- PlainFormula.h - An encoding as the manual defines it ----*- C++ -*-===//
//
// This is the reference for the lowering's own arithmetic. It is written from
// the encoding's parameters with divisions and remainders, and on purpose
// shares nothing with `AddressBuilder` and the address planner.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_LOWER_PLAINFORMULA_H
#define SWZ_LIB_TRANSFORMS_LOWER_PLAINFORMULA_H

#include "Analysis/Arithmetic/Int.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// The physical offset under `layout` of the element at `logicalOffset`, in a
/// buffer of `extents`. The first extent need not bound its index.
Int applyPlainFormula(const Layout &layout, ArrayRef<Int> extents,
                      const Int &logicalOffset);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_LOWER_PLAINFORMULA_H
