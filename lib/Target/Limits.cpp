//===- Limits.cpp - Valid IR that the back end cannot take ----------------===//
//
// Upstream's conversions and LLVM crash or run without end on these.
//
//===----------------------------------------------------------------------===//

#include "IR/MemRefs.h"
#include "Target/Stages.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/IntegerSet.h"

namespace mlir::swz {

static constexpr unsigned kMaxIntegerBits = 1024;
static constexpr int64_t kMaxRow = 4096;
/// LLVM takes cubic time over a masked access. A thread has 255 registers.
static constexpr int64_t kMaxMaskedRow = 256;

static bool hasBadDivisor(ArrayRef<AffineExpr> exprs) {
  auto check = [](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul)
      return WalkResult::advance();
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    return WalkResult(success(!divisor || divisor.getValue() > 0));
  };
  return llvm::any_of(exprs, [&](AffineExpr expr) {
    return expr.walk(check).wasInterrupted();
  });
}

LogicalResult checkLimits(gpu::GPUModuleOp module) {
  Operation *current = nullptr;
  auto checkDivisors = [&](ArrayRef<AffineExpr> exprs) -> WalkResult {
    if (hasBadDivisor(exprs))
      return emitError(current->getLoc())
             << "an affine expression must divide by a positive number";
    return success();
  };
  AttrTypeWalker walker;
  walker.addWalk([&](AffineMapAttr map) {
    return checkDivisors(map.getValue().getResults());
  });
  walker.addWalk([&](IntegerSetAttr set) {
    return checkDivisors(set.getValue().getConstraints());
  });
  walker.addWalk([&](Type type) -> WalkResult {
    auto integer = dyn_cast<IntegerType>(type);
    if (type.isF80() || (integer && (!integer.getWidth() ||
                                     integer.getWidth() > kMaxIntegerBits)))
      return emitError(current->getLoc()) << "a GPU has no type " << type;
    if (auto vector = dyn_cast<VectorType>(type);
        vector &&
        (vector.isScalable() || countElements(vector) > kMaxVectorElements ||
         getRowLength(vector) > kMaxRow))
      return emitError(current->getLoc())
             << "a vector on a GPU has a fixed size of at most "
             << kMaxVectorElements << " elements in rows of at most " << kMaxRow
             << ", but this one is " << type;
    return success();
  });

  auto isBad = [&](auto element) {
    return walker.walk(element).wasInterrupted();
  };
  WalkResult result = module.walk<WalkOrder::PreOrder>([&](Operation *op)
                                                           -> WalkResult {
    current = op;
    if (isa<vector::MaskedLoadOp, vector::MaskedStoreOp>(op) &&
        getRowLength(cast<VectorType>(op->getOperands().back().getType())) >
            kMaxMaskedRow)
      return emitError(op->getLoc())
             << "a masked or out-of-bounds access on a GPU has rows of at most "
             << kMaxMaskedRow << " elements; use a loop";
    SmallVector<Type> types(op->getResultTypes());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::append_range(types, block.getArgumentTypes());
    return failure(llvm::any_of(types, isBad) ||
                   isBad(op->getAttrDictionary()));
  });
  return failure(result.wasInterrupted());
}

} // namespace mlir::swz
