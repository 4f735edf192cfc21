//===- IndexRelations.cpp - Bounds from the relations between indices -----===//

#include "Analysis/IndexRelations.h"

#include "Analysis/IndexRanges.h"
#include "mlir/Analysis/Presburger/Simplex.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/IR/Instructions.h"

namespace mlir::swz {

using llvm::ConstantRange;
using llvm::DynamicAPInt;

/// Ranges of this many bits show whether arithmetic on an index can wrap.
static constexpr unsigned kWide = 128;

namespace {

/// A sum of unknowns with a factor each, and last a constant. It does not wrap.
class LinearSum {
public:
  static constexpr unsigned kUnknowns = 12;

  /*implicit*/ LinearSum(int64_t constant) {
    // Assigning a plain integer would cut it to an `int`.
    factors.back() = DynamicAPInt(constant);
  }

  static LinearSum getUnknown(unsigned number) {
    LinearSum sum(0);
    sum.factors[number] = 1;
    return sum;
  }

  LinearSum operator+(LinearSum other) const {
    for (auto [sum, own] : llvm::zip(other.factors, factors))
      sum += own;
    return other;
  }
  LinearSum operator*(int64_t factor) const {
    LinearSum product = *this;
    for (DynamicAPInt &each : product.factors)
      each *= factor;
    return product;
  }
  LinearSum operator-(const LinearSum &other) const {
    return *this + other * -1;
  }

  std::array<DynamicAPInt, kUnknowns + 1> factors;
};

/// The inequalities that hold in one branch, between values taken as signed.
class Relations {
public:
  Relations(Block *branch, IndexRanges &ranges)
      : branch(branch), ranges(ranges) {}

  /// Nothing if `expr` is not linear, may wrap, or needs too many unknowns.
  std::optional<LinearSum> get(AffineExpr expr, unsigned dims,
                               ArrayRef<Value> operands);
  ConstantRange solve(const LinearSum &sum);

private:
  std::optional<LinearSum> get(Value value);
  std::optional<LinearSum> takeApart(OpResult result);
  void describeUnknown(Value value, const LinearSum &unknown);
  void addCondition(Value condition, bool holds);
  void addBounds(const LinearSum &sum, const ConstantRange &range);
  /// Notes that `lhs + margin <= rhs`.
  void addAtMost(const std::optional<LinearSum> &lhs,
                 const std::optional<LinearSum> &rhs, int64_t margin = 0);
  ConstantRange getRange(Value value) { return ranges.get(value, branch); }

