//===- Bounds.cpp - Static buffers for ragged tiles -----------------------===//

#include "AutoLayout/TransformOps/Bounds.h"

#include "AutoLayout/SetEncoding.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

std::optional<SmallVector<int64_t>> findBounds(ArrayRef<OpFoldResult> sizes) {
  SmallVector<int64_t> bounds;
  for (OpFoldResult size : sizes) {
    std::optional<int64_t> bound = getConstantIntValue(size);
    if (!bound)
      bound = ValueBoundsConstraintSet::computeConstantBound(
          presburger::BoundType::UB, size, /*stopCondition=*/nullptr,
          /*closedUB=*/true);
    if (!bound || *bound < 0)
      return std::nullopt;
    bounds.push_back(*bound);
  }
  return bounds;
}

bool needsBounds(Type type) {
  auto memref = cast<MemRefType>(type);
  return !memref.hasStaticShape() &&
         (isShared(memref) || ShapedType::isDynamic(memref.getShape().back()));
}

Operation *boundTensor(RewriterBase &rewriter, Operation *allocation) {
  Value tensor = allocation->getResult(0), contents;
  auto type = cast<RankedTensorType>(tensor.getType());
  rewriter.setInsertionPoint(allocation);
  ImplicitLocOpBuilder b(allocation->getLoc(), rewriter);
  Attribute space;
  ValueRange dynamic = allocation->getOperands();
  if (auto own = dyn_cast<AllocTensorOp>(allocation))
    space = own.getBuffer().getMemorySpace();
  if (auto upstream = dyn_cast<bufferization::AllocTensorOp>(allocation)) {
    space = upstream.getMemorySpaceAttr();
    contents = upstream.getCopy();
    dynamic = upstream.getDynamicSizes();
  }
  if (!needsBounds(MemRefType::get(type.getShape(), b.getI8Type(),
                                   MemRefLayoutAttrInterface(), space)))
    return allocation;
  SmallVector<OpFoldResult> sizes =
      contents ? tensor::getMixedSizes(b, b.getLoc(), contents)
               : getMixedValues(type.getShape(), dynamic, b);
  std::optional<SmallVector<int64_t>> bounds = findBounds(sizes);
  if (!bounds)
    return allocation;

  auto whole = bufferization::AllocTensorOp::create(b, type.clone(*bounds),
                                                    ValueRange());
  whole.setMemorySpaceAttr(space);
  SmallVector<OpFoldResult> zeros(sizes.size(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(sizes.size(), b.getIndexAttr(1));
  Value corner = b.createOrFold<tensor::CastOp>(
      type, tensor::ExtractSliceOp::create(b, whole, zeros, sizes, ones));
  if (contents)
    corner =
        bufferization::MaterializeInDestinationOp::create(b, contents, corner)
            .getResult();
  rewriter.replaceOp(allocation, corner);
  return whole;
}

/// Points `uses` at `view`, which has the same sizes but other strides than
/// their memref.
static void redirect(RewriterBase &rewriter, ArrayRef<OpOperand *> uses,
                     Value view) {
  for (OpOperand *use : uses) {
    Operation *user = use->getOwner();
    rewriter.setInsertionPoint(user);
    if (auto old = dyn_cast<memref::SubViewOp>(user)) {
      MemRefType type = memref::SubViewOp::inferRankReducedResultType(
          old.getType().getShape(), getMemRefType(view), old.getMixedOffsets(),
          old.getMixedSizes(), old.getMixedStrides());
      Value next = memref::SubViewOp::create(
          rewriter, old.getLoc(), type, view, old.getMixedOffsets(),
          old.getMixedSizes(), old.getMixedStrides());
      redirect(rewriter,
               llvm::to_vector(llvm::make_pointer_range(old->getUses())), next);
      rewriter.replaceOp(old, next);
      continue;
    }
    Value operand = acceptsAnyLayout(*use)
                        ? view
                        : rewriter.createOrFold<memref::CastOp>(
                              user->getLoc(), use->get().getType(), view);
    rewriter.modifyOpInPlace(user, [&] { use->set(operand); });
  }
}

Operation *getOnlyUser(Value memref) {
  auto users = llvm::make_filter_range(memref.getUsers(), [](Operation *user) {
    return !isa<memref::DeallocOp, memref::PrefetchOp>(user);
  });
  return llvm::hasSingleElement(users) ? *users.begin() : nullptr;
}

memref::ViewOp getWholeView(Value bytes) {
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(
          bytes.getDefiningOp()))
    return {};
  auto view = dyn_cast_if_present<memref::ViewOp>(getOnlyUser(bytes));
  return view && isZeroInteger(view.getByteShift()) ? view : nullptr;
}

void setStaticType(RewriterBase &rewriter, Value buffer, MemRefType type) {
  // A prefetch of bytes has indices that do not fit the view's type.
  if (getWholeView(buffer))
    for (Operation *user : llvm::make_early_inc_range(buffer.getUsers()))
      if (isa<memref::PrefetchOp>(user))
        rewriter.eraseOp(user);
  Operation *allocation = buffer.getDefiningOp();
  rewriter.modifyOpInPlace(allocation, [&] {
    if (auto onHeap = dyn_cast<memref::AllocOp>(allocation))
      onHeap.getDynamicSizesMutable().clear();
    else
      cast<memref::AllocaOp>(allocation).getDynamicSizesMutable().clear();
    buffer.setType(type);
  });
}

llvm::Error boundMemRef(RewriterBase &rewriter, Value buffer) {
  Operation *allocation = buffer.getDefiningOp();
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(allocation))
    return llvm::Error::success();
  memref::ViewOp view = getWholeView(buffer);
  Operation *tile = view ? view.getOperation() : allocation;
  MemRefType type = getMemRefType(tile->getResult(0));
  if (type.hasStaticShape() || !dropEncoding(type).getLayout().isIdentity())
    return llvm::Error::success();
  SmallVector<OpFoldResult> sizes = getMixedValues(
      type.getShape(), tile->getOperands().take_back(type.getNumDynamicDims()),
      rewriter);
  std::optional<SmallVector<int64_t>> bounds = findBounds(sizes);
  // A view of constant extents needs no bound.
  if (!bounds || (view && getConstantIntValues(sizes)))
    return llvm::Error::success();
  SmallVector<OpOperand *> uses;
  bool keepsStrides = ShapedType::isStaticShape(type.getShape().drop_front());
  for (OpOperand &use : tile->getUses()) {
    if (!keepsStrides && !acceptsAnyLayout(use))
      return failAt(use.getOwner()->getLoc(),
                    "'{0}' needs the rows of {1} to be dense, but the buffer "
                    "is being enlarged to a static shape, which leaves gaps "
                    "between them; fold it into its users "
                    "first",
                    use.getOwner()->getName(), type);
    if (!isa<memref::DeallocOp>(use.getOwner()))
      uses.push_back(&use);
  }

  setStaticType(rewriter, buffer, cast<MemRefType>(type.clone(*bounds)));
  rewriter.setInsertionPointAfter(tile);
  SmallVector<OpFoldResult> zeros(sizes.size(), rewriter.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(sizes.size(), rewriter.getIndexAttr(1));
  Value corner = memref::SubViewOp::create(rewriter, tile->getLoc(), buffer,
                                           zeros, sizes, ones);
  redirect(rewriter, uses, corner);
  if (view)
    rewriter.replaceOp(view, corner);
  return llvm::Error::success();
}

llvm::Error boundSharedTiles(RewriterBase &rewriter, Operation *top) {
  SmallVector<Value> tiles;
  top->walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op) &&
        isShared(op->getResult(0).getType()))
      tiles.push_back(op->getResult(0));
  });
  for (Value tile : tiles)
    if (llvm::Error error = boundMemRef(rewriter, tile))
      return error;
  return llvm::Error::success();
}

} // namespace mlir::swz
