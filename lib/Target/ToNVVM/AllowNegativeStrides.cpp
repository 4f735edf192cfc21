//===- AllowNegativeStrides.cpp - The swz-allow-negative-strides pass -----===//

#include "Target/Passes.h"
#include "mlir/IR/Matchers.h"

namespace mlir::swz {

#define GEN_PASS_DEF_ALLOWNEGATIVESTRIDESPASS
#include "Target/Passes.h.inc"

/// Whether `offset`, a sum of indices times strides, may have a negative
/// stride. If so, this removes `nuw` from the ops that depend on that stride.
static bool allowNegativeOffset(RewriterBase &rewriter, Value offset) {
  auto allow = [&](auto op) {
    rewriter.modifyOpInPlace(op, [&] {
      op.setOverflowFlags(LLVM::bitEnumClear(op.getOverflowFlags(),
                                             LLVM::IntegerOverflowFlags::nuw));
    });
    return true;
  };
  if (auto sum = offset.getDefiningOp<LLVM::AddOp>();
      sum && sum.hasNoUnsignedWrap()) {
    bool left = allowNegativeOffset(rewriter, sum.getLhs());
    bool right = allowNegativeOffset(rewriter, sum.getRhs());
    return (left || right) && allow(sum);
  }
  auto product = offset.getDefiningOp<LLVM::MulOp>();
  APInt stride;
  return product && product.hasNoUnsignedWrap() &&
         (!matchPattern(product.getRhs(), m_ConstantInt(&stride)) ||
          stride.isNegative()) &&
         allow(product);
}

namespace {

/// Each access must still have arithmetic of its own, so this runs before CSE.
struct AllowNegativeStridesPass
    : impl::AllowNegativeStridesPassBase<AllowNegativeStridesPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](LLVM::GEPOp address) {
      LLVM::GEPNoWrapFlags flags = LLVM::bitEnumClear(
          address.getNoWrapFlags(), LLVM::GEPNoWrapFlags::nuw);
      if (flags == address.getNoWrapFlags() ||
          address.getDynamicIndices().size() != 1 ||
          !allowNegativeOffset(rewriter, address.getDynamicIndices().front()))
        return;
      rewriter.modifyOpInPlace(address, [&] { address.setNoWrapFlags(flags); });
      ++numAddresses;
    });
  }
};

} // namespace

} // namespace mlir::swz
