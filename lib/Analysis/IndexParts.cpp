//===- IndexParts.cpp - What an index is made of --------------------------===//

#include "Analysis/IndexParts.h"

#include "Arithmetic/Affine.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::swz {

/// How many ops above an index are looked through.
static constexpr int kMaxDepth = 3;

Value getDelinearized(const Position &position) {
  if (position.symbols.empty())
    return {};
  Value first = position.symbols.front().value;
  if (position.symbols.front().kind == Symbol::Kind::Index &&
      isa<AffineSymbolExpr>(position.offset) && position.symbols.size() == 1)
    return first;
  auto parts = first.getDefiningOp<affine::AffineDelinearizeIndexOp>();
  if (!parts || !parts.getDynamicBasis().empty() ||
      parts->getNumResults() != position.symbols.size())
    return {};
  AffineExpr sum = getAffineConstantExpr(0, first.getContext());
  ArrayRef<int64_t> sizes =
      parts.getStaticBasis().take_back(parts->getNumResults() - 1);
  for (auto [index, symbol] : llvm::enumerate(position.symbols)) {
    if (symbol.value != parts->getResult(index))
      return {};
    sum = sum + getAffineSymbolExpr(index, first.getContext()) *
                    llvm::product_of(sizes.drop_front(index));
  }
  return sum == position.offset ? parts.getLinearIndex() : Value();
}

namespace {

struct Loop {
  int64_t start, end, step;
};

} // namespace

/// The loop that `value` counts, if its bounds are constant.
static std::optional<Loop> getConstantLoop(Value value) {
  if (affine::AffineForOp loop = affine::getForInductionVarOwner(value);
      loop && loop.hasConstantBounds())
    return Loop{loop.getConstantLowerBound(), loop.getConstantUpperBound(),
                loop.getStepAsInt()};
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  if (!loop)
    return std::nullopt;
  auto start = getConstantIntValue(loop.getLowerBound());
  auto end = getConstantIntValue(loop.getUpperBound());
  auto step = getConstantIntValue(loop.getStep());
  if (!start || !end || !step || *end < *start)
    return std::nullopt;
  return Loop{*start, *end, *step};
}

static bool isKnownWhenUnrolled(Value value, int depth) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return getConstantLoop(value).has_value();
  return depth && isa_and_present<arith::ArithDialect>(op->getDialect()) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isKnownWhenUnrolled(operand, depth - 1);
         });
}

bool isKnownWhenUnrolled(Value value) {
  return isKnownWhenUnrolled(value, kMaxDepth);
}

namespace {

/// Flattens an index into terms, and sorts each into one of two sums.
class Splitter {
public:
  Splitter(MLIRContext *context, int64_t unit)
      : unit(unit), rest(getAffineConstantExpr(0, context)), multiples(rest) {}

  /// Adds `factor * expr`. The first `mapDims` operands are its dimensions, and
  /// the others its symbols.
  void add(AffineExpr expr, ArrayRef<Value> operands, unsigned mapDims,
           int64_t factor, int depth);
  std::optional<IndexSum> finish();

private:
  void add(Value value, int64_t factor, int depth);
  AffineExpr getDim(Value value);

  /// `factor * number`, if `kMaxTerms` such products cannot reach 2^30.
  static std::optional<int64_t> scale(int64_t factor,
                                      std::optional<int64_t> number) {
    if (number && llvm::isInt<24>(*number) && llvm::isInt<24>(factor * *number))
      return factor * *number;
    return std::nullopt;
  }
  static constexpr int kMaxTerms = 64;

  int64_t unit, constant = 0;
  int terms = 0;
  AffineExpr rest, multiples;
  llvm::SmallSetVector<Value, 4> dims;
};

} // namespace

AffineExpr Splitter::getDim(Value value) {
  if (std::optional<int64_t> number = getConstantIntValue(value))
    return getAffineConstantExpr(*number, value.getContext());
  dims.insert(value);
  return getAffineDimExpr(llvm::find(dims, value) - dims.begin(),
                          value.getContext());
}

namespace {

/// An affine expression, and the same as a sum of constant multiples of terms
/// that are neither sums nor such multiples.
struct Terms {
  AffineExpr whole;
  SmallVector<std::pair<AffineExpr, int64_t>, 2> parts;

  explicit Terms(AffineExpr expr) : whole(expr), parts{{expr, 1}} {}
};

} // namespace

