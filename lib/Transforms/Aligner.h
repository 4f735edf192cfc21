//===- Aligner.h - Raising the alignment of allocations ---------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_ALIGNER_H
#define SWZ_LIB_TRANSFORMS_ALIGNER_H

#include "Analysis/Buffers.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::swz {

class Aligner {
public:
  explicit Aligner(const BufferAnalysis &buffers) : buffers(buffers) {}

  /// Notes that the allocations behind `memref` need `bytes` of alignment.
  void require(Value memref, int64_t bytes);

  /// Changes the allocations. This outdates the analysis.
  void apply(RewriterBase &rewriter);

private:
  const BufferAnalysis &buffers;
  llvm::MapVector<const Buffer *, int64_t> needs;
};

/// Declares a private, uninitialised global in the module around `b`'s
/// insertion point, and gets it there.
Value createGlobalBuffer(OpBuilder &b, Location loc, MemRefType type,
                         int64_t alignment);

/// Replaces each `gpu.dynamic_shared_memory` of `module` by an external array
/// of no bytes, which is how PTX names that memory. Upstream's conversion
/// aligns the op to 16 bytes; the array is aligned for any tile.
void alignDynamicPool(RewriterBase &rewriter, Operation *module);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ALIGNER_H
