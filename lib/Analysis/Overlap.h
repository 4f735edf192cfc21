//===- Overlap.h - Which memrefs can share bytes ----------------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_OVERLAP_H
#define SWZ_LIB_ANALYSIS_OVERLAP_H

#include "Analysis/Buffers.h"

namespace mlir::swz {

/// The bytes of its pool that `view` covers, if they are constant.
std::optional<std::pair<int64_t, int64_t>>
getByteRange(memref::ViewOp view, const BufferAnalysis &buffers);

/// Whether `kernel` calls a function that lies outside what is analysed.
bool callsUnseenCode(Operation *kernel, const BufferAnalysis &buffers);

/// How large the constant views of the dynamic pool show it to be, in `kernel`
/// and the functions that it calls. Empty if it has other uses.
std::optional<int64_t> measurePool(Operation *kernel,
                                   const BufferAnalysis &buffers);

/// Whether the memref or pointer `other` can reach bytes of the memref `shared`
/// while that is in shared memory.
bool mayOverlap(Value shared, Value other, const BufferAnalysis &buffers);

/// What an op without regions does to memory.
struct Effects {
  SmallVector<Value, 2> reads, writes;
  /// Whether it may do anything else, as a barrier, a call or an allocation.
  bool isFence = false;
};

Effects getEffects(Operation *op);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_OVERLAP_H
