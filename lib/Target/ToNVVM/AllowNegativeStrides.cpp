//===- AllowNegativeStrides.cpp - The swz-allow-negative-strides pass -----===//

#include "IR/MemRefs.h"
#include "Target/Passes.h"
#include "mlir/IR/Matchers.h"

namespace mlir::swz {

#define GEN_PASS_DEF_ALLOWNEGATIVESTRIDESPASS
#include "Target/Passes.h.inc"

/// Whether `offset`, a sum of indices times strides, may have a negative
/// stride. This removes `nuw` from the ops that depend on such a stride, and
/// with `hasNegativeIndices` from all its ops.
static bool allowNegativeOffset(RewriterBase &rewriter, Value offset,
                                bool hasNegativeIndices) {
  auto allow = [&](auto op, bool hasNegativeStride) {
    if (hasNegativeStride || hasNegativeIndices)
      rewriter.modifyOpInPlace(op, [&] {
        op.setOverflowFlags(LLVM::bitEnumClear(
            op.getOverflowFlags(), LLVM::IntegerOverflowFlags::nuw));
      });
    return hasNegativeStride;
  };
  if (auto sum = offset.getDefiningOp<LLVM::AddOp>();
      sum && sum.hasNoUnsignedWrap()) {
    bool left = allowNegativeOffset(rewriter, sum.getLhs(), hasNegativeIndices);
    bool right =
        allowNegativeOffset(rewriter, sum.getRhs(), hasNegativeIndices);
    return allow(sum, left || right);
  }
  auto product = offset.getDefiningOp<LLVM::MulOp>();
  APInt stride;
  return product && product.hasNoUnsignedWrap() &&
         allow(product,
               !matchPattern(product.getRhs(), m_ConstantInt(&stride)) ||
                   stride.isNegative());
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
      // Under an encoding, column -1 is the last of the row before. A plain
      // shared buffer has to agree with that.
      auto pointer = dyn_cast<LLVM::LLVMPointerType>(address.getType());
      bool isShared = pointer && pointer.getAddressSpace() == kSharedSpace;
      if (flags == address.getNoWrapFlags() ||
          address.getDynamicIndices().size() != 1 ||
          !allowNegativeOffset(rewriter, address.getDynamicIndices().front(),
                               isShared))
        return;
      rewriter.modifyOpInPlace(address, [&] { address.setNoWrapFlags(flags); });
      ++numAddresses;
    });
  }
};

} // namespace

} // namespace mlir::swz
