//===- MaskedLoads.cpp - Loads under a constant mask ----------------------===//

#include "Target/Serializer/MaskedLoads.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace mlir::swz {

static void splitMaskedLoad(llvm::IntrinsicInst *load, llvm::Constant *mask) {
  llvm::IRBuilder<> b(load);
  auto *type = llvm::cast<llvm::FixedVectorType>(load->getType());
  llvm::Type *element = type->getElementType();
  uint64_t bytes = load->getDataLayout().getTypeAllocSize(element);
  llvm::Value *result = load->getArgOperand(2);
  for (unsigned index = 0; index < type->getNumElements(); ++index) {
    if (!mask->getAggregateElement(index)->isOneValue())
      continue;
    llvm::Value *address =
        b.CreateConstGEP1_32(element, load->getArgOperand(0), index);
    llvm::Align alignment = llvm::commonAlignment(
        load->getParamAlign(0).valueOrOne(), index * bytes);
    result = b.CreateInsertElement(
        result, b.CreateAlignedLoad(element, address, alignment), index);
  }
  load->replaceAllUsesWith(result);
  load->eraseFromParent();
}

void splitMaskedLoads(llvm::Module &code) {
  for (llvm::Function &function : code)
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      auto *load = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (!load || load->getIntrinsicID() != llvm::Intrinsic::masked_load)
        continue;
      if (auto *mask = llvm::dyn_cast<llvm::Constant>(load->getArgOperand(1));
          mask && !llvm::isa<llvm::ConstantExpr>(mask))
        splitMaskedLoad(load, mask);
    }
}

} // namespace mlir::swz