  Block *branch;
  IndexRanges &ranges;
  presburger::Simplex simplex{LinearSum::kUnknowns};
  unsigned unknowns = 0;
  /// Bounds the values and conditions that are visited.
  int stepsLeft = 96;
  DenseMap<Value, std::optional<LinearSum>> sums;
};

} // namespace

void Relations::addAtMost(const std::optional<LinearSum> &lhs,
                          const std::optional<LinearSum> &rhs, int64_t margin) {
  if (lhs && rhs)
    simplex.addInequality((*rhs - *lhs - margin).factors);
}

void Relations::addBounds(const LinearSum &sum, const ConstantRange &range) {
  if (range.isEmptySet() || range.isFullSet())
    return;
  addAtMost(range.getSignedMin().getSExtValue(), sum);
  addAtMost(sum, range.getSignedMax().getSExtValue());
}

/// Whether every number in `range` fits a signed integer of `width` bits.
static bool fitsSigned(const ConstantRange &range, unsigned width) {
  return !range.isEmptySet() && range.getMinSignedBits() <= width;
}

std::optional<LinearSum> Relations::get(AffineExpr expr, unsigned dims,
                                        ArrayRef<Value> operands) {
  struct Part {
    std::optional<LinearSum> sum;
    ConstantRange range;
  };
  auto fromConstant = [](int64_t number) {
    return Part{number, APInt(64, number).sext(kWide)};
  };
  auto fromOperand = [&](unsigned number) {
    Value value = operands[number];
    return value ? Part{get(value), getRange(value).signExtend(kWide)}
                 : Part{std::nullopt, ConstantRange::getFull(kWide)};
  };
  auto combine = [](IntegerOp op, const Part &lhs, const Part &rhs) {
    Part part{std::nullopt, ConstantRange::getFull(kWide)};
    const APInt *factor = rhs.range.getSingleElement();
    if (lhs.sum && rhs.sum && op == IntegerOp::Add)
      part = {*lhs.sum + *rhs.sum, lhs.range.add(rhs.range)};
    else if (lhs.sum && rhs.sum && op == IntegerOp::Mul && factor)
      part = {*lhs.sum * factor->getSExtValue(), lhs.range.smul_fast(*factor)};
    if (!fitsSigned(part.range, 64))
      part.sum.reset();
    return part;
  };
  return foldAffineExpr(expr, dims, fromConstant, fromOperand, combine).sum;
}

/// `result` as a sum of its operands, if it is one and cannot wrap.
std::optional<LinearSum> Relations::takeApart(OpResult result) {
  std::optional<IntegerOp> op = getIntegerOp(result);
  if (!op) {
    std::optional<AffineForm> form = getAffineForm(result);
    if (!form || form->map.getNumResults() != 1 || !result.getType().isIndex())
      return std::nullopt;
    return get(form->map.getResult(0), form->map.getNumDims(), form->operands);
  }
  if (!llvm::all_of(result.getOwner()->getOperandTypes(), isNumber))
    return std::nullopt;
  Value lhs = result.getOwner()->getOperands().front(),
        rhs = result.getOwner()->getOperands().back();
  if (op == IntegerOp::Mul && getRange(lhs).isSingleElement())
    std::swap(lhs, rhs);
  ConstantRange left = getRange(lhs).signExtend(kWide),
                right = getRange(rhs).signExtend(kWide);
  const APInt *constant = right.getSingleElement();
  // The result is `lhs * leftFactor + rhs * rightFactor`.
  int64_t leftFactor = 1, rightFactor = 0;
  if (op == IntegerOp::Add || op == IntegerOp::Sub)
    rightFactor = op == IntegerOp::Add ? 1 : -1;
  else if (op == IntegerOp::Mul && constant)
    leftFactor = constant->getSExtValue();
  else if (op == IntegerOp::Shl && constant && constant->ult(31))
    leftFactor <<= constant->getZExtValue();
  else if (op != IntegerOp::CastS &&
           (op != IntegerOp::CastU || !left.isAllNonNegative()))
    return std::nullopt;

  auto scale = [](const ConstantRange &range, int64_t factor) {
    return range.smul_fast(APInt(64, factor).sext(kWide));
  };
  if (!fitsSigned(scale(left, leftFactor).add(scale(right, rightFactor)),
                  getIntegerWidth(result.getType())))
    return std::nullopt;
  std::optional<LinearSum> first = get(lhs);
  std::optional<LinearSum> second = rightFactor ? get(rhs) : LinearSum(0);
  if (!first || !second)
    return std::nullopt;
  return *first * leftFactor + *second * rightFactor;
}

/// Adds what the definition of `value` says of it.
void Relations::describeUnknown(Value value, const LinearSum &unknown) {
  auto forEachResult = [&](const AffineForm &form, auto visit) {
    for (AffineExpr expr : form.map.getResults())
      visit(get(expr, form.map.getNumDims(), form.operands));
  };
  if (std::optional<LoopBounds> loop = LoopBounds::get(value)) {
    // As in IndexRanges, a loop's step is positive and does not overflow.
    if (loop->isUnsigned)
      return;
    forEachResult(loop->lower,
                  [&](const auto &bound) { addAtMost(bound, unknown); });
    forEachResult(loop->upper,
                  [&](const auto &bound) { addAtMost(unknown, bound, 1); });
    return;
  }
  auto result = dyn_cast<OpResult>(value);
  std::optional<IntegerOp> op = result ? getIntegerOp(result) : std::nullopt;
  if (!op || !llvm::all_of(result.getOwner()->getOperandTypes(), isNumber))
    return;
  OperandRange operands = result.getOwner()->getOperands();
  ConstantRange left = getRange(operands.front()),
                right = getRange(operands.back());
  bool areNatural = left.isAllNonNegative() && right.isAllNonNegative();
  if (op == IntegerOp::MinS || (op == IntegerOp::MinU && areNatural))
    for (Value operand : operands)
      addAtMost(unknown, get(operand));
  if (op == IntegerOp::MaxS || (op == IntegerOp::MaxU && areNatural))
    for (Value operand : operands)
      addAtMost(get(operand), unknown);

  const APInt *constant = right.getSingleElement();
  if (!areNatural || !constant)
    return;
  int64_t divisor = 0;
  if (op == IntegerOp::DivU || op == IntegerOp::DivS)
    divisor = constant->getSExtValue();
  if ((op == IntegerOp::ShrU || op == IntegerOp::ShrS) &&
      constant->ult(constant->getBitWidth() - 1))
    divisor = int64_t{1} << constant->getZExtValue();
  if (!divisor)
    return;
  addAtMost(unknown * divisor, get(operands.front()));
  addAtMost(get(operands.front()), unknown * divisor + divisor, 1);
}

std::optional<LinearSum> Relations::get(Value value) {
  if (auto known = sums.find(value); known != sums.end())
    return known->second;
  if (!value.getType().isIntOrIndex() || !isNumber(value.getType()) ||
      stepsLeft-- <= 0)
    return std::nullopt;
  ConstantRange range = getRange(value);
  if (const APInt *constant = range.getSingleElement();
      constant && matchPattern(value, m_Constant()))
    return constant->getSExtValue();
  auto result = dyn_cast<OpResult>(value);
  std::optional<LinearSum> sum = result ? takeApart(result) : std::nullopt;
  bool isUnknown = !sum && unknowns < LinearSum::kUnknowns;
  if (isUnknown)
    sum = LinearSum::getUnknown(unknowns++);
  sums[value] = sum;
  if (sum)
    addBounds(*sum, range);
  if (isUnknown)
    describeUnknown(value, *sum);
  return sum;
}

void Relations::addCondition(Value condition, bool holds) {
  Operation *op = condition.getDefiningOp();
  if (!op || stepsLeft-- <= 0)
    return;
  if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op))
    for (Value part : op->getOperands())
      addCondition(part, holds);
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare || !isNumber(compare.getLhs().getType()))
    return;
  using llvm::CmpInst;
  CmpInst::Predicate predicate = getLlvmPredicate(compare, holds);
  std::optional<LinearSum> lhs = get(compare.getLhs()),
                           rhs = get(compare.getRhs());
  if (CmpInst::isUnsigned(predicate)) {
    if (!getRange(compare.getLhs()).isAllNonNegative() ||
        !getRange(compare.getRhs()).isAllNonNegative())
      return;
    predicate = llvm::ICmpInst::getSignedPredicate(predicate);
  }
  bool isEqual = predicate == CmpInst::ICMP_EQ;
  if (isEqual || llvm::ICmpInst::isLT(predicate) ||
      llvm::ICmpInst::isLE(predicate))
    addAtMost(lhs, rhs, llvm::ICmpInst::isLT(predicate));
  if (isEqual || llvm::ICmpInst::isGT(predicate) ||
      llvm::ICmpInst::isGE(predicate))
    addAtMost(rhs, lhs, llvm::ICmpInst::isGT(predicate));
}

