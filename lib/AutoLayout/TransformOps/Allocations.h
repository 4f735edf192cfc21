//===- Allocations.h - What scripts do to allocations -----------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_ALLOCATIONS_H
#define SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_ALLOCATIONS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

Operation *getOutermostOp(Operation *op);

/// Where the buffer behind the memref or tensor `value` starts out.
llvm::Expected<Value> findOrigin(Value value);

/// Gives `encoding` to the buffer of such an `origin`, and returns the ops that
/// make it.
llvm::Expected<SmallVector<Operation *>>
encodeBuffer(RewriterBase &rewriter, Value origin,
             MemRefLayoutAttrInterface encoding);

/// Upstream's `multiBuffer`, but it keeps the encoding.
llvm::Expected<Operation *> addStages(RewriterBase &rewriter,
                                      memref::AllocOp allocation,
                                      unsigned stages, bool skipsAnalysis);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_ALLOCATIONS_H
