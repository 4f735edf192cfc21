//===- Marks.h - Where a copy starts and ends -------------------*- C++ -*-===//
//
// Once a copy is expanded, nothing shows that its accesses belong to the whole
// block. Code for the CPU device keeps two comments in inline PTX for that.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_MARKS_H
#define SWZ_LIB_TRANSFORMS_COPIES_MARKS_H

#include "Analysis/Arithmetic/Int.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

/// The first operand of the start is 1 if the extents of the copy's two sides
/// fit each other. All threads must agree on the other operands.
inline constexpr StringLiteral kCopyStartMark = "// swz.copy starts",
                               kCopyEndMark = "// swz.copy ends";

void markCopyStart(IntBuilder &b, CopyOp copy);
void markCopyEnd(IntBuilder &b);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_MARKS_H
