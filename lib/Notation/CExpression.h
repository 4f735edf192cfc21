//===- CExpression.h - A layout as C source ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_NOTATION_CEXPRESSION_H
#define SWZ_LIB_NOTATION_CEXPRESSION_H

#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// A C expression for the physical offset: in `i` at rank 1, in `row` and `col`
/// at rank 2, and otherwise in `i0`, `i1` and so on.
std::string getCExpression(const Layout &layout);

} // namespace mlir::swz

#endif // SWZ_LIB_NOTATION_CEXPRESSION_H
