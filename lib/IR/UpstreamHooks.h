//===- UpstreamHooks.h - What upstream's passes ask the dialect -*- C++ -*-===//

#ifndef SWZ_LIB_IR_UPSTREAMHOOKS_H
#define SWZ_LIB_IR_UPSTREAMHOOKS_H

#include "swz/IR/SwzDialect.h"

namespace mlir::swz {

/// Makes `convert-to-llvm` and `convert-gpu-to-nvvm` fail at an encoding.
void addConversionHook(SwzDialect &dialect);

/// Lets one-shot bufferization turn a `swz.alloc_tensor` into its buffer.
void addBufferizationHook(SwzDialect &dialect);

/// Has each pass in the dialect's context checked for a lost encoding, unless
/// the context has an action handler already.
void addEncodingGuard(SwzDialect &dialect);

} // namespace mlir::swz

#endif // SWZ_LIB_IR_UPSTREAMHOOKS_H
