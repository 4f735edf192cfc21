//===- Allocations.h - What scripts do to allocations -----------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_ALLOCATIONS_H
#define SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_ALLOCATIONS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

Operation *getOutermostOp(Operation *op);

/// The value that allocates the buffer behind the memref or tensor `value`.
llvm::Expected<Value> findOrigin(Value value);

/// Gives `encoding` to the buffer of `origin`, a result of `findOrigin`.
/// Returns the ops that now allocate the buffer.
llvm::Expected<SmallVector<Operation *>>
encodeBuffer(RewriterBase &rewriter, Value origin,
             MemRefLayoutAttrInterface encoding);

/// Upstream's `multiBuffer`, but it keeps the encoding.
llvm::Expected<Operation *> addStages(RewriterBase &rewriter,
                                      memref::AllocOp allocation,
                                      unsigned stages, bool skipsAnalysis);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_ALLOCATIONS_H
