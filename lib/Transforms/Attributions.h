//===- Attributions.h - Removing a workgroup attribution --------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_ATTRIBUTIONS_H
#define SWZ_LIB_TRANSFORMS_ATTRIBUTIONS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

/// Removes the unused workgroup attribution `root` from its kernel.
void eraseAttribution(RewriterBase &rewriter, BlockArgument root);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ATTRIBUTIONS_H