static Terms combineTerms(IntegerOp op, Terms lhs, const Terms &rhs) {
  if (op == IntegerOp::Add) {
    lhs.whole = lhs.whole + rhs.whole;
    lhs.parts.append(rhs.parts);
    return lhs;
  }
  if (op != IntegerOp::Mul)
    return Terms(op == IntegerOp::Mod        ? lhs.whole % rhs.whole
                 : op == IntegerOp::FloorDiv ? lhs.whole.floorDiv(rhs.whole)
                                             : lhs.whole.ceilDiv(rhs.whole));
  lhs.whole = lhs.whole * rhs.whole;
  auto number = dyn_cast<AffineConstantExpr>(rhs.whole);
  for (auto &[term, factor] : lhs.parts)
    if (!number || llvm::MulOverflow(factor, number.getValue(), factor))
      return Terms(lhs.whole);
  return lhs;
}

void Splitter::add(AffineExpr expr, ArrayRef<Value> operands, unsigned mapDims,
                   int64_t factor, int depth) {
  MLIRContext *context = expr.getContext();
  Terms sum = foldAffineExpr(
      expr, mapDims,
      [&](int64_t n) { return Terms(getAffineConstantExpr(n, context)); },
      [&](unsigned n) { return Terms(getAffineDimExpr(n, context)); },
      combineTerms);
  for (auto [term, own] : sum.parts) {
    std::optional<int64_t> product = scale(factor, own);
    auto dim = dyn_cast<AffineDimExpr>(term);
    auto number = dyn_cast<AffineConstantExpr>(term);
    if (++terms > kMaxTerms)
      return;
    if (product && dim) {
      add(operands[dim.getPosition()], *product, depth);
    } else if (product && number && scale(*product, number.getValue())) {
      constant += *product * number.getValue();
    } else {
      auto leaves = llvm::map_to_vector(
          operands, [&](Value value) { return getDim(value); });
      rest = rest + term.replaceDims(leaves) * own * factor;
    }
  }
}

void Splitter::add(Value value, int64_t factor, int depth) {
  if (++terms > kMaxTerms)
    return;
  if (auto number = scale(factor, getConstantIntValue(value))) {
    constant += *number;
    return;
  }
  Operation *op = depth ? value.getDefiningOp() : nullptr;
  if (auto apply = dyn_cast_if_present<affine::AffineApplyOp>(op))
    return add(apply.getMap().getResult(0), llvm::to_vector(op->getOperands()),
               apply.getMap().getNumDims(), factor, depth - 1);
  if (auto sum = dyn_cast_if_present<arith::AddIOp>(op)) {
    add(sum.getLhs(), factor, depth - 1);
    return add(sum.getRhs(), factor, depth - 1);
  }
  if (isa_and_present<arith::MulIOp>(op))
    for (unsigned side : {0, 1})
      if (auto product =
              scale(factor, getConstantIntValue(op->getOperand(1 - side))))
        return add(op->getOperand(side), *product, depth - 1);

  auto isMultiple = [&](int64_t number) {
    return scale(factor, number).value_or(1) % unit == 0;
  };
  std::optional<Loop> loop = getConstantLoop(value);
  AffineExpr &sum = loop && isMultiple(loop->start) && isMultiple(loop->step) &&
                            scale(factor, loop->end)
                        ? multiples
                        : rest;
  sum = sum + getDim(value) * factor;
}

std::optional<IndexSum> Splitter::finish() {
  // Rounding down gives `i - 1` and `i + unit - 1` the same rest.
  int64_t remainder = llvm::mod(constant, unit);
  IndexSum sum{rest + remainder, multiples + (constant - remainder),
               SmallVector<Value>(dims.getArrayRef())};
  if (terms > kMaxTerms || sum.multiples == 0 || !sum.rest.isPureAffine() ||
      hasBadDivisor(sum.rest))
    return std::nullopt;
  return sum;
}

std::optional<IndexSum> splitMultiples(AffineExpr index,
                                       const Position &position, int64_t unit) {
  auto symbols = llvm::map_to_vector(
      position.symbols, [](const Symbol &symbol) { return symbol.value; });
  Splitter splitter(index.getContext(), unit);
  splitter.add(index, symbols, /*mapDims=*/0, /*factor=*/1, kMaxDepth);
  return splitter.finish();
}

} // namespace mlir::swz
