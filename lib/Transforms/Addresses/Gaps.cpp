//===- Gaps.cpp - Padding without divisions -------------------------------===//

#include "Transforms/Addresses/Gaps.h"

#include "Layout/Seams.h"
#include "Transforms/Addresses/Splitter.h"

namespace mlir::swz {

namespace {

/// Finds how many intervals of a gap lie before one element.
class IntervalCounter {
public:
  IntervalCounter(FormulaSums &sums, const Layout &layout,
                  const Position &position, const SplitOffset &swizzled,
                  unsigned width)
      : sums(sums), layout(layout), position(position), swizzled(swizzled),
        width(width) {}

  SplitOffset count(int64_t interval);

private:
  SplitOffset divide(const BitSum &dividend, int64_t divisor);
  std::optional<SplitOffset> divideRemainder(const BitSum &dividend,
                                             int64_t divisor);
  SplitOffset divideSwizzled(int64_t divisor);
  SplitOffset divideCoordinates(ArrayRef<int64_t> order, int64_t divisor);

  FormulaSums &sums;
  const Layout &layout;
  const Position &position;
  const SplitOffset &swizzled;
  unsigned width;
};

} // namespace

Layout removeGaps(const Layout &layout) {
  if (const std::optional<SharedParams> &params = layout.getSharedParams())
    return llvm::cantFail(Layout::get(layout.getShape(), *params));
  if (const std::optional<XorMap> &map = layout.getXorMap())
    return llvm::cantFail(Layout::get(layout.getShape(), *map));
  return Layout::getIdentity(layout.getShape());
}

/// Whether `sum` is always in [0, 2^31).
static bool isSmallNatural(const BitSum &sum) {
  return sum.isExact(32, /*isUnsigned=*/true);
}

/// Divides a number that may be negative by a power of two, rounding down.
static Formula shiftSigned(Formula dividend, int64_t divisor) {
  return divisor == 1 ? dividend
                      : Formula::combine(IntegerOp::ShrS, dividend,
                                         llvm::Log2_64(divisor));
}

/// Whether `shiftSigned` can divide by `divisor`.
static bool isShift(int64_t divisor) {
  return llvm::isPowerOf2_64(divisor) && llvm::isInt<32>(divisor);
}

/// Divides only the atoms of `dividend` that are no multiples of `divisor`, if
/// it has others. In `(48 * row + column) / 48` that is the column, so accesses
/// to several rows share one division.
std::optional<SplitOffset>
IntervalCounter::divideRemainder(const BitSum &dividend, int64_t divisor) {
  BitSum quotient, rest{{}, dividend.constant};
  for (BitTerm term : dividend.terms)
    if (llvm::any_of(dividend.terms, [&](BitTerm other) {
          return other.atom == term.atom && other.weight % divisor;
        }))
      rest.terms.push_back(term);
    else
      quotient.terms.push_back({term.atom, term.bit, term.weight / divisor});
  if (quotient.terms.empty() || !dividend.isExact(32, /*isUnsigned=*/false) ||
      !rest.isExact(32, /*isUnsigned=*/false))
    return std::nullopt;
  quotient.constant = llvm::divideFloorSigned(rest.getRange()->first, divisor);
  rest.constant -= quotient.constant * divisor;
  if (!isSmallNatural(rest))
    return std::nullopt;
  SplitOffset carry = divide(rest, divisor);
  return SplitOffset{carry.opaque, add(carry.sum, quotient)};
}

/// `dividend` is not negative, although its sum may not show that.
SplitOffset IntervalCounter::divide(const BitSum &dividend, int64_t divisor) {
  if (divisor == 1)
    return {0, dividend};
  if (std::optional<SplitOffset> quotient = divideRemainder(dividend, divisor))
    return *quotient;
  BitSum rest;
  Moves moves;
  auto split = [&](bool isUnsigned) {
    rest = dividend;
    moves = {};
    auto dividePart = [&](int64_t part) { return Formula(part / divisor); };
    Splitter(rest, divisor, isUnsigned, dividePart, moves)
        .run(sums.formulas, getLeastDepth(sums.formulas, dividend));
  };
  // What is left of a dividend of unknown range may be negative. It still fits
  // a signed number if little was taken out.
  if (isShift(divisor) && !isSmallNatural(dividend)) {
    split(/*isUnsigned=*/false);
    if (!(rest == dividend) && isSmallNatural(add(dividend, scale(rest, -1))))
      return {shiftSigned(sums.getFormula(rest, width), divisor),
              moves.distance};
  }
  split(/*isUnsigned=*/true);
  // A quotient that is a sum of bits needs no division, but several fields of
  // bits cost more than one shift.
  std::optional<BitSum> exact =
      isSmallNatural(rest)
          ? SumOp{IntegerOp::DivU, rest, {{}, divisor}}.evaluate()
          : std::nullopt;
  if (exact &&
      (!isShift(divisor) || sums.getFields(exact->terms, width).size() <= 1))
    return {0, add(*exact, moves.distance)};
  return {sums.getFormula(rest, width) / divisor, moves.distance};
}

/// Divides the result of the swizzle. Nothing is known of its opaque part, so
/// only multiples of the divisor leave the dividend.
SplitOffset IntervalCounter::divideSwizzled(int64_t divisor) {
  if (std::optional<int64_t> constant = swizzled.opaque.getConstant())
    return divide(add(swizzled.sum, {{}, *constant}), divisor);
  const BitSum &sum = swizzled.sum;
  BitSum multiples{{}, sum.constant / divisor},
      rest{{}, sum.constant % divisor};
  for (BitTerm term : sum.terms)
    if (term.weight % divisor)
      rest.terms.push_back(term);
    else
      multiples.terms.push_back({term.atom, term.bit, term.weight / divisor});
  if (!isShift(divisor) || !isSmallNatural(scale(multiples, divisor)))
    return {sums.getFormula(swizzled, width) / divisor, {}};
  return {
      shiftSigned(sums.getFormula(SplitOffset{swizzled.opaque, rest}, width),
                  divisor),
      multiples};
}

/// Divides the offset that the coordinates have in `order`, fastest first.
SplitOffset IntervalCounter::divideCoordinates(ArrayRef<int64_t> order,
                                               int64_t divisor) {
  // The fastest dimensions never reach the next gap if their span divides the
  // interval. The slowest ones pass a whole number of gaps with each step.
  ArrayRef<int64_t> shape = layout.getShape();
  for (; order.size() > 1 && divisor % shape[order.front()] == 0;
       order = order.drop_front())
    divisor /= shape[order.front()];
  AffineExpr divided = position.offset * 0, whole = divided;
  int64_t stride = 1;
  for (int64_t dim : order) {
    AffineExpr index = (*position.coordinates)[dim];
    if (stride % divisor)
      divided = divided + index * stride;
    else
      whole = whole + index * (stride / divisor);
    stride *= shape[dim];
  }
  SplitOffset quotient = divide(sums.get(divided, position), divisor);
  return {quotient.opaque, add(quotient.sum, sums.get(whole, position))};
}

SplitOffset IntervalCounter::count(int64_t interval) {
  ArrayRef<int64_t> shape = layout.getShape();
  const std::optional<SharedParams> &params = layout.getSharedParams();
  auto xorBlock =
      static_cast<int64_t>(llvm::NextPowerOf2(Seams(layout).flipped));
  if (interval % xorBlock || (params && params->hasLeadingOffset) ||
      llvm::is_contained(shape, 0))
    return divideSwizzled(interval);
  SmallVector<int64_t, 4> order(getRowMajorOrder(shape.size()));
  bool isRowMajor = !params || llvm::equal(params->order, order);
  if (!isRowMajor)
    return position.coordinates ? divideCoordinates(params->order, interval)
                                : divideSwizzled(interval);

  SplitOffset ofOffset = divide(sums.get(position.offset, position), interval);
  if (!position.coordinates)
    return ofOffset;
  // Coordinates that were divided out of one flat index may cost more than that
  // index does.
  SplitOffset ofCoordinates = divideCoordinates(order, interval);
  auto countDivisions = [&](const SplitOffset &quotient) {
    const FormulaNode *node = quotient.opaque.getNode();
    // A new division costs more than those that the program has anyway.
    return (node && node->op == IntegerOp::DivU ? 2U : 0U) +
           sums.countDivisions(quotient.sum);
  };
  return countDivisions(ofOffset) < countDivisions(ofCoordinates)
             ? ofOffset
             : ofCoordinates;
}

/// Moves the terms of an atom from `extra` to `sum` where that saves a field of
/// bits. `row * 64 + row` becomes one product, but `t + (t >> 5)` stays.
static void combineFields(const FormulaSums &sums, BitSum &sum, BitSum &extra,
                          unsigned width) {
  auto count = [&](const BitSum &each) {
    return sums.getFields(each.terms, width).size();
  };
  BitSum kept;
  while (!extra.terms.empty()) {
    BitTerm *end = llvm::find_if(extra.terms, [&](BitTerm term) {
      return term.atom != extra.terms.front().atom;
    });
    BitSum atom;
    atom.terms.assign(extra.terms.begin(), end);
    extra.terms.erase(extra.terms.begin(), end);
    if (BitSum joined = add(sum, atom);
        count(joined) < count(sum) + count(atom))
      sum = std::move(joined);
    else
      kept = add(kept, atom);
  }
  sum = add(sum, {{}, extra.constant});
  extra = std::move(kept);
}

Formula addGaps(FormulaSums &sums, const Layout &layout,
                const Position &position, const SplitOffset &swizzled,
                unsigned width) {
  IntervalCounter intervals(sums, layout, position, swizzled, width);
  BitSum sum = swizzled.sum;
  SmallVector<Formula> summands;
  for (Gap gap : layout.getGaps()) {
    SplitOffset count = intervals.count(gap.interval);
    BitSum extra = scale(count.sum, gap.padding);
    combineFields(sums, sum, extra, width);
    llvm::append_range(summands, sums.getFields(extra.terms, width));
    summands.push_back(count.opaque * gap.padding);
  }
  llvm::append_range(summands, sums.getFields(sum.terms, width));
  summands.push_back(swizzled.opaque);
  // Add the slowest to change first, so that their sum can leave the loops.
  auto getRank = [](Formula summand) {
    const FormulaNode *node = summand.getNode();
    return node ? std::tuple{node->isUnrolled, node->depth, node->number}
                : std::tuple{true, ~0U, 0U};
  };
  llvm::sort(summands,
             [&](Formula a, Formula b) { return getRank(a) < getRank(b); });
  return llvm::sum_of(summands, Formula()) + sum.constant;
}

} // namespace mlir::swz
