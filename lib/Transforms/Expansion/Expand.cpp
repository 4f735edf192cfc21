//===- Expand.cpp - Affine, linalg and copy ops as simple accesses --------===//

#include "Transforms/Expansion/Expand.h"

#include "Analysis/Accesses.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

static SmallVector<Value> applyMap(IntRewriter &b, AffineMap map,
                                   ValueRange operands) {
  SmallVector<Value> indices;
  for (unsigned result = 0; result < map.getNumResults(); ++result)
    indices.push_back(b.createOrFold<affine::AffineApplyOp>(
        map.getSubMap({result}), operands));
  return indices;
}

static void expandAffine(Operation *op, IntRewriter &b) {
  Operation *simple = nullptr;
  if (auto read = dyn_cast<affine::AffineReadOpInterface>(op)) {
    auto indices = applyMap(b, read.getAffineMap(), read.getMapOperands());
    if (auto load = dyn_cast<affine::AffineVectorLoadOp>(op))
      simple = vector::LoadOp::create(b, load.getVectorType(), read.getMemRef(),
                                      indices);
    else
      simple = memref::LoadOp::create(b, read.getMemRef(), indices);
  } else if (auto write = dyn_cast<affine::AffineWriteOpInterface>(op)) {
    auto indices = applyMap(b, write.getAffineMap(), write.getMapOperands());
    if (isa<affine::AffineVectorStoreOp>(op))
      simple = vector::StoreOp::create(b, write.getValueToStore(),
                                       write.getMemRef(), indices);
    else
      simple = memref::StoreOp::create(b, write.getValueToStore(),
                                       write.getMemRef(), indices);
  } else {
    auto prefetch = cast<affine::AffinePrefetchOp>(op);
    simple = memref::PrefetchOp::create(
        b, prefetch.getMemref(),
        applyMap(b, prefetch.getAffineMap(), prefetch.getMapOperands()),
        prefetch.getIsWrite(), prefetch.getLocalityHint(),
        prefetch.getIsDataCache());
  }
  b.rewriter.replaceOp(op, simple);
  if (isVectorMemoryOp(simple) &&
      isCompound(simple->getOpOperand(isa<vector::StoreOp>(simple) ? 1 : 0)))
    expandVectorOp(simple, b);
}

/// Expands `copy` to a loop nest, which moves up to 16 bytes at a time where
/// the rows allow it.
static void expandCopy(memref::CopyOp copy, IntRewriter &b) {
  Value source = copy.getSource(), target = copy.getTarget();
  MemRefType type = getMemRefType(source);
  Type element = type.getElementType();
  auto hasRows = [](MemRefType side) {
    return side.getRank() && side.isStrided() && side.isLastDimUnitStride();
  };
  int64_t width = 1;
  if (packsLikeMemory(element) && hasRows(type) &&
      hasRows(getMemRefType(target)) && type.getShape().back() > 0)
    width = static_cast<int64_t>(llvm::MinAlign(
        type.getShape().back(),
        std::max<int64_t>(kMaxAccessBytes / getElementBytes(element), 1)));

  SmallVector<Value> indices;
  for (int64_t dim = 0; dim < type.getRank(); ++dim) {
    Value size = type.isDynamicDim(dim)
                     ? memref::DimOp::create(b, source, b.getIndex(dim))
                     : b.getIndex(type.getDimSize(dim));
    Value start = b.getIndex(0);
    auto loop = scf::ForOp::create(
        b, start, size, b.getIndex(dim + 1 == type.getRank() ? width : 1));
    indices.push_back(loop.getInductionVar());
    b.setInsertionPointToStart(loop.getBody());
  }
  if (width == 1) {
    Value value = memref::LoadOp::create(b, source, indices);
    memref::StoreOp::create(b, value, target, indices);
  } else {
    Value value = vector::LoadOp::create(b, VectorType::get({width}, element),
                                         source, indices);
    vector::StoreOp::create(b, value, target, indices);
  }
  b.rewriter.eraseOp(copy);
}

static void expandLinalg(linalg::LinalgOp op, RewriterBase &rewriter) {
  rewriter.setInsertionPoint(op);
  Operation *before = op->getPrevNode();
  if (failed(linalg::linalgOpToLoops(rewriter, op)))
    return;
  // Upstream loads every operand, also an output that the body never reads.
  Block::iterator first =
      before ? std::next(before->getIterator()) : op->getBlock()->begin();
  SmallVector<Operation *> unread;
  for (Operation &made : llvm::make_range(first, op->getIterator()))
    made.walk([&](memref::LoadOp load) {
      if (load->use_empty())
        unread.push_back(load);
    });
  for (Operation *load : unread)
    rewriter.eraseOp(load);
  rewriter.eraseOp(op);
}

size_t expandCompoundOps(RewriterBase &rewriter, Operation *top,
                         function_ref<bool(OpOperand &)> filter) {
  // Inner ops come first, since expanding a linalg op copies its body.
  SmallVector<Operation *> ops;
  top->walk([&](Operation *op) {
    auto isWanted = [&](OpOperand &use) {
      return isa<BaseMemRefType>(use.get().getType()) && filter(use) &&
             isCompound(use);
    };
    // A copy by the whole block needs a plan, and has a pass of its own.
    if (!isa<CopyOp>(op) && llvm::any_of(op->getOpOperands(), isWanted) &&
        !llvm::errorToBool(checkExpandable(op)))
      ops.push_back(op);
  });

  IntRewriter b(rewriter);
  for (Operation *op : ops) {
    b.moveTo(op);
    if (auto copy = dyn_cast<memref::CopyOp>(op)) {
      expandCopy(copy, b);
    } else if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
      expandLinalg(structured, rewriter);
    } else if (auto store = dyn_cast<nvgpu::WarpgroupMmaStoreOp>(op)) {
      expandAccumulatorStore(store, b);
    } else if (isVectorMemoryOp(op)) {
      expandVectorOp(op, b);
    } else {
      expandAffine(op, b);
    }
  }
  return ops.size();
}

} // namespace mlir::swz
