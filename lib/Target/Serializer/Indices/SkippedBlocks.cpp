//===- SkippedBlocks.cpp - Branches that most warps do not take -----------===//
//
// In a reduction tree, each level has half the threads of the one before. What
// is computed inside a level's branch costs the other warps nothing. Before the
// branch, it costs all of them an instruction, and perhaps a register.
//
//===----------------------------------------------------------------------===//

#include "Target/Serializer/Indices/Rewrites.h"
#include "swz/Layout/BankModel.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

namespace mlir::swz::indices {

llvm::DenseSet<const BasicBlock *>
findSkippedBlocks(const AnalyzedFunction &code) {
  llvm::DenseSet<const BasicBlock *> skipped;
  for (Instruction &op : llvm::instructions(code.function)) {
    auto *id = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
    if (!id ||
        id->getIntrinsicID() != llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x)
      continue;
    auto countWarps = [](const ConstantRange &ids) {
      return ids.getUnsignedMax().getZExtValue() / kWarpLanes -
             ids.getUnsignedMin().getZExtValue() / kWarpLanes + 1;
    };
    uint64_t warps = countWarps(code.ranges.get(id));
    for (BasicBlock &block : code.function)
      if (2 * countWarps(code.ranges.get(id, block.getTerminator())) <= warps)
        skipped.insert(&block);
  }
  return skipped;
}

void pinArithmetic(const AnalyzedFunction &code) {
  llvm::DenseSet<const BasicBlock *> skipped = findSkippedBlocks(code);
  llvm::SmallVector<Instruction *> movable;
  llvm::DenseMap<std::tuple<unsigned, Value *, Value *>, int> counts;
  auto getKey = [](Instruction *op) {
    return std::tuple{op->getOpcode(), op->getOperand(0), op->getOperand(1)};
  };
  for (Instruction &op : llvm::instructions(code.function))
    if (op.isBinaryOp() && op.getType()->isIntegerTy(kWordBits) &&
        skipped.contains(op.getParent()) &&
        llvm::all_of(op.operands(), [&](Value *operand) {
          auto *source = llvm::dyn_cast<Instruction>(operand);
          return !source || source->getParent() != op.getParent();
        })) {
      movable.push_back(&op);
      ++counts[getKey(&op)];
    }
  llvm::erase_if(movable,
                 [&](Instruction *op) { return counts[getKey(op)] == 1; });

  // Each block gets a copy of the operand that LLVM cannot see through.
  llvm::DenseMap<std::pair<BasicBlock *, Value *>, Value *> copies;
  for (Instruction *op : movable) {
    Value *&copy = copies[{op->getParent(), op->getOperand(0)}];
    if (!copy) {
      auto *type = llvm::FunctionType::get(op->getType(), op->getType(),
                                           /*isVarArg=*/false);
      llvm::CallInst *move = llvm::IRBuilder<>(op).CreateCall(
          llvm::InlineAsm::get(type, "mov.b32 $0, $1;", "=r,r",
                               /*hasSideEffects=*/false),
          op->getOperand(0));
      move->setDoesNotAccessMemory();
      copy = move;
    }
    op->setOperand(0, copy);
  }
}

} // namespace mlir::swz::indices
