//===- IndexBits.cpp - What is known of the bits of indices ---------------===//

#include "Analysis/IndexBits.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"
#include "swz/IR/SwzDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using llvm::KnownBits;

namespace mlir::swz {

static unsigned getWidth(Value value) {
  auto integer = dyn_cast<IntegerType>(value.getType());
  return integer ? std::max(integer.getWidth(), 1U) : 64;
}

static KnownBits getConstant(int64_t value) {
  return KnownBits::makeConstant(APInt(64, value));
}

/// What stays known when any multiple of `step` is added to `start`.
static KnownBits addMultiples(const KnownBits &start, const KnownBits &step) {
  return KnownBits::add(start,
                        KnownBits::mul(KnownBits(step.getBitWidth()), step));
}

/// A division that rounds down, or that is exact wherever rounding would
/// differ.
static KnownBits divide(const KnownBits &lhs, const KnownBits &rhs,
                        bool roundsDown) {
  KnownBits unknown(lhs.getBitWidth());
  if (!rhs.isConstant() || !rhs.getConstant().isPowerOf2() || rhs.isNegative())
    return unknown;
  unsigned shift = rhs.getConstant().logBase2();
  if (!roundsDown && lhs.countMinTrailingZeros() < shift)
    return unknown;
  KnownBits result = lhs;
  result >>= shift;
  return result;
}

static KnownBits evaluate(AffineExpr expr,
                          function_ref<KnownBits(AffineExpr)> getLeaf) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return getConstant(constant.getValue());
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return getLeaf(expr);
  KnownBits lhs = evaluate(binary.getLHS(), getLeaf);
  KnownBits rhs = evaluate(binary.getRHS(), getLeaf);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return KnownBits::add(lhs, rhs);
  case AffineExprKind::Mul:
    return KnownBits::mul(lhs, rhs);
  case AffineExprKind::Mod:
    return rhs.isConstant() && rhs.getConstant().isPowerOf2()
               ? KnownBits::urem(lhs, rhs)
               : addMultiples(lhs, rhs);
  default:
    return divide(lhs, rhs, expr.getKind() == AffineExprKind::FloorDiv);
  }
}

KnownBits IndexBits::get(Value value) {
  // A value is unknown while it is being computed, which ends cycles.
  constexpr int kMaxDepth = 128;
  auto [entry, isNew] = known.try_emplace(value, getWidth(value));
  if (!isNew || depth > kMaxDepth)
    return entry->second;
  ++depth;
  KnownBits bits = compute(value);
  --depth;
  return known[value] = bits.hasConflict() ? KnownBits(getWidth(value)) : bits;
}

KnownBits IndexBits::get(AffineExpr expr, const Position &position) {
  return evaluate(expr, [&](AffineExpr leaf) {
    auto [kind, value, dim] =
        position.symbols[cast<AffineSymbolExpr>(leaf).getPosition()];
    if (kind != Symbol::Kind::Stride)
      return get(value);
    MemRefType type = getMemRefType(value);
    KnownBits stride(64);
    if (hasEncoding(type) || type.getLayout().isIdentity())
      for (int64_t size : type.getShape().drop_front(dim + 1))
        if (ShapedType::isStatic(size))
          stride = KnownBits::mul(stride, getConstant(size));
    return stride;
  });
}

KnownBits IndexBits::compute(Value value) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return KnownBits::makeConstant(constant.sextOrTrunc(getWidth(value)));
  if (!flow.getSources(value).empty())
    return computeMerge(value);
  if (isa<MemRefType>(value.getType())) {
    Position position = locate(value);
    return get(position.offset, position);
  }
  if (!value.getType().isIntOrIndex())
    return {getWidth(value)};
  if (auto result = dyn_cast<OpResult>(value))
    return computeResult(result);
  return computeCounter(cast<BlockArgument>(value));
}

KnownBits IndexBits::computeMerge(Value merge) {
  llvm::SetVector<Value> merges;
  merges.insert(merge);
  std::optional<KnownBits> bits;
  SmallVector<Value> steps;
  for (size_t next = 0; next < merges.size(); ++next) {
    for (OpOperand *source : flow.getSources(merges[next])) {
      Value value = source->get();
      auto add = value.getDefiningOp<arith::AddIOp>();
      // A huge web of merges would make each of its members costly.
      constexpr size_t kMaxMerges = 64;
      if (merges.contains(value) ||
          (!flow.getSources(value).empty() && merges.size() < kMaxMerges))
        merges.insert(value);
      else if (add && merges.contains(add.getLhs()))
        steps.push_back(add.getRhs());
      else
        bits = bits ? bits->intersectWith(get(value)) : get(value);
    }
  }
  KnownBits result = bits.value_or(KnownBits(getWidth(merge)));
  for (Value step : steps)
    result = addMultiples(result, get(step));
  return result;
}

/// The bits that all results of `map` share.
KnownBits IndexBits::computeMap(AffineMap map, ValueRange operands) {
  std::optional<KnownBits> bits;
  for (AffineExpr expr : map.getResults()) {
    KnownBits next = evaluate(expr, [&](AffineExpr leaf) {
      if (auto dim = dyn_cast<AffineDimExpr>(leaf))
        return get(operands[dim.getPosition()]);
      return get(operands[map.getNumDims() +
                          cast<AffineSymbolExpr>(leaf).getPosition()]);
    });
    bits = bits ? bits->intersectWith(next) : next;
  }
  return bits.value_or(KnownBits(64));
}

