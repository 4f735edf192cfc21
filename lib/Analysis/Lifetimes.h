//===- Lifetimes.h - Allocations that can overlap themselves ----*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_LIFETIMES_H
#define SWZ_LIB_ANALYSIS_LIFETIMES_H

#include "Analysis/Buffers.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Refuses `allocation` if it can run again while an earlier result of it is
/// still in use. An allocation that passes can become one static array.
llvm::Error checkSingleLifetime(Operation *allocation,
                                const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_LIFETIMES_H
