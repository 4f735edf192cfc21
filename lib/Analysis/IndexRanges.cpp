//===- IndexRanges.cpp - Bounds on indices --------------------------------===//

#include "Analysis/IndexRanges.h"

#include "Analysis/Ids.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/IR/InstrTypes.h"

namespace mlir::swz {

using llvm::ConstantRange;

static ConstantRange getSingleton(int64_t value) { return APInt(64, value); }

/// The signed range from `least` to `most`, inclusive.
static ConstantRange getBetween(const APInt &least, const APInt &most) {
  if (least.sgt(most))
    return ConstantRange::getFull(least.getBitWidth());
  return ConstantRange::getNonEmpty(least, most + 1);
}

static ConstantRange computeRange(IntegerOp op, const ConstantRange &lhs,
                                  const ConstantRange &rhs,
                                  unsigned resultWidth = 64) {
  switch (op) {
  case IntegerOp::Add:
    return lhs.add(rhs);
  case IntegerOp::Sub:
    return lhs.sub(rhs);
  case IntegerOp::Mul:
    return lhs.multiply(rhs);
  case IntegerOp::And:
    return lhs.binaryAnd(rhs);
  case IntegerOp::Shl:
    return lhs.shl(rhs);
  case IntegerOp::ShrU:
    return lhs.lshr(rhs);
  case IntegerOp::ShrS:
    return lhs.ashr(rhs);
  case IntegerOp::DivU:
    return lhs.udiv(rhs);
  case IntegerOp::DivS:
    return lhs.sdiv(rhs);
  case IntegerOp::RemU:
    return lhs.urem(rhs);
  case IntegerOp::RemS:
    return lhs.srem(rhs);
  case IntegerOp::FloorDiv:
    if (lhs.isAllNonNegative() && rhs.isAllPositive())
      return lhs.udiv(rhs);
    break;
  case IntegerOp::Mod:
    // The modulus of a negative number is not negative either.
    if (rhs.isAllPositive())
      return (lhs.isAllNonNegative() ? lhs
                                     : ConstantRange::getFull(resultWidth))
          .urem(rhs);
    break;
  case IntegerOp::MinU:
    return lhs.umin(rhs);
  case IntegerOp::MinS:
    return lhs.smin(rhs);
  case IntegerOp::MaxU:
    return lhs.umax(rhs);
  case IntegerOp::MaxS:
    return lhs.smax(rhs);
  case IntegerOp::CastU:
    return lhs.zextOrTrunc(resultWidth);
  case IntegerOp::CastS:
    return lhs.sextOrTrunc(resultWidth);
  default:
    break;
  }
  return ConstantRange::getFull(resultWidth);
}

/// Narrows `range` to the numbers that can have `bits`.
static ConstantRange refine(ConstantRange range, const llvm::KnownBits &bits) {
  range = range.intersectWith(ConstantRange::fromKnownBits(bits, true),
                              ConstantRange::Signed);
  if (range.isEmptySet() || range.isSignWrappedSet())
    return range;
  APInt low = APInt::getLowBitsSet(bits.getBitWidth(),
                                   (bits.Zero | bits.One).countr_one());
  APInt least = range.getSignedMin(), most = range.getSignedMax();
  return getBetween(least + ((bits.One - least) & low),
                    most - ((most - bits.One) & low));
}

/// The innermost block of an `scf.if` around `op`, or null.
static Block *getBranch(Operation *op) {
  for (Operation *parent = op->getParentOp();
       parent && !parent->hasTrait<OpTrait::IsIsolatedFromAbove>();
       op = parent, parent = op->getParentOp())
    if (isa<scf::IfOp>(parent))
      return op->getBlock();
  return nullptr;
}

static llvm::CmpInst::Predicate getPredicate(arith::CmpIOp compare) {
  using llvm::CmpInst;
  // In the order of arith::CmpIPredicate.
  constexpr std::array kPredicates = {CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,
                                      CmpInst::ICMP_SLT, CmpInst::ICMP_SLE,
                                      CmpInst::ICMP_SGT, CmpInst::ICMP_SGE,
                                      CmpInst::ICMP_ULT, CmpInst::ICMP_ULE,
                                      CmpInst::ICMP_UGT, CmpInst::ICMP_UGE};
  return kPredicates[static_cast<size_t>(compare.getPredicate())];
}

/// The values that `value` can have if `condition` is equal to `holds`.
ConstantRange IndexRanges::getAllowed(Value value, Value condition, bool holds,
                                      Block *branch, int depthLeft) {
  ConstantRange allowed =
      ConstantRange::getFull(getIntegerWidth(value.getType()));
  Operation *op = condition.getDefiningOp();
  if (!op || !depthLeft)
    return allowed;
  if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op))
    for (Value part : op->getOperands())
      allowed = allowed.intersectWith(
          getAllowed(value, part, holds, branch, depthLeft - 1),
          ConstantRange::Signed);
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare || !llvm::is_contained(op->getOperands(), value))
    return allowed;
  llvm::CmpInst::Predicate predicate = getPredicate(compare);
  if (!holds)
    predicate = llvm::CmpInst::getInversePredicate(predicate);
  Value other = compare.getRhs();
  if (other == value) {
    other = compare.getLhs();
    predicate = llvm::CmpInst::getSwappedPredicate(predicate);
  }
  return ConstantRange::makeAllowedICmpRegion(predicate, get(other, branch));
}

