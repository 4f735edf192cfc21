//===- DropEncodings.h - From encoded types to plain ones -------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_LOWER_DROPENCODINGS_H
#define SWZ_LIB_TRANSFORMS_LOWER_DROPENCODINGS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

/// Takes the encodings off every type, once no access depends on them. Initial
/// values are reordered, and allocations grow by their gaps.
void dropEncodings(RewriterBase &rewriter, Operation *top);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_LOWER_DROPENCODINGS_H
