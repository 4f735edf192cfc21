//===- RewriteAccess.cpp - Accesses at physical offsets -------------------===//

#include "IR/MemRefs.h"
#include "Transforms/Lower/Addresses.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

static void rewriteStMatrix(StMatrixOp op, const Int &address, IntRewriter &b) {
  MLIRContext *context = b.getContext();
  Value pointer = LLVM::IntToPtrOp::create(
      b, LLVM::LLVMPointerType::get(context, kSharedSpace),
      b.get(address, b.getI64Type()));
  SmallVector<Value> words;
  for (int64_t matrix = 0; matrix < op.getValue().getType().getDimSize(0);
       ++matrix)
    words.push_back(LLVM::BitcastOp::create(
        b, b.getI32Type(),
        vector::ExtractOp::create(b, op.getValue(), matrix)));
  NVVM::StMatrixOp::create(
      b, pointer, words,
      op.getTranspose() ? NVVM::MMALayout::col : NVVM::MMALayout::row,
      NVVM::LdStMatrixShapeAttr::get(context, kMatrixRows, kMatrixRows),
      NVVM::LdStMatrixEltType::B16);
  b.rewriter.eraseOp(op);
}

/// The alignment to state on a vector op, if it says more than the element
/// does.
static llvm::MaybeAlign getStated(const Piece &piece, Value memref) {
  if (piece.alignment > getElementBytes(getMemRefType(memref).getElementType()))
    return llvm::MaybeAlign(piece.alignment);
  return {};
}

static void splitAccess(Operation *op, const Access &access,
                        const AccessPlan &plan, IntRewriter &b,
                        AddressEmitter &addresses) {
  Value flat = addresses.getFlatBuffer(plan.position.base);
  Type element = getMemRefType(flat).getElementType();
  bool isLoad = access.kind == AccessKind::Load;
  bool nontemporal = op->getAttr("nontemporal") == b.getBoolAttr(true);
  // The value to store, or what a masked load passes through.
  Value data = access.mask ? op->getOperands().back() : op->getOperand(0);
  if (isLoad && !access.mask)
    data = arith::ConstantOp::create(b, b.getZeroAttr(op->getResultTypes()[0]));
  for (const Piece &piece : plan.pieces) {
    Value index = b.getIndex(
        addresses.getOffset(plan.position, piece.first, plan.staysInRow));
    if (piece.elements == 1 && !access.mask) {
      if (isLoad)
        data = vector::InsertOp::create(
            b, memref::LoadOp::create(b, flat, index, nontemporal), data,
            piece.first);
      else
        memref::StoreOp::create(b,
                                vector::ExtractOp::create(b, data, piece.first),
                                flat, index, nontemporal);
      continue;
    }

    auto slice = [&](Value vector) -> Value {
      return vector::ExtractStridedSliceOp::create(b, vector, piece.first,
                                                   piece.elements, 1);
    };
    auto type = VectorType::get({piece.elements}, element);
    llvm::MaybeAlign align = getStated(piece, flat);
    Value mask = access.mask ? slice(access.mask) : Value(), loaded;
    if (isLoad && mask)
      loaded = vector::MaskedLoadOp::create(b, type, flat, index, mask,
                                            slice(data), align);
    else if (isLoad)
      loaded = vector::LoadOp::create(b, type, flat, index, nontemporal, align);
    else if (mask)
      vector::MaskedStoreOp::create(b, flat, index, mask, slice(data), align);
    else
      vector::StoreOp::create(b, slice(data), flat, index, nontemporal, align);
    if (loaded)
      data =
          vector::InsertStridedSliceOp::create(b, loaded, data, piece.first, 1);
  }
  b.rewriter.replaceOp(op, isLoad ? ValueRange(data) : ValueRange());
}

void rewriteAccess(OpOperand &use, const AccessPlan &plan, IntRewriter &b,
                   AddressEmitter &addresses) {
  Operation *op = use.getOwner();
  b.moveTo(op);
  std::optional<Access> access = describeAccess(use);
  assert(access && "the use was planned as an access");
  if (plan.pieces.size() > 1 && access->isSplittable)
    return splitAccess(op, *access, plan, b, addresses);

  Value base = plan.position.base;
  auto getOffset = [&] {
    return addresses.getOffset(plan.position, 0, plan.staysInRow);
  };
  if (auto store = dyn_cast<StMatrixOp>(op))
    return rewriteStMatrix(store, addresses.getSharedAddress(base, getOffset()),
                           b);

  // Other dialects' ops keep their rank, which their verifiers may insist on.
  bool isForeign = isa<AccessOpInterface>(op);
  Value plain;
  SmallVector<Value> physical;
  if (!isForeign) {
    std::tie(plain, physical) =
        addresses.getStart(plan.position, plan.staysInRow);
  } else if (SmallVector<Int> indices(access->indices.size(), 0);
             !indices.empty()) {
    indices.back() = getOffset();
    plain = addresses.getFlatBuffer(base, static_cast<int64_t>(indices.size()));
    physical = b.getIndices(indices);
  } else {
    return;
  }
  b.rewriter.modifyOpInPlace(op, [&] {
    use.set(plain);
    access->indices.assign(physical);
    auto aligned = dyn_cast<AlignmentAttrOpInterface>(op);
    if (isForeign || !aligned ||
        !(access->isSplittable || aligned.getMaybeAlign()))
      return;
    if (llvm::MaybeAlign stated = getStated(plan.pieces.front(), plain))
      op->setAttr("alignment",
                  b.getI64IntegerAttr(static_cast<int64_t>(stated->value())));
    else
      op->removeAttr("alignment");
  });
}

void rewriteMatrixUse(OpOperand &use, const MatrixUse &matrix, IntRewriter &b,
                      AddressEmitter &addresses) {
  Operation *op = use.getOwner();
  b.moveTo(op);
  auto start = addresses.getStart(matrix.position, /*staysInRow=*/true);
  b.rewriter.modifyOpInPlace(op, [&] {
    use.set(start.first);
    getMatrixIndices(use).assign(start.second);
    op->setAttr("leadDimension", b.getIndexAttr(matrix.pitch));
  });
}

} // namespace mlir::swz
