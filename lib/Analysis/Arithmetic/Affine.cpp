//===- Affine.cpp - The walk over affine expressions ----------------------===//

#include "Analysis/Arithmetic/Affine.h"

#include "Analysis/Arithmetic/TypeSizes.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::swz {

static AffineExpr getAddress(LLVM::GEPOp op,
                             function_ref<AffineExpr(OpFoldResult)> get) {
  AffineExpr address = get(op.getBase());
  Type type = LLVM::LLVMArrayType::get(op.getElemType(), 1);
  for (auto index : op.getIndices()) {
    auto constant = dyn_cast<IntegerAttr>(index);
    if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
      address =
          address +
          TypeSize().append(record.getBody().take_front(constant.getInt() + 1),
                            record.isPacked());
      type = record.getBody()[constant.getInt()];
      continue;
    }
    auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    type = array ? array.getElementType() : getElementTypeOrSelf(type);
    int64_t stride = TypeSize::get(type).bytes;
    address =
        address + (constant ? get(constant) : get(cast<Value>(index))) * stride;
  }
  return address;
}

/// The generic address at which the address space of `pointer` starts.
static int64_t getWindow(Type pointer) {
  unsigned space = cast<LLVM::LLVMPointerType>(pointer).getAddressSpace();
  return space == kSharedSpace || space == kClusterSpace ? kSharedWindow : 0;
}

std::optional<AffineForm> getAffineForm(OpResult result) {
  Operation *op = result.getOwner();
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return AffineForm{apply.getMap(), op->getOperands()};
  if (auto min = dyn_cast<affine::AffineMinOp>(op))
    return AffineForm{min.getMap(), op->getOperands(), IntegerOp::MinS};
  if (auto max = dyn_cast<affine::AffineMaxOp>(op))
    return AffineForm{max.getMap(), op->getOperands(), IntegerOp::MaxS};

  AffineForm form;
  auto get = [&](OpFoldResult operand) {
    if (auto constant = dyn_cast<Attribute>(operand))
      return getAffineConstantExpr(cast<IntegerAttr>(constant).getInt(),
                                   op->getContext());
    form.operands.push_back(cast<Value>(operand));
    return getAffineSymbolExpr(form.operands.size() - 1, op->getContext());
  };
  AffineExpr expr;
  if (auto linearize = dyn_cast<affine::AffineLinearizeIndexOp>(op)) {
    for (auto [index, size] :
         llvm::zip(linearize.getMultiIndex(), linearize.getPaddedBasis())) {
      AffineExpr outer = expr ? expr * get(size) : expr;
      expr = outer ? outer + get(index) : get(index);
    }
  } else if (auto parts = dyn_cast<affine::AffineDelinearizeIndexOp>(op)) {
    SmallVector<OpFoldResult> basis = parts.getPaddedBasis();
    unsigned dim = result.getResultNumber();
    expr = get(parts.getLinearIndex());
    for (OpFoldResult size : llvm::drop_begin(basis, dim + 1))
      expr = expr.floorDiv(get(size));
    if (dim)
      expr = expr % get(basis[dim]);
  } else if (!isa<LLVM::LLVMPointerType>(result.getType())) {
    return std::nullopt;
  } else if (auto element = dyn_cast<LLVM::GEPOp>(op)) {
    expr = getAddress(element, get);
  } else if (auto move = dyn_cast<LLVM::AddrSpaceCastOp>(op)) {
    expr = get(move.getArg()) +
           (getWindow(move.getArg().getType()) - getWindow(move.getType()));
  }
  if (!expr)
    return std::nullopt;
  form.map = AffineMap::get(0, form.operands.size(), expr);
  return form;
}

bool hasBadDivisor(AffineExpr expr) {
  auto check = [](AffineExpr part) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary || part.getKind() == AffineExprKind::Add ||
        part.getKind() == AffineExprKind::Mul)
      return WalkResult::advance();
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    return WalkResult(success(!divisor || divisor.getValue() > 0));
  };
  return expr.walk(check).wasInterrupted();
}

} // namespace mlir::swz
