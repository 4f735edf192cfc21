//===- BufferNames.cpp - What users call a buffer -------------------------===//

#include "Analysis/BufferNames.h"

#include "swz/IR/SwzOps.h"

namespace mlir::swz {

StringRef getBufferName(Value root, const BufferAnalysis &buffers) {
  if (memref::GlobalOp global = buffers.getGlobal(root))
    return global.getSymName();
  if (auto named = root.getLoc()->findInstanceOf<NameLoc>())
    return named.getName();
  if (auto view = root.getDefiningOp<ViewOp>())
    return getBufferName(buffers.getRoot(view.getSource()), buffers);
  return "";
}

} // namespace mlir::swz
