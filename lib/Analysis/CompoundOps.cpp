//===- CompoundOps.cpp - Ops that are more than one access ----------------===//

#include "Analysis/CompoundOps.h"

#include "Analysis/Accesses.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzOps.h"
#include "swz/Layout/Failure.h"

namespace mlir::swz {

static bool isIrregular(Operation *op) {
  return isa<vector::GatherOp, vector::ScatterOp, vector::ExpandLoadOp,
             vector::CompressStoreOp>(op);
}

bool isVectorMemoryOp(Operation *op) {
  return isIrregular(op) ||
         isa<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
             vector::MaskedStoreOp, vector::TransferReadOp,
             vector::TransferWriteOp>(op);
}

static llvm::Error checkVectorOp(Operation *op) {
  // The data is the result, or the first operand, or else the last.
  Value data = op->getNumResults() ? op->getResult(0) : op->getOperand(0);
  if (!isa<VectorType>(data.getType()))
    data = op->getOperands().back();
  auto vector = cast<VectorType>(data.getType());
  auto memref = cast<MemRefType>(
      *llvm::find_if(op->getOperandTypes(), llvm::IsaPred<MemRefType>));
  Type element = memref.getElementType();

  if (vector.isScalable())
    return fail("has a scalable vector, which cannot be split into chunks");
  if (countElements(vector) > kMaxVectorElements)
    return fail("has too many elements in {0}; the limit is {1}", vector,
                kMaxVectorElements);
  if (isa<vector::MaskOp>(op->getParentOp()) &&
      !isa<VectorTransferOpInterface>(op))
    return fail("is inside vector.mask; run lower-vector-mask first");
  auto inner = dyn_cast<VectorType>(element);
  if (inner
          ? inner.getElementType() != vector.getElementType() ||
                vector.getRank() < inner.getRank() ||
                inner.getShape() != vector.getShape().take_back(inner.getRank())
          : element != vector.getElementType())
    return fail("reinterprets elements of {0} as {1}; use vector.bitcast",
                element, vector);
  if (!isa<VectorTransferOpInterface>(op) && !inner &&
      !isa<vector::GatherOp, vector::ScatterOp>(op) &&
      vector.getRank() > memref.getRank() && vector.getNumElements() > 1)
    return fail("has a vector of a higher rank than its memref");
  if (!isIrregular(op))
    return llvm::Error::success();
  if (!packsLikeMemory(element) || memref.getRank() == 0 ||
      !memref.isStrided() || !memref.isLastDimUnitStride())
    return fail("needs whole-byte elements and a last dimension of stride 1");
  if (isa<vector::ExpandLoadOp, vector::CompressStoreOp>(op) &&
      vector.getRank() != 1)
    return fail("needs a 1-D vector");
  return llvm::Error::success();
}

static llvm::Error checkAccumulatorStore(nvgpu::WarpgroupMmaStoreOp store) {
  VectorType sums = store.getMatrixD().getType().getFragmented();
  if (sums.getRank() != 2 || sums.isScalable() ||
      getMemRefType(store.getDstMemref()).getRank() != 2 ||
      sums.getDimSize(0) % kAccumulatorRows ||
      sums.getDimSize(1) % kMatrixRows ||
      countElements(sums) > kMaxVectorElements)
    return fail("needs a 2-D memref, and an accumulator of {0}m rows by {1}n "
                "columns with at most {2} elements, but has {3}",
                kAccumulatorRows, kMatrixRows, kMaxVectorElements, sums);
  return llvm::Error::success();
}

bool isCompound(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<affine::AffineStoreOp, affine::AffineVectorStoreOp>(op))
    return use.getOperandNumber() == 1;
  return isa<affine::AffineLoadOp, affine::AffineVectorLoadOp,
             affine::AffinePrefetchOp, memref::CopyOp, CopyOp, linalg::LinalgOp,
             nvgpu::WarpgroupMmaStoreOp>(op) ||
         (isVectorMemoryOp(op) && !describeAccess(use));
}

llvm::Error checkExpandable(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnrankedMemRefType>))
    return fail("has an unranked operand; cast it to a ranked memref first");
  if (auto store = dyn_cast<nvgpu::WarpgroupMmaStoreOp>(op))
    return checkAccumulatorStore(store);
  if (isa<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op) ||
      isVectorMemoryOp(op))
    return checkVectorOp(op);
  return llvm::Error::success();
}

} // namespace mlir::swz
