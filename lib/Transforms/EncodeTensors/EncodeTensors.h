//===- EncodeTensors.h - Encodings before bufferization ---------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_ENCODETENSORS_ENCODETENSORS_H
#define SWZ_LIB_TRANSFORMS_ENCODETENSORS_ENCODETENSORS_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Whether `op` makes a new tensor, which will get a buffer of its own.
bool allocatesTensor(Operation *op);

/// Replaces `op`, for which `allocatesTensor` holds, by a `swz.alloc_tensor`
/// with `encoding`, and returns the new op. Fails if the encoding does not fit.
llvm::Expected<Operation *> encodeTensor(RewriterBase &rewriter, Operation *op,
                                         MemRefLayoutAttrInterface encoding);

/// Does what `swz-encode-tensors` does, and returns the allocations' count.
llvm::Expected<int64_t> encodeTensors(RewriterBase &rewriter, Operation *top);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ENCODETENSORS_ENCODETENSORS_H