KnownBits IndexBits::computeCounter(BlockArgument counter) {
  Operation *owner = counter.getOwner()->getParentOp();
  if (auto loop = dyn_cast<affine::AffineForOp>(owner))
    return addMultiples(
        computeMap(loop.getLowerBoundMap(), loop.getLowerBoundOperands()),
        getConstant(loop.getStepAsInt()));
  unsigned width = getWidth(counter);
  auto loop = dyn_cast<LoopLikeOpInterface>(owner);
  if (!loop)
    return {width};
  auto counters = loop.getLoopInductionVars();
  auto starts = loop.getLoopLowerBounds();
  auto steps = loop.getLoopSteps();
  if (!counters || !starts || !steps)
    return {width};
  auto getBits = [&](OpFoldResult bound) {
    std::optional<int64_t> constant = getConstantIntValue(bound);
    return (constant ? getConstant(*constant) : get(cast<Value>(bound)))
        .sextOrTrunc(width);
  };
  for (auto [candidate, start, step] : llvm::zip(*counters, *starts, *steps))
    if (candidate == counter)
      return addMultiples(getBits(start), getBits(step));
  return {width};
}

KnownBits IndexBits::computeResult(OpResult result) {
  Operation *op = result.getOwner();
  unsigned width = getWidth(result);
  auto lhs = [&] { return get(op->getOperand(0)); };
  auto rhs = [&] { return get(op->getOperand(1)); };
  auto getSize = [&](OpFoldResult size) {
    std::optional<int64_t> constant =
        size ? getConstantIntValue(size) : std::nullopt;
    return constant ? getConstant(*constant) : KnownBits(64);
  };
  return TypeSwitch<Operation *, KnownBits>(op)
      .Case<arith::AddIOp, index::AddOp>(
          [&](auto) { return KnownBits::add(lhs(), rhs()); })
      .Case<arith::SubIOp, index::SubOp>(
          [&](auto) { return KnownBits::sub(lhs(), rhs()); })
      .Case<arith::MulIOp, index::MulOp>(
          [&](auto) { return KnownBits::mul(lhs(), rhs()); })
      .Case<arith::AndIOp, index::AndOp>([&](auto) { return lhs() & rhs(); })
      .Case<arith::OrIOp, index::OrOp>([&](auto) { return lhs() | rhs(); })
      .Case<arith::XOrIOp, index::XOrOp>([&](auto) { return lhs() ^ rhs(); })
      .Case<arith::ShLIOp, index::ShlOp>(
          [&](auto) { return KnownBits::shl(lhs(), rhs()); })
      .Case<arith::ShRUIOp, index::ShrUOp>(
          [&](auto) { return KnownBits::lshr(lhs(), rhs()); })
      .Case<arith::ShRSIOp, index::ShrSOp>(
          [&](auto) { return KnownBits::ashr(lhs(), rhs()); })
      .Case<arith::DivUIOp, index::DivUOp, arith::FloorDivSIOp,
            index::FloorDivSOp>(
          [&](auto) { return divide(lhs(), rhs(), true); })
      .Case<arith::DivSIOp, index::DivSOp, arith::CeilDivSIOp,
            arith::CeilDivUIOp>(
          [&](auto) { return divide(lhs(), rhs(), false); })
      .Case<arith::RemUIOp, index::RemUOp>(
          [&](auto) { return KnownBits::urem(lhs(), rhs()); })
      .Case<arith::RemSIOp, index::RemSOp>(
          [&](auto) { return KnownBits::srem(lhs(), rhs()); })
      .Case<arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp, arith::MaxUIOp>(
          [&](auto) { return lhs().intersectWith(rhs()); })
      .Case<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp,
            index::CastSOp>([&](auto) { return lhs().sextOrTrunc(width); })
      .Case<arith::IndexCastUIOp, arith::ExtUIOp, index::CastUOp>(
          [&](auto) { return lhs().zextOrTrunc(width); })
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          [&](auto apply) {
            return computeMap(apply.getMap(), apply->getOperands());
          })
      .Case([&](affine::AffineLinearizeIndexOp linearize) {
        KnownBits sum = getConstant(0);
        for (auto [index, size] :
             llvm::zip(linearize.getMultiIndex(), linearize.getPaddedBasis()))
          sum = KnownBits::add(KnownBits::mul(sum, getSize(size)), get(index));
        return sum;
      })
      .Case([&](affine::AffineDelinearizeIndexOp delinearize) {
        SmallVector<OpFoldResult> basis = delinearize.getPaddedBasis();
        unsigned dim = result.getResultNumber();
        KnownBits bits = lhs();
        for (OpFoldResult size : llvm::drop_begin(basis, dim + 1))
          bits = divide(bits, getSize(size), true);
        return dim ? addMultiples(bits, getSize(basis[dim])) : bits;
      })
      .Default(KnownBits(width));
}

} // namespace mlir::swz