ConstantRange IndexRanges::get(Value value, Block *branch) {
  // A value has the full range while it is being computed, which breaks cycles.
  constexpr int kMaxDepth = 64, kMaxConditionDepth = 6;
  auto [entry, isNew] = known.try_emplace(
      {value, branch},
      ConstantRange::getFull(getIntegerWidth(value.getType())));
  if (!isNew || depth > kMaxDepth || !isNumber(value.getType()))
    return entry->second;
  ++depth;
  ConstantRange range = compute(value, branch);
  for (Block *side = branch; side; side = getBranch(side->getParentOp())) {
    auto choice = cast<scf::IfOp>(side->getParentOp());
    range = range.intersectWith(getAllowed(value, choice.getCondition(),
                                           side == choice.thenBlock(), branch,
                                           kMaxConditionDepth),
                                ConstantRange::Signed);
  }
  --depth;
  return known.find({value, branch})->second = refine(range, bits.get(value));
}

static ConstantRange
evaluate(AffineExpr expr, unsigned dims,
         function_ref<ConstantRange(unsigned)> getOperand) {
  return foldAffineExpr(
      expr, dims, getSingleton, getOperand,
      [](IntegerOp op, const ConstantRange &lhs, const ConstantRange &rhs) {
        return computeRange(op, lhs, rhs);
      });
}

ConstantRange IndexRanges::get(const AffineForm &form, Block *branch) {
  std::optional<ConstantRange> range;
  for (AffineExpr expr : form.map.getResults()) {
    ConstantRange next =
        evaluate(expr, form.map.getNumDims(), [&](unsigned operand) {
          return get(form.operands[operand], branch).sextOrTrunc(64);
        });
    range = range ? computeRange(form.join, *range, next) : next;
  }
  return range.value_or(ConstantRange::getFull(64));
}

ConstantRange IndexRanges::computeInduction(const LoopBounds &loop,
                                            Block *branch) {
  ConstantRange lower = get(loop.lower, branch),
                upper = get(loop.upper, branch);
  // In an unsigned comparison, a negative bound is a large one.
  if (lower.isEmptySet() || upper.isEmptySet() ||
      upper.getSignedMax().sle(lower.getSignedMin()) ||
      (loop.isUnsigned && !upper.isAllNonNegative()))
    return ConstantRange::getFull(64);
  APInt first = lower.getSignedMin(), last = upper.getSignedMax() - 1;
  if (loop.isUnsigned && first.isNegative())
    first = 0;
  else if (int64_t step = getConstantBound(loop.step).value_or(0);
           step > 0 && lower.isSingleElement())
    last -= (last - first).urem(step);
  return getBetween(first, last);
}

ConstantRange IndexRanges::compute(Value value, Block *branch) {
  unsigned width = getIntegerWidth(value.getType());
  if (describeId(value))
    return getStatedRange(value);
  if (std::optional<Hint> hint = describeHint(value))
    return getStatedRange(value).intersectWith(get(hint->source, branch),
                                               ConstantRange::Signed);
  if (std::optional<LoopBounds> loop = LoopBounds::get(value))
    return computeInduction(*loop, branch).sextOrTrunc(width);
  if (ArrayRef<OpOperand *> sources = bits.getFlow().getSources(value);
      !sources.empty()) {
    // A source may belong to an earlier iteration or to another call, about
    // which the conditions around this one say nothing.
    ConstantRange range = ConstantRange::getEmpty(width);
    for (OpOperand *source : sources)
      range =
          range.unionWith(get(source->get(), nullptr), ConstantRange::Signed);
    return range;
  }
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return ConstantRange::getFull(width);
  if (std::optional<IntegerOp> op = getIntegerOp(result)) {
    OperandRange operands = result.getOwner()->getOperands();
    ConstantRange lhs = get(operands.front(), branch);
    return computeRange(*op, lhs, get(operands.back(), branch), width);
  }
  if (std::optional<int64_t> bound = getStatedBound(value))
    return get(result.getOwner()->getOperand(0), branch)
        .intersectWith({APInt(64, 0), APInt(64, *bound)},
                       ConstantRange::Signed);
  std::optional<AffineForm> form = getAffineForm(result);
  return form ? get(*form, branch) : ConstantRange::getFull(width);
}

ConstantRange IndexRanges::get(AffineExpr expr, const Position &position,
                               Operation *op) {
  return evaluate(expr, /*dims=*/0, [&](unsigned number) {
    const Symbol &symbol = position.symbols[number];
    return symbol.kind == Symbol::Kind::Index ? get(symbol.value, getBranch(op))
                                              : ConstantRange::getFull(64);
  });
}

} // namespace mlir::swz
