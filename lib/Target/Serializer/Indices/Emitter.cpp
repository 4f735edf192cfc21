//===- Emitter.cpp - Shared 32-bit arithmetic -----------------------------===//

#include "Target/Serializer/Indices/Emitter.h"

namespace mlir::swz::indices {

unsigned Emitter::getDepth(const Value *value) const {
  auto *op = llvm::dyn_cast_if_present<Instruction>(value);
  llvm::Loop *loop = op ? code.loops.getLoopFor(user->getParent()) : nullptr;
  while (loop && !loop->contains(op))
    loop = loop->getParentLoop();
  return loop ? loop->getLoopDepth() : 0;
}

/// Whether `block` is the short body of an `if` without an `else`. If it holds
/// little but its accesses, `ptxas` predicates them in place of a branch.
static bool isShortBranch(BasicBlock *block) {
  constexpr int kMaxAccesses = 4;
  BasicBlock *before = block->getSinglePredecessor(),
             *after = block->getSingleSuccessor();
  return before && after &&
         llvm::is_contained(llvm::successors(before), after) &&
         llvm::count_if(*block, [](Instruction &op) {
           return op.mayReadOrWriteMemory();
         }) <= kMaxAccesses;
}

Value *Emitter::find(const Key &key) const {
  if (auto found = built.find(key); found != built.end())
    for (Value *value : llvm::reverse(found->second))
      if (isAvailable(value))
        return value;
  return nullptr;
}

Value *Emitter::build(const Key &key,
                      llvm::function_ref<Value *(llvm::IRBuilder<> &)> create) {
  if (Value *value = find(key))
    return value;
  auto canMoveTo = [&](BasicBlock *block) {
    return llvm::all_of(
        std::array{std::get<2>(key), std::get<3>(key), std::get<4>(key)},
        [&](Value *operand) {
          return !operand ||
                 code.dominators.dominates(operand, block->getTerminator());
        });
  };
  Instruction *next = user;
  if (BasicBlock *block = user->getParent();
      isShortBranch(block) && !skipped.contains(block) &&
      canMoveTo(block->getSinglePredecessor()))
    next = block->getSinglePredecessor()->getTerminator();
  for (llvm::Loop *loop = code.loops.getLoopFor(user->getParent()); loop;
       loop = loop->getParentLoop()) {
    BasicBlock *before =
        code.dominators[loop->getHeader()]->getIDom()->getBlock();
    if (!canMoveTo(before))
      break;
    // The block before a loop can be the last one of another loop.
    if (llvm::Loop *other = code.loops.getLoopFor(before);
        other && !other->contains(user))
      continue;
    next = before->getTerminator();
  }
  llvm::IRBuilder<> b(next);
  return built[key].emplace_back(create(b));
}

Value *Emitter::getWord(uint32_t number) const {
  return llvm::ConstantInt::get(Type::getInt32Ty(user->getContext()), number);
}

Value *Emitter::find(Instruction::BinaryOps op, Value *lhs, Value *rhs) const {
  if (!lhs)
    return rhs;
  if (rhs == llvm::ConstantExpr::getBinOpIdentity(op, lhs->getType(),
                                                  /*AllowRHSConstant=*/true))
    return lhs;
  return find({op, 0, lhs, rhs, nullptr});
}

Value *Emitter::get(Instruction::BinaryOps op, Value *lhs, Value *rhs) {
  if (Value *known = find(op, lhs, rhs))
    return known;
  return build({op, 0, lhs, rhs, nullptr}, [&](llvm::IRBuilder<> &b) {
    return b.CreateBinOp(op, lhs, rhs);
  });
}

Value *Emitter::multiply(Value *word, uint32_t factor) {
  return llvm::isPowerOf2_32(factor)
             ? get(Instruction::Shl, word, getWord(llvm::Log2_32(factor)))
             : get(Instruction::Mul, word, getWord(factor));
}

Value *Emitter::resize(Value *value, unsigned bits, bool isSigned) {
  unsigned width = value->getType()->getIntegerBitWidth();
  if (width == bits)
    return value;
  return build(
      {isSigned && width < bits ? Instruction::SExt : Instruction::ZExt, bits,
       value, nullptr, nullptr},
      [&](llvm::IRBuilder<> &b) {
        return b.CreateIntCast(value, b.getIntNTy(bits), isSigned);
      });
}

Value *Emitter::reverseBits(Value *word) {
  return build({Instruction::Call, 0, word, nullptr, nullptr},
               [&](llvm::IRBuilder<> &b) {
                 return b.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse,
                                               word);
               });
}

Value *Emitter::selectByBit(Value *word, unsigned bit, Value *ifSet,
                            Value *ifClear) {
  // The back end would turn a test for a set bit into a shift and a test.
  return build({Instruction::Select, bit, word, ifSet, ifClear},
               [&](llvm::IRBuilder<> &b) {
                 return b.CreateSelect(
                     b.CreateIsNull(b.CreateAnd(word, uint64_t{1} << bit)),
                     ifClear, ifSet);
               });
}

Value *Emitter::advance(Value *base, Value *index, uint64_t scale) {
  return build({Instruction::GetElementPtr, scale, base, index, nullptr},
               [&](llvm::IRBuilder<> &b) {
                 return b.CreateGEP(llvm::ArrayType::get(b.getInt8Ty(), scale),
                                    base, index);
               });
}

} // namespace mlir::swz::indices
