//===- Ranges.cpp - The interval of each integer --------------------------===//

#include "Target/Serializer/Indices/Ranges.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

namespace mlir::swz::indices {

using llvm::APInt;

/// The smallest signed interval around `range`.
static ConstantRange getSignedHull(const ConstantRange &range) {
  return range.isSignWrappedSet() ? ConstantRange::getFull(range.getBitWidth())
                                  : range;
}

static ConstantRange intersect(const ConstantRange &a, const ConstantRange &b) {
  return getSignedHull(a.intersectWith(b, ConstantRange::Signed));
}

static ConstantRange unite(const ConstantRange &a, const ConstantRange &b) {
  return getSignedHull(a.unionWith(b, ConstantRange::Signed));
}

/// Moves each end in which `grown` exceeds `old` to the next of a few limits,
/// so that a loop's range stops growing after a few rounds.
static ConstantRange widen(const ConstantRange &old,
                           const ConstantRange &grown) {
  unsigned width = old.getBitWidth();
  auto getLimit = [&](const APInt &end) {
    for (unsigned bits : {1, 17, 25, 30, 33})
      if (bits < width && end.getSignificantBits() <= bits)
        return bits;
    return width;
  };
  APInt least = grown.getSignedMin(), most = grown.getSignedMax();
  if (least != old.getSignedMin())
    least = least.isNegative()
                ? APInt::getSignedMinValue(getLimit(least)).sext(width)
                : APInt::getZero(width);
  if (most != old.getSignedMax())
    most = most.isNegative()
               ? APInt::getAllOnes(width)
               : APInt::getSignedMaxValue(getLimit(most)).sext(width);
  return ConstantRange::getNonEmpty(least, most + 1);
}

Ranges::Ranges(llvm::Function &function, const llvm::DominatorTree &dominators,
               llvm::ScalarEvolution &evolution)
    : dominators(dominators) {
  llvm::SmallVector<Instruction *> integers;
  for (BasicBlock *block :
       llvm::ReversePostOrderTraversal<llvm::Function *>(&function)) {
    for (Instruction &op : *block)
      if (auto *type = llvm::dyn_cast<llvm::IntegerType>(op.getType())) {
        integers.push_back(&op);
        ranges.try_emplace(&op, ConstantRange::getEmpty(type->getBitWidth()));
      }
    auto *branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (branch && branch->isConditional() &&
        branch->getSuccessor(0) != branch->getSuccessor(1))
      for (unsigned side : {0, 1})
        addConditions(branch->getCondition(), side == 0,
                      {block, branch->getSuccessor(side)});
  }

  // Ranges start empty and grow. Only a phi can close a cycle, so widening the
  // phis ends the iteration.
  constexpr int kRoundsBeforeWidening = 3, kNarrowingRounds = 2;
  llvm::DenseMap<Instruction *, int> growths;
  auto update = [&](Instruction *op, bool grows) {
    ConstantRange range = compute(*op), &old = ranges.find(op)->second;
    if (llvm::isa<llvm::PHINode>(op)) {
      ConstantRange evolved = evolution.getSignedRange(evolution.getSCEV(op));
      range = intersect(range, evolved);
      if (grows)
        range = unite(range, old);
      if (grows && range != old && ++growths[op] > kRoundsBeforeWidening)
        range = unite(range, intersect(widen(old, range), evolved));
    }
    return std::exchange(old, range) != range;
  };
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (Instruction *op : integers)
      hasChanged |= update(op, /*grows=*/true);
  // The ranges now hold, and so does whatever follows from them.
  for (int round = 0; round < kNarrowingRounds && !growths.empty(); ++round)
    for (Instruction *op : integers)
      update(op, /*grows=*/false);
}

void Ranges::addConditions(Value *condition, bool holds,
                           llvm::BasicBlockEdge edge, int depth) {
  using namespace llvm::PatternMatch;
  constexpr int kMaxDepth = 4;
  Value *lhs = nullptr, *rhs = nullptr;
  if (depth < kMaxDepth &&
      (holds ? match(condition, m_LogicalAnd(m_Value(lhs), m_Value(rhs)))
             : match(condition, m_LogicalOr(m_Value(lhs), m_Value(rhs))))) {
    addConditions(lhs, holds, edge, depth + 1);
    addConditions(rhs, holds, edge, depth + 1);
  }
  auto *compare = llvm::dyn_cast<llvm::ICmpInst>(condition);
  if (!compare || !compare->getOperand(0)->getType()->isIntegerTy())
    return;
  llvm::CmpInst::Predicate predicate =
      holds ? compare->getPredicate() : compare->getInversePredicate();
  for (unsigned side : {0, 1}) {
    if (Value *value = compare->getOperand(side);
        !llvm::isa<llvm::Constant>(value))
      conditions[value].push_back(
          {edge, predicate, compare->getOperand(1 - side)});
    predicate = llvm::CmpInst::getSwappedPredicate(predicate);
  }
}

/// Empty for a value that the iteration has not reached.
ConstantRange Ranges::lookUp(const Value *value) const {
  if (auto found = ranges.find(value); found != ranges.end())
    return found->second;
  if (auto *constant = llvm::dyn_cast<llvm::ConstantInt>(value))
    return constant->getValue();
  return ConstantRange::getFull(value->getType()->getIntegerBitWidth());
}

/// The range of `value` under the conditions of the edges that are taken.
ConstantRange Ranges::restrict(
    const Value *value,
    llvm::function_ref<bool(llvm::BasicBlockEdge)> isTaken) const {
  auto applyConditions = [&](const Value *each) {
    ConstantRange range = lookUp(each);
    if (auto found = conditions.find(each); found != conditions.end())
      for (const Condition &condition : found->second)
        if (isTaken(condition.edge))
          range = intersect(range,
                            ConstantRange::makeAllowedICmpRegion(
                                condition.predicate, lookUp(condition.other)));
    return range;
  };
  // LLVM often tests `i` in place of `i + step`.
  using namespace llvm::PatternMatch;
  const Value *source = nullptr;
  const APInt *step = nullptr;
  if (!match(value, m_AddLike(m_Value(source), m_APInt(step))))
    return applyConditions(value);
  return intersect(applyConditions(value), applyConditions(source).add(*step));
}

ConstantRange Ranges::compute(Instruction &op) const {
  auto getOperand = [&](unsigned number) {
    const llvm::Use &use = op.getOperandUse(number);
    return restrict(use, [&](llvm::BasicBlockEdge edge) {
      return dominators.dominates(edge, use);
    });
  };
  unsigned width = op.getType()->getIntegerBitWidth();
  ConstantRange range = ConstantRange::getEmpty(width);
  if (auto *phi = llvm::dyn_cast<llvm::PHINode>(&op)) {
    for (unsigned number = 0; number < phi->getNumOperands(); ++number)
      range = unite(range, getOperand(number));
    return range;
  }
  bool hasIntegerOperands =
      op.getNumOperands() && op.getOperand(0)->getType()->isIntegerTy();
  auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
  auto *binary = llvm::dyn_cast<llvm::BinaryOperator>(&op);
  auto *compare = llvm::dyn_cast<llvm::ICmpInst>(&op);
  if (binary) {
    auto *flagged = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&op);
    range = flagged
                ? getOperand(0).overflowingBinaryOp(binary->getOpcode(),
                                                    getOperand(1),
                                                    flagged->getNoWrapKind())
                : getOperand(0).binaryOp(binary->getOpcode(), getOperand(1));
    if (auto *bitwise = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&op);
        bitwise && bitwise->isDisjoint())
      range = intersect(range, getOperand(0).add(getOperand(1)));
  } else if (llvm::isa<llvm::CastInst>(op) && hasIntegerOperands) {
    range =
        getOperand(0).castOp(llvm::cast<llvm::CastInst>(op).getOpcode(), width);
  } else if (llvm::isa<llvm::SelectInst>(op)) {
    ConstantRange condition = getOperand(0);
    for (unsigned side : {1, 2})
      if (condition.contains(APInt(1, side == 1)))
        range = unite(range, getOperand(side));
  } else if (compare && hasIntegerOperands) {
    ConstantRange lhs = getOperand(0), rhs = getOperand(1);
    if (!lhs.icmp(compare->getInversePredicate(), rhs))
      range = unite(range, APInt(1, 1));
    if (!lhs.icmp(compare->getPredicate(), rhs))
      range = unite(range, APInt(1, 0));
  } else if (intrinsic &&
             ConstantRange::isIntrinsicSupported(intrinsic->getIntrinsicID())) {
    auto operands =
        llvm::map_to_vector<2>(llvm::seq(intrinsic->arg_size()), getOperand);
    if (llvm::none_of(operands, std::mem_fn(&ConstantRange::isEmptySet)))
      range = ConstantRange::intrinsic(intrinsic->getIntrinsicID(), operands);
  } else if (llvm::isa<llvm::FreezeInst>(op)) {
    // Its operand's range says nothing about frozen poison.
    range = ConstantRange::getFull(width);
  } else {
    range = llvm::computeConstantRange(&op, /*ForSigned=*/true);
  }
  return getSignedHull(range);
}

/// An empty range is that of dead code or of poison, which is best left alone.
static ConstantRange fillIfEmpty(const ConstantRange &range) {
  return range.isEmptySet() ? ConstantRange::getFull(range.getBitWidth())
                            : range;
}

ConstantRange Ranges::get(const Value *value) const {
  return fillIfEmpty(lookUp(value));
}

ConstantRange Ranges::get(const Value *value, const Instruction *user) const {
  ConstantRange range = restrict(value, [&](llvm::BasicBlockEdge edge) {
    return dominators.dominates(edge, user->getParent());
  });
  return range.isEmptySet() ? get(value) : range;
}

} // namespace mlir::swz::indices
