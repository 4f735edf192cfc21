//===- Expand.h - From compound memory ops to simple accesses ---*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_EXPAND_H
#define SWZ_LIB_TRANSFORMS_EXPAND_H

#include "IR/Int.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Whether `use` is an operand through which an op touches many runs of
/// elements, or one run that `describeAccess` cannot express.
bool isCompound(OpOperand &use);

/// Says why the compound `op` cannot be expanded, if so.
llvm::Error checkExpandable(Operation *op);

/// Replaces each expandable compound op that has an operand for which `filter`
/// holds. The new ops mean the same, use logical indices, keep the op's
/// location, and all have an access description.
void expandCompoundOps(Operation *top, function_ref<bool(OpOperand &)> filter);

/// The part of the above that deals with the vector dialect.
bool isCompoundVectorOp(Operation *op);
llvm::Error checkVectorOp(Operation *op);
void expandVectorOp(Operation *op, IntBuilder &b);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_EXPAND_H
