//===- Sink.h - From the host into a launch ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_PACKSHAREDMEMORY_SINK_H
#define SWZ_LIB_TRANSFORMS_PACKSHAREDMEMORY_SINK_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

/// Moves each shared allocation of host code under `top`, with its views, into
/// the launch that uses it, if there is just one. Returns how many moved.
int64_t sinkAllocations(RewriterBase &rewriter, Operation *top);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_PACKSHAREDMEMORY_SINK_H
