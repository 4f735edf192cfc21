//===- IndexScaling.cpp - Sharing the shift from indices to bytes ---------===//

#include "Target/Serializer/IndexScaling.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace mlir::swz {

namespace {

/// The address of element `stem ^ flips` of a shared array.
struct Element {
  GetElementPtrInst *address;
  uint64_t flips;
};
/// A 32-bit index, and the logarithm of the size of the elements it counts.
using Stem = std::pair<Instruction *, unsigned>;
using Families = MapVector<Stem, SmallVector<Element, 2>>;

} // namespace

static void addToFamily(GetElementPtrInst *address, Families &families) {
  Instruction *index = nullptr;
  if (address->getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED ||
      !isa<Constant>(address->getPointerOperand()) ||
      address->getNumIndices() != 1 ||
      !match(address->getOperand(1), m_ZExt(m_Instruction(index))) ||
      !index->getType()->isIntegerTy(32))
    return;
  uint64_t bytes = address->getDataLayout().getTypeAllocSize(
      address->getSourceElementType());
  if (bytes < 2 || !isPowerOf2_64(bytes))
    return;
  Instruction *stem = nullptr;
  uint64_t flips = 0;
  if (!match(index, m_OneUse(m_Xor(m_Instruction(stem),
                                   PatternMatch::m_ConstantInt(flips)))))
    stem = index;
  families[{stem, Log2_64(bytes)}].push_back({address, flips});
}

void shareIndexScaling(Module &module) {
  Families families;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
        addToFamily(address, families);

  IRBuilder<> b(module.getContext());
  SmallVector<WeakTrackingVH> replaced;
  for (const auto &[stem, elements] : families) {
    auto [index, shift] = stem;
    auto afterIndex = index->getInsertionPointAfterDef();
    if (!afterIndex || elements.size() < 2 ||
        none_of(elements, [](Element element) { return element.flips; }))
      continue;
    // Shared addresses have 32 bits, so the bits shifted out do not matter.
    b.SetInsertPoint(*afterIndex);
    llvm::Value *bytes = b.CreateShl(index, shift);
    for (auto [address, flips] : elements) {
      b.SetInsertPoint(address);
      llvm::Value *offset =
          flips ? b.CreateXor(bytes, b.getInt32(Lo_32(flips << shift))) : bytes;
      address->replaceAllUsesWith(b.CreatePtrAdd(
          address->getPointerOperand(), b.CreateZExt(offset, b.getInt64Ty())));
      replaced.emplace_back(address);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

} // namespace mlir::swz
