//===- BufferizationHook.cpp - From swz.alloc_tensor to its buffer --------===//

#include "IR/MemRefs.h"
#include "IR/UpstreamHooks.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

using namespace bufferization;

namespace {

/// Users see the buffer through a cast to its plain type, so that they
/// bufferize as they would without the encoding. `swz-lower` follows the cast.
struct BufferizeAllocation
    : BufferizableOpInterface::ExternalModel<BufferizeAllocation,
                                             AllocTensorOp> {
  bool bufferizesToAllocation(Operation *, Value) const { return true; }

  bool resultBufferizesToMemoryWrite(Operation *, OpResult,
                                     const AnalysisState &) const {
    return false;
  }

  FailureOr<BufferLikeType> getBufferType(Operation *op, Value,
                                          const BufferizationOptions &,
                                          const BufferizationState &,
                                          SmallVector<Value> &) const {
    return cast<BufferLikeType>(
        dropEncoding(cast<AllocTensorOp>(op).getBuffer()));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &) const {
    auto tensor = cast<AllocTensorOp>(op);
    std::optional<Value> buffer = options.createAlloc(
        rewriter, op->getLoc(), tensor.getBuffer(), tensor.getSizes());
    if (!buffer)
      return failure();
    replaceOpWithNewBufferizedOp<memref::CastOp>(
        rewriter, op, dropEncoding(tensor.getBuffer()), *buffer);
    return success();
  }
};

} // namespace

void addBufferizationHook(SwzDialect &dialect) {
  AllocTensorOp::attachInterface<BufferizeAllocation>(*dialect.getContext());
}

} // namespace mlir::swz
