//===- CompareExchange.cpp - Sorting two integers either way --------------===//

#include "Target/Serializer/CompareExchange.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

namespace mlir::swz {

/// Whether `select` and one other select, by the same condition, are all that
/// uses a minimum and a maximum of the same integers.
static bool isCompareExchange(llvm::SelectInst &select) {
  auto *first = llvm::dyn_cast<llvm::MinMaxIntrinsic>(select.getTrueValue());
  auto *second = llvm::dyn_cast<llvm::MinMaxIntrinsic>(select.getFalseValue());
  if (!first || !second || !select.getType()->isIntegerTy() ||
      first->getPredicate() !=
          llvm::CmpInst::getSwappedPredicate(second->getPredicate()) ||
      first->getLHS() != second->getLHS() ||
      first->getRHS() != second->getRHS() || !first->hasNUses(2) ||
      !second->hasNUses(2))
    return false;
  return llvm::any_of(first->users(), [&](llvm::User *user) {
    auto *other = llvm::dyn_cast<llvm::SelectInst>(user);
    return other && other->getCondition() == select.getCondition() &&
           other->getTrueValue() == second && other->getFalseValue() == first;
  });
}

void fuseCompareExchanges(llvm::Module &module) {
  for (llvm::Function &function : module) {
    llvm::SmallVector<llvm::WeakTrackingVH> replaced;
    for (llvm::Instruction &op : llvm::instructions(function)) {
      auto *select = llvm::dyn_cast<llvm::SelectInst>(&op);
      if (!select || !isCompareExchange(*select))
        continue;
      // The two selects get equal conditions, which the back end merges.
      auto *extreme = llvm::cast<llvm::MinMaxIntrinsic>(select->getTrueValue());
      llvm::Value *lhs = extreme->getLHS(), *rhs = extreme->getRHS();
      llvm::IRBuilder<> b(select);
      llvm::Value *swaps = b.CreateXor(
          b.CreateICmp(extreme->isSigned() ? llvm::CmpInst::ICMP_SLT
                                           : llvm::CmpInst::ICMP_ULT,
                       lhs, rhs),
          select->getCondition());
      if (llvm::ICmpInst::isGT(extreme->getPredicate()))
        std::swap(lhs, rhs);
      select->replaceAllUsesWith(b.CreateSelect(swaps, rhs, lhs));
      replaced.emplace_back(select);
    }
    llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
  }
}

} // namespace mlir::swz