ConstantRange Relations::solve(const LinearSum &sum) {
  for (Block *side = branch; side; side = getBranch(side->getParentOp())) {
    auto choice = cast<scf::IfOp>(side->getParentOp());
    addCondition(choice.getCondition(), side == choice.thenBlock());
  }
  using Direction = presburger::Simplex::Direction;
  auto least = simplex.computeOptimum(Direction::Down, sum.factors),
       most = simplex.computeOptimum(Direction::Up, sum.factors);
  if (!least.isBounded() || !most.isBounded())
    return ConstantRange::getFull(64);
  DynamicAPInt first = presburger::ceil(*least),
               last = presburger::floor(*most);
  if (first > last || first < INT32_MIN || last > INT32_MAX)
    return ConstantRange::getFull(64);
  return {APInt(64, static_cast<int64_t>(first)),
          APInt(64, static_cast<int64_t>(last) + 1)};
}

ConstantRange boundByRelations(AffineExpr expr, const Position &position,
                               Block *branch, IndexRanges &ranges) {
  auto operands = llvm::map_to_vector(position.symbols, [](Symbol symbol) {
    return symbol.kind == Symbol::Kind::Index ? symbol.value : Value();
  });
  Relations relations(branch, ranges);
  std::optional<LinearSum> sum = relations.get(expr, /*dims=*/0, operands);
  return sum ? relations.solve(*sum) : ConstantRange::getFull(64);
}

} // namespace mlir::swz
