//===- Narrowing.cpp - 64-bit integers that fit 32 bits -------------------===//

#include "Target/Serializer/Indices/Rewrites.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

namespace mlir::swz::indices {

namespace {

/// Builds 32-bit copies of instructions. The originals stay until all copies
/// exist, since only they have ranges.
class Narrower {
public:
  explicit Narrower(const AnalyzedFunction &code)
      : code(code), ranges(code.ranges),
        word(Type::getInt32Ty(code.function.getContext())) {}

  void run();

private:
  bool canCopy(const Instruction &op) const;
  Value *copy(Instruction &op);
  Value *getLowWord(Value *value);

  const AnalyzedFunction &code;
  const Ranges &ranges;
  Type *word;
  llvm::DenseMap<Value *, Value *> lowWords;
};

} // namespace

static bool isWide(const Value *value) {
  return value->getType()->isIntegerTy(2 * kWordBits);
}

/// Whether `op` gives the same number when it runs on the low words of its wide
/// operands.
bool Narrower::canCopy(const Instruction &op) const {
  auto getRange = [&](unsigned number) {
    return ranges.get(op.getOperand(number), &op);
  };
  auto isNatural = [&](unsigned number) {
    return fits(getRange(number)) && getRange(number).isAllNonNegative();
  };
  auto isShortShift = [&] {
    return getRange(1).getUnsignedMax().ult(kWordBits);
  };
  // Extending with the sign keeps both the signed and the unsigned order.
  if (llvm::isa<llvm::ICmpInst, llvm::MinMaxIntrinsic>(op))
    return isWide(op.getOperand(0)) && fits(getRange(0)) && fits(getRange(1));
  if (!isWide(&op) || !fits(ranges.get(&op)))
    return false;
  switch (op.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::Select:
    return true;
  case Instruction::PHI:
    // A loop with a wide increment is better left wide.
    return llvm::all_of(op.operands(), [&](const Value *incoming) {
      return fits(ranges.get(incoming));
    });
  case Instruction::Call: {
    auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
    return intrinsic &&
           intrinsic->getIntrinsicID() == llvm::Intrinsic::usub_sat &&
           isNatural(0) && isNatural(1);
  }
  case Instruction::Shl:
    return isShortShift();
  case Instruction::LShr:
    return isNatural(0) && isShortShift();
  case Instruction::AShr:
    return fits(getRange(0)) && isShortShift();
  case Instruction::UDiv:
  case Instruction::URem:
  case Instruction::SDiv:
  case Instruction::SRem:
    return isNatural(0) && isNatural(1);
  default:
    return false;
  }
}

Value *Narrower::copy(Instruction &op) {
  if (auto *phi = llvm::dyn_cast<llvm::PHINode>(&op))
    return llvm::IRBuilder<>(phi).CreatePHI(word, phi->getNumOperands());
  auto getOperand = [&](unsigned number) {
    return getLowWord(op.getOperand(number));
  };
  bool isSelect = llvm::isa<llvm::SelectInst>(op);
  Value *lhs = getOperand(isSelect), *rhs = getOperand(isSelect + 1);
  llvm::IRBuilder<> b(&op);
  if (isSelect)
    return b.CreateSelect(op.getOperand(0), lhs, rhs);
  if (auto *compare = llvm::dyn_cast<llvm::ICmpInst>(&op))
    return b.CreateICmp(compare->getPredicate(), lhs, rhs);
  if (auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&op))
    return b.CreateBinaryIntrinsic(intrinsic->getIntrinsicID(), lhs, rhs);

  // An add, unlike an OR, fuses with a shift.
  auto opcode = static_cast<Instruction::BinaryOps>(op.getOpcode());
  if (auto *bitwise = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&op);
      bitwise && bitwise->isDisjoint())
    opcode = Instruction::Add;
  Instruction *result =
      b.Insert(llvm::BinaryOperator::Create(opcode, lhs, rhs));
  ConstantRange left = ranges.get(op.getOperand(0), &op),
                right = ranges.get(op.getOperand(1), &op);
  if (llvm::isa<llvm::OverflowingBinaryOperator>(result) && fits(left) &&
      fits(right)) {
    result->setHasNoSignedWrap();
    result->setHasNoUnsignedWrap(left.isAllNonNegative() &&
                                 right.isAllNonNegative() &&
                                 ranges.get(&op).isAllNonNegative());
  }
  return result;
}

Value *Narrower::getLowWord(Value *value) {
  if (Value *known = lowWords.lookup(value))
    return known;
  auto *op = llvm::dyn_cast<Instruction>(value);
  if (op && canCopy(*op)) {
    Value *result = copy(*op);
    return lowWords[value] = result;
  }
  llvm::IRBuilder<> b(value->getContext());
  b.SetInsertPoint(op ? *op->getInsertionPointAfterDef()
                      : code.function.getEntryBlock().getFirstInsertionPt());
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value))
    return lowWords[value] = b.CreateIntCast(op->getOperand(0), word,
                                             llvm::isa<llvm::SExtInst>(value));
  return lowWords[value] = b.CreateTrunc(value, word);
}

void Narrower::run() {
  llvm::SmallVector<Instruction *> copyable, truncations;
  for (BasicBlock *block :
       llvm::ReversePostOrderTraversal<llvm::Function *>(&code.function))
    for (Instruction &op : *block)
      if (canCopy(op))
        copyable.push_back(&op);
      else if (llvm::isa<llvm::TruncInst>(op) && isWide(op.getOperand(0)) &&
               op.getType()->getIntegerBitWidth() <= kWordBits)
        truncations.push_back(&op);
  // A product of 32-bit numbers fuses with a 64-bit add. So it is narrowed only
  // for the sake of a narrow user.
  for (Instruction *op : copyable)
    if (op->getOpcode() != Instruction::Mul &&
        op->getOpcode() != Instruction::Shl)
      getLowWord(op);
  for (Instruction *op : copyable)
    if (auto *phi = llvm::dyn_cast<llvm::PHINode>(op))
      for (auto [incoming, block] :
           llvm::zip_equal(phi->incoming_values(), phi->blocks())) {
        Value *low = getLowWord(incoming);
        llvm::cast<llvm::PHINode>(lowWords[phi])->addIncoming(low, block);
      }
  for (Instruction *op : truncations)
    getLowWord(op->getOperand(0));

  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (Instruction *op : truncations) {
    op->replaceAllUsesWith(llvm::IRBuilder<>(op).CreateTrunc(
        getLowWord(op->getOperand(0)), op->getType()));
    replaced.emplace_back(op);
  }
  for (Instruction *op : copyable) {
    Value *low = lowWords.lookup(op);
    if (!low)
      continue;
    llvm::IRBuilder<> b(op->getParent(), *op->getInsertionPointAfterDef());
    op->replaceAllUsesWith(ranges.get(op).isAllNonNegative()
                               ? b.CreateZExt(low, op->getType(), "", true)
                               : b.CreateSExt(low, op->getType()));
    replaced.emplace_back(op);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

void narrowIntegers(const AnalyzedFunction &code) { Narrower(code).run(); }

} // namespace mlir::swz::indices
