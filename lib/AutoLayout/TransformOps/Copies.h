//===- Copies.h - What scripts do to copies of tiles ------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_COPIES_H
#define SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_COPIES_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Gives `stages` to the tiles that the `swz.copy` ops at the start of `loop`
/// fill, and starts those copies `stages - 1` iterations ahead.
llvm::Error pipelineCopies(RewriterBase &rewriter, Operation *loop,
                           unsigned stages);

/// Replaces `copies`, from global memory into tiles, by TMA loads and waits.
/// Changes nothing if one of them cannot be replaced.
llvm::Error rewriteCopiesAsTma(RewriterBase &rewriter,
                               ArrayRef<Operation *> copies);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_COPIES_H
