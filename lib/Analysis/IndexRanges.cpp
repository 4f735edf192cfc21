//===- IndexRanges.cpp - Bounds on indices --------------------------------===//

#include "Analysis/IndexRanges.h"

#include "Analysis/Ids.h"
#include "Analysis/IndexRelations.h"
#include "MlirVersions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::swz {

using llvm::ConstantRange;

/// How far conjunctions are followed in a condition.
static constexpr int kMaxConditionDepth = 6;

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

Block *getBranch(Operation *op) {
  for (Operation *parent = op->getParentOp();
       parent && !parent->hasTrait<OpTrait::IsIsolatedFromAbove>();
       op = parent, parent = op->getParentOp())
    if (isa<scf::IfOp>(parent))
      return op->getBlock();
  return nullptr;
}

llvm::CmpInst::Predicate getLlvmPredicate(arith::CmpIOp compare, bool holds) {
  using llvm::CmpInst;
  // In the order of arith::CmpIPredicate.
  constexpr std::array kPredicates = {CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,
                                      CmpInst::ICMP_SLT, CmpInst::ICMP_SLE,
                                      CmpInst::ICMP_SGT, CmpInst::ICMP_SGE,
                                      CmpInst::ICMP_ULT, CmpInst::ICMP_ULE,
                                      CmpInst::ICMP_UGT, CmpInst::ICMP_UGE};
  CmpInst::Predicate own =
      kPredicates[static_cast<size_t>(compare.getPredicate())];
  return holds ? own : CmpInst::getInversePredicate(own);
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
  llvm::CmpInst::Predicate predicate = getLlvmPredicate(compare, holds);
  Value other = compare.getRhs();
  if (other == value) {
    other = compare.getLhs();
    predicate = llvm::CmpInst::getSwappedPredicate(predicate);
  }
  return ConstantRange::makeAllowedICmpRegion(predicate, get(other, branch));
}

