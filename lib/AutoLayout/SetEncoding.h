//===- SetEncoding.h - Putting an encoding on a buffer ----------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_SETENCODING_H
#define SWZ_LIB_AUTOLAYOUT_SETENCODING_H

#include "Analysis/Buffers.h"
#include "mlir/IR/PatternMatch.h"
#include "swz/IR/SwzDialect.h"

namespace mlir::swz {

/// Whether the op of `use` is valid whatever the layout of that operand.
bool acceptsAnyLayout(OpOperand &use);

/// Gives `root` an `encoding` that fits it, and returns the value that
/// has it. A `memref.view` and its pool grow by the gaps.
Value setEncoding(RewriterBase &b, Value root,
                  MemRefLayoutAttrInterface encoding,
                  const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_SETENCODING_H
