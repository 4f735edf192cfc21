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

/// Makes the buffer of `root` plain. Returns its root, which is another value
/// if `root` was a `swz.view`.
llvm::Expected<Value> clearEncoding(RewriterBase &b, Value root,
                                    const BufferAnalysis &buffers);

/// If `root` is a view of a pool, moves the views after it so that it can grow
/// by `extra` elements. Any other root can grow as it is.
llvm::Error reserveElements(RewriterBase &b, Value root, int64_t extra,
                            const BufferAnalysis &buffers);

/// Makes each of the plain `roots` flat, with `extra` more elements. Its users
/// see it through a view of its former type.
llvm::Error growRoots(RewriterBase &b, ArrayRef<Value> roots, int64_t extra,
                      const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_SETENCODING_H