ConstantRange IndexRanges::get(Value value, Block *branch) {
  // A value has the full range while it is being computed, which breaks cycles.
  constexpr int kMaxDepth = 64;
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

/// The range of `value` if `condition` also equals `holds`. The condition may
/// be about an operand up to `depthLeft` ops before `value`.
ConstantRange IndexRanges::getGiven(Value value, Value condition, bool holds,
                                    Block *branch, int depthLeft) {
  ConstantRange range =
      get(value, branch)
          .intersectWith(
              getAllowed(value, condition, holds, branch, kMaxConditionDepth),
              ConstantRange::Signed);
  auto result = dyn_cast<OpResult>(value);
  std::optional<IntegerOp> op =
      result && depthLeft ? getIntegerOp(result) : std::nullopt;
  if (!op || !llvm::all_of(result.getOwner()->getOperandTypes(), isNumber))
    return range;
  OperandRange operands = result.getOwner()->getOperands();
  auto getOperand = [&](Value operand) {
    return getGiven(operand, condition, holds, branch, depthLeft - 1);
  };
  ConstantRange lhs = getOperand(operands.front());
  return range.intersectWith(
      computeRange(*op, lhs, getOperand(operands.back()), range.getBitWidth()),
      ConstantRange::Signed);
}

/// The range of `source` when it is passed on to `target`. The conditions
/// around a use of `target` say nothing of it, since it may belong to an
/// earlier iteration or to another call.
ConstantRange IndexRanges::getPassed(OpOperand &source, Value target) {
  constexpr int kDepth = 2;
  Operation *op = source.getOwner();
  Block *branch = getBranch(op);
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return getGiven(source.get(), select.getCondition(),
                    &source == &select.getTrueValueMutable(), branch, kDepth);
  if (auto test = dyn_cast<scf::ConditionOp>(op))
    return getGiven(source.get(), test.getCondition(),
                    isa<BlockArgument>(target), branch, kDepth);
  return get(source.get(), branch);
}

/// The range of `value - carried`, where `value` is computed from `carried` in
/// one iteration.
ConstantRange IndexRanges::getIncrement(Value value, Value carried,
                                        int depthLeft) {
  unsigned width = getIntegerWidth(carried.getType());
  if (value == carried)
    return APInt::getZero(width);
  auto result = dyn_cast<OpResult>(value);
  if (!result || !depthLeft)
    return ConstantRange::getFull(width);
  Operation *op = result.getOwner();
  auto follow = [&](Value operand) {
    return getIncrement(operand, carried, depthLeft - 1);
  };
  if (ArrayRef<OpOperand *> sources = bits.getFlow().getSources(value);
      !sources.empty() && isa<arith::SelectOp, scf::IfOp>(op)) {
    ConstantRange range = ConstantRange::getEmpty(width);
    for (OpOperand *source : sources)
      range = range.unionWith(follow(source->get()), ConstantRange::Signed);
    return range;
  }
  std::optional<IntegerOp> kind = getIntegerOp(result);
  if (kind != IntegerOp::Add && kind != IntegerOp::Sub)
    return ConstantRange::getFull(width);
  Value other = op->getOperand(1);
  ConstantRange increment = follow(op->getOperand(0));
  if (increment.isFullSet() && kind == IntegerOp::Add)
    increment = follow(std::exchange(other, op->getOperand(0)));
  if (increment.isFullSet())
    return increment;
  return computeRange(*kind, increment, get(other, getBranch(op)), width);
}

/// If `value` is carried by an `scf.for` with a constant trip count: its start
/// plus the increments of all iterations but the last.
ConstantRange IndexRanges::computeCarried(Value value) {
  unsigned width = getIntegerWidth(value.getType());
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop = argument
                  ? dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp())
                  : nullptr;
  int64_t iterations = loop ? getTripCount(loop).value_or(0) : 0;
  if (!iterations || comparesUnsigned(loop) ||
      !llvm::isUIntN(width - 1, iterations))
    return ConstantRange::getFull(width);
  constexpr int kDepth = 6;
  ConstantRange increment = getIncrement(
      loop.getTiedLoopYieldedValue(argument)->get(), value, kDepth);
  if (increment.isEmptySet())
    return ConstantRange::getFull(width);
  // The sum of k increments is between k times the least and the greatest.
  ConstantRange total =
      increment.smul_fast({APInt::getZero(width), APInt(width, iterations)});
  return get(loop.getTiedLoopInit(argument)->get(), getBranch(loop)).add(total);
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
    ConstantRange carried = computeCarried(value);
    // The yielded value is computed from this one, and so can use that bound.
    known.find({value, branch})->second = carried;
    ConstantRange range = ConstantRange::getEmpty(width);
    for (OpOperand *source : sources)
      range = range.unionWith(getPassed(*source, value), ConstantRange::Signed);
    return range.intersectWith(carried, ConstantRange::Signed);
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

ConstantRange IndexRanges::getInterval(AffineExpr expr,
                                       const Position &position,
                                       Block *branch) {
  return evaluate(expr, /*dims=*/0, [&](unsigned number) {
    const Symbol &symbol = position.symbols[number];
    return symbol.kind == Symbol::Kind::Index ? get(symbol.value, branch)
                                              : ConstantRange::getFull(64);
  });
}

ConstantRange IndexRanges::get(AffineExpr expr, const Position &position,
                               Operation *op) {
  Block *branch = getBranch(op);
  SmallVector<const void *> key = {branch, expr.getAsOpaquePointer()};
  for (const Symbol &symbol : position.symbols)
    key.push_back(symbol.kind == Symbol::Kind::Index
                      ? symbol.value.getAsOpaquePointer()
                      : nullptr);
  auto [entry, isNew] =
      related.try_emplace(key, getInterval(expr, position, branch));
  if (isNew)
    entry->second = entry->second.intersectWith(
        boundByRelations(expr, position, branch, *this), ConstantRange::Signed);
  return entry->second;
}

bool IndexRanges::isInside(AffineExpr expr, const Position &position,
                           Operation *op, int64_t end) {
  auto fits = [&](const ConstantRange &range) {
    return !range.isEmptySet() && range.isAllNonNegative() &&
           range.getSignedMax().slt(end);
  };
  return fits(getInterval(expr, position, getBranch(op))) ||
         fits(get(expr, position, op));
}

} // namespace mlir::swz
