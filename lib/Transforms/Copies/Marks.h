//===- Marks.h - Where a copy starts and ends -------------------*- C++ -*-===//
//
// Once a copy is expanded, nothing shows that its accesses belong to the whole
// block. Code for the CPU device keeps comments in inline PTX for that.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_MARKS_H
#define SWZ_LIB_TRANSFORMS_COPIES_MARKS_H

#include "Analysis/Arithmetic/Int.h"
#include "Transforms/Copies/Operands.h"

namespace mlir::swz {

/// The first operand of the start is 1 if the extents of the copy's two sides
/// fit each other, and the second is 1 if the copy is `async`. All threads must
/// agree on the other operands.
inline constexpr StringLiteral kCopyStartMark = "// swz.copy starts",
                               kCopyEndMark = "// swz.copy ends";

/// Stands in a copy within global memory, where races do not show an overlap.
/// The first operand is the size of an element. Then each side has the address
/// of its first element, its extents, and its strides in bytes.
inline constexpr StringLiteral kCopyViewsMark = "// swz.copy views";

/// These stand for commits and waits on a GPU that has no such instructions. A
/// wait's operand is the number of groups that may stay pending.
inline constexpr StringLiteral kCommitMark = "// swz.commit_copies",
                               kWaitMark = "// swz.wait_copies";

void markCopyStart(IntBuilder &b, const CopyOperands &copy);
void markCopyEnd(IntBuilder &b);

/// Marks a `swz.commit_copies` or a `swz.wait_copies`.
void markGroupOp(IntBuilder &b, Operation *op);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_MARKS_H
