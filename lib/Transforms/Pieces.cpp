//===- Pieces.cpp - An access as one op for each piece --------------------===//

#include "Transforms/Pieces.h"

#include "IR/MemRefs.h"
#include "MlirVersions.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::swz {

/// The alignment to state on a vector op, if it exceeds the size of an element.
static llvm::MaybeAlign getStated(const Piece &piece, Value memref) {
  if (piece.alignment > getElementBytes(getMemRefType(memref).getElementType()))
    return llvm::MaybeAlign(piece.alignment);
  return {};
}

void splitAccess(IntRewriter &b, Operation *op, const Access &access,
                 ArrayRef<Piece> pieces,
                 function_ref<IndexedMemRef(const Piece &)> getStart) {
  bool isLoad = access.kind == AccessKind::Load;
  bool nontemporal = op->getAttr("nontemporal") == b.getBoolAttr(true);
  // The value to store, or what a masked load passes through.
  Value data = access.mask ? op->getOperands().back() : op->getOperand(0);
  if (isLoad && !access.mask)
    data = arith::ConstantOp::create(b, b.getZeroAttr(op->getResultTypes()[0]));
  for (const Piece &piece : pieces) {
    auto [base, indices] = getStart(piece);
    if (piece.elements == 1 && !access.mask) {
      if (isLoad)
        data = vector::InsertOp::create(
            b, memref::LoadOp::create(b, base, indices, nontemporal), data,
            piece.first);
      else
        memref::StoreOp::create(b,
                                vector::ExtractOp::create(b, data, piece.first),
                                base, indices, nontemporal);
      continue;
    }

    auto slice = [&](Value vector) -> Value {
      return vector::ExtractStridedSliceOp::create(b, vector, piece.first,
                                                   piece.elements, 1);
    };
    auto type =
        VectorType::get({piece.elements}, getMemRefType(base).getElementType());
    llvm::MaybeAlign align = getStated(piece, base);
    Value mask = access.mask ? slice(access.mask) : Value(), loaded;
    if (isLoad && mask)
      loaded = withAlignment(vector::MaskedLoadOp::create(
                                 b, type, base, indices, mask, slice(data)),
                             align);
    else if (isLoad)
      loaded = withAlignment(
          vector::LoadOp::create(b, type, base, indices, nontemporal), align);
    else if (mask)
      withAlignment(
          vector::MaskedStoreOp::create(b, base, indices, mask, slice(data)),
          align);
    else
      withAlignment(
          vector::StoreOp::create(b, slice(data), base, indices, nontemporal),
          align);
    if (loaded)
      data =
          vector::InsertStridedSliceOp::create(b, loaded, data, piece.first, 1);
  }
  b.rewriter.replaceOp(op, isLoad ? ValueRange(data) : ValueRange());
}

void redirectAccess(RewriterBase &rewriter, OpOperand &use, Access access,
                    const Piece &whole, const IndexedMemRef &start) {
  Operation *op = use.getOwner();
  rewriter.modifyOpInPlace(op, [&] {
    use.set(start.first);
    access.indices.assign(start.second);
    if (isa<AccessOpInterface>(op) ||
        !(access.isSplittable || getStatedAlignment(op)))
      return;
    op->removeAttr("alignment");
    withAlignment(op, getStated(whole, start.first));
  });
}

bool mayIgnoreAddress(Operation *op, const Access &access) {
  return access.mask || ~access.lanes || isa<memref::PrefetchOp>(op) ||
         access.kind == AccessKind::AsyncCopy;
}

} // namespace mlir::swz
