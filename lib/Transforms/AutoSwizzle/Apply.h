//===- Apply.h - Putting a chosen layout on a buffer ------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_APPLY_H
#define SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_APPLY_H

#include "Transforms/AutoSwizzle/Candidates.h"
#include "mlir/IR/PatternMatch.h"
#include "swz/Layout/Encoding.h"

namespace mlir::swz {

/// Puts `encoding` on the type of each root.
void applyEncoding(RewriterBase &rewriter, const Candidate &candidate,
                   const Encoding &encoding, const BufferAnalysis &buffers);

/// Adds `elements` to each row, and hides them behind a subview.
void applyPadding(RewriterBase &rewriter, const Candidate &candidate,
                  int64_t elements, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_APPLY_H
