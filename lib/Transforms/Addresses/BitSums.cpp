//===- BitSums.cpp - Indices as weighted bits -----------------------------===//

#include "Transforms/Addresses/BitSums.h"

#include "Analysis/Arithmetic/Affine.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

namespace mlir::swz {

using Op = IntegerOp;

BitSum BitSums::makeAtom(const FormulaNode &atom,
                         const llvm::KnownBits &known) {
  llvm::KnownBits wide = known.sextOrTrunc(64);
  auto [unknown, ones] =
      atomBits
          .try_emplace(&atom, ~(wide.Zero | wide.One).getZExtValue(),
                       wide.One.getZExtValue())
          .first->second;
  BitSum sum{{}, static_cast<int64_t>(ones)};
  for (unsigned bit = 0; bit < 64; ++bit)
    if (unknown >> bit & 1)
      sum.terms.push_back(
          {&atom, bit, static_cast<int64_t>(uint64_t{1} << bit)});
  return sum;
}

BitSum BitSums::makeAtom(Value value) {
  return makeAtom(formulas.getInput({Symbol::Kind::Index, value}),
                  bits.get(value));
}

/// A GPU divides 32 bits in a fraction of the instructions that 64 take.
std::optional<BitSum> BitSums::divideNarrowly(Op op, const BitSum &lhs,
                                              const BitSum &rhs) {
  bool isRemainder = llvm::is_contained({Op::RemU, Op::RemS, Op::Mod}, op);
  auto range = lhs.getRange();
  if (!(isRemainder ||
        llvm::is_contained({Op::DivU, Op::DivS, Op::FloorDiv}, op)) ||
      !range || !isExact(lhs, 32, /*isUnsigned=*/true) || !rhs.terms.empty() ||
      rhs.constant < 2 || !llvm::isInt<32>(rhs.constant))
    return std::nullopt;
  Formula dividend = getFormula(lhs, 32);
  Formula result =
      (isRemainder ? dividend % rhs.constant : dividend / rhs.constant)
          .resize(64);
  if (!result.getNode())
    return std::nullopt;
  llvm::KnownBits known(64);
  known.Zero.setBitsFrom(llvm::bit_width<uint64_t>(
      isRemainder ? rhs.constant - 1 : range->second / rhs.constant));
  if (isRemainder)
    known.Zero.setLowBits(
        llvm::countr_zero(getPossibleBits(lhs) | rhs.constant));
  BitSum atom = makeAtom(*result.getNode(), known);
  noteDivision(op, atom, lhs, rhs, 64);
  return atom;
}

/// What a sum cannot express becomes an atom that is computed anew, since the
/// parts of an affine expression have no values of their own.
BitSum BitSums::combineAffine(Op op, const BitSum &lhs, const BitSum &rhs) {
  if (std::optional<BitSum> sum = combine(op, lhs, rhs, 64, 64))
    return *sum;
  if (std::optional<BitSum> narrow = divideNarrowly(op, lhs, rhs))
    return *narrow;
  if (isExact(lhs, 64, /*isUnsigned=*/true))
    op = op == Op::FloorDiv ? Op::DivU : op == Op::Mod ? Op::RemU : op;
  Formula result =
      Formula::combine(op, getFormula(lhs, 64), getFormula(rhs, 64));
  if (std::optional<int64_t> constant = result.getConstant())
    return {{}, *constant};
  auto getKnown = [](const BitSum &sum) {
    llvm::KnownBits known(64);
    known.Zero = ~getPossibleBits(sum);
    known.One = sum.terms.empty() ? sum.constant : 0;
    return known;
  };
  BitSum atom = makeAtom(*result.getNode(),
                         computeBits(op, getKnown(lhs), getKnown(rhs)));
  noteDivision(op, atom, lhs, rhs, 64);
  return atom;
}

void BitSums::noteDivision(Op op, const BitSum &atom, const BitSum &lhs,
                           const BitSum &rhs, unsigned width) {
  int64_t number = rhs.terms.empty() ? rhs.constant : 0;
  if (op == Op::ShrU || op == Op::ShrS) {
    op = op == Op::ShrU ? Op::DivU : Op::FloorDiv;
    number = number > 0 && number + 1 < width ? int64_t{1} << number : 0;
  } else if (op == Op::And && llvm::isUInt<62>(number) &&
             llvm::isMask_64(number)) {
    op = Op::RemU;
    ++number;
  }
  bool isNatural = isExact(lhs, width, /*isUnsigned=*/true);
  bool isRemainder = op == Op::RemU || op == Op::Mod || op == Op::RemS;
  bool isUnsigned = op == Op::DivU || op == Op::RemU;
  bool isSigned = op == Op::DivS || op == Op::RemS;
  if (atom.terms.empty() || number < 2 || number > llvm::maxIntN(width) ||
      !(isRemainder || isUnsigned || isSigned || op == Op::FloorDiv) ||
      !(isNatural || (width == 64 && !isSigned)))
    return;
  divisions.try_emplace(
      atom.terms.front().atom,
      Division{atom, lhs, number, isRemainder, isUnsigned && !isNatural});
}

/// Replaces each `x / d * d + x % d` in `sum` by `x`.
BitSum BitSums::undoDivisions(BitSum sum) const {
  SmallVector<std::pair<const Division *, int64_t>> present;
  for (BitTerm term : sum.terms)
    if (auto found = divisions.find(term.atom);
        found != divisions.end() &&
        found->second.atom.terms.front().bit == term.bit)
      present.emplace_back(&found->second, term.weight >> term.bit);
  for (auto [remainder, factor] : present)
    for (const Division *quotient : llvm::make_first_range(present)) {
      if (!remainder->isRemainder || quotient->isRemainder ||
          remainder->divisor != quotient->divisor ||
          remainder->isUnsigned != quotient->isUnsigned ||
          !(remainder->dividend == quotient->dividend))
        continue;
      // This adds 0, and is worth it if both atoms go.
      BitSum parts =
          add(scale(quotient->atom, quotient->divisor), remainder->atom);
      BitSum rest = add(sum, scale(scale(parts, factor), -1));
      if (countDivisions(rest) + 2 == present.size())
        return undoDivisions(add(rest, scale(remainder->dividend, factor)));
    }
  return sum;
}

std::optional<BitSum> BitSums::computeCounter(Value value) {
  std::optional<CountedLoop> loop = CountedLoop::get(value);
  if (!loop)
    return std::nullopt;
  std::optional<int64_t> first = getConstantIntValue(loop->start);
  BitSum start = first ? BitSum{{}, *first} : get(cast<Value>(loop->start));
  auto range = start.getRange();
  if (!range || range->first >= loop->end ||
      !isExact(start, getIntegerWidth(value.getType()), /*isUnsigned=*/true))
    return std::nullopt;
  // No compiler unrolls a loop whose trip count varies by more than one.
  if (range->second - range->first >= loop->step)
    return std::nullopt;
  llvm::KnownBits known(64);
  known.Zero.setLowBits(llvm::countr_zero<uint64_t>(loop->step));
  known.Zero.setBitsFrom(
      llvm::bit_width<uint64_t>(loop->end - 1 - range->first));
  return add(start, makeAtom(formulas.getProgress(value, getFormula(start, 64)),
                             known));
}

std::optional<BitSum> BitSums::compute(Value value) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return BitSum{{}, constant.sextOrTrunc(64).getSExtValue()};
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return computeCounter(value);
  Operation *op = result.getOwner();
  if (!llvm::all_of(op->getOperandTypes(), [](Type type) {
        return isNumber(type) && type.isIntOrIndex();
      }))
    return std::nullopt;
  if (std::optional<Op> integer = getIntegerOp(result)) {
    Value left = op->getOperands().front();
    BitSum lhs = get(left);
    BitSum rhs = get(op->getOperands().back());
    unsigned width = getIntegerWidth(left.getType());
    if (std::optional<BitSum> sum = combine(*integer, lhs, rhs, width,
                                            getIntegerWidth(value.getType())))
      return sum;
    // Where LLVM knows the range too, it narrows the program's own op.
    if (width == 64 && bits.get(left).countMaxActiveBits() >= 32)
      if (std::optional<BitSum> narrow = divideNarrowly(*integer, lhs, rhs))
        return narrow;
    BitSum atom = makeAtom(value);
    noteDivision(*integer, atom, lhs, rhs, width);
    return atom;
  }
  std::optional<AffineForm> form = getAffineForm(result);
  if (!form || form->map.getNumResults() != 1 ||
      !form->map.getResult(0).isPureAffine() ||
      hasBadDivisor(form->map.getResult(0)))
    return std::nullopt;
  return foldAffineExpr(
      form->map.getResult(0), form->map.getNumDims(),
      [](int64_t number) { return BitSum{{}, number}; },
      [&](unsigned operand) { return get(form->operands[operand]); },
      [&](Op kind, const BitSum &lhs, const BitSum &rhs) {
        return combineAffine(kind, lhs, rhs);
      });
}

BitSum BitSums::get(Value value) {
  if (auto found = sums.find(value); found != sums.end())
    return found->second;
  // A value with deeper operands or more terms becomes an atom, which keeps the
  // work linear.
  constexpr int kMaxDepth = 64;
  constexpr size_t kMaxTerms = 256;
  ++depth;
  std::optional<BitSum> sum = depth < kMaxDepth ? compute(value) : std::nullopt;
  --depth;
  if (!sum || sum->terms.size() > kMaxTerms)
    sum = makeAtom(value);
  return sums[value] = *sum;
}

BitSum BitSums::get(AffineExpr expr, const Position &position) {
  return undoDivisions(foldAffineExpr(
      expr, /*dims=*/0, [](int64_t number) { return BitSum{{}, number}; },
      [&](unsigned number) {
        const Symbol &symbol = position.symbols[number];
        if (symbol.kind == Symbol::Kind::Index)
          return get(symbol.value);
        return makeAtom(
            formulas.getInput(symbol),
            bits.get(getAffineSymbolExpr(number, expr.getContext()), position));
      },
      [&](Op op, const BitSum &lhs, const BitSum &rhs) {
        return combineAffine(op, lhs, rhs);
      }));
}

size_t BitSums::countDivisions(const BitSum &sum) const {
  llvm::SmallPtrSet<const FormulaNode *, 4> atoms;
  for (BitTerm term : sum.terms)
    if (divisions.contains(term.atom))
      atoms.insert(term.atom);
  return atoms.size();
}

Value BitSums::getWhole(const BitSum &sum) const {
  if (sum.terms.empty())
    return {};
  const std::optional<Symbol> &input = sum.terms.front().atom->input;
  auto found = input ? sums.find(input->value) : sums.end();
  return found != sums.end() && found->second == sum ? found->first : Value();
}

SmallVector<Formula> BitSums::getFields(ArrayRef<BitTerm> terms, unsigned width,
                                        Op join) const {
  auto cut = [&](uint64_t number) {
    return number & llvm::maskTrailingOnes<uint64_t>(width);
  };
  SmallVector<BitTerm, 64> rest(llvm::make_filter_range(
      terms, [&](BitTerm term) { return cut(term.weight); }));
  llvm::sort(rest, [](BitTerm a, BitTerm b) {
    return std::tuple{a.atom->isUnrolled, a.atom->depth, a.atom->number,
                      a.bit} <
           std::tuple{b.atom->isUnrolled, b.atom->depth, b.atom->number, b.bit};
  });
  SmallVector<Formula> fields;
  while (!rest.empty()) {
    // A field is a run of bits of one atom whose weights double from bit to
    // bit.
    BitTerm first = rest.front();
    uint64_t weight = first.weight, field = 0;
    bool isAlone = join == Op::Xor && !llvm::isPowerOf2_64(weight);
    llvm::erase_if(rest, [&](BitTerm term) {
      bool belongs = term.atom == first.atom &&
                     (!isAlone || term.bit == first.bit) &&
                     !cut((weight << (term.bit - first.bit)) - term.weight);
      assert(!(belongs && field >> term.bit & 1) && "a bit has one term");
      field |= belongs ? uint64_t{1} << term.bit : 0;
      return belongs;
    });

    unsigned zeros = std::min<unsigned>(llvm::countr_zero(weight), first.bit);
    unsigned shift = first.bit - zeros;
    int64_t factor = first.weight >> zeros;
    Formula atom = *first.atom;
    atom = field == cut(field) ? atom.resize(width) >> shift
                               : (atom >> shift).resize(width);
    auto [unknown, ones] = atomBits.at(first.atom);
    if (uint64_t others = ((unknown & ~field) | ones) >> shift;
        cut(static_cast<uint64_t>(factor) * (others & -others)))
      atom = atom & static_cast<int64_t>(field >> shift);
    fields.push_back(atom * factor);
  }
  return fields;
}

Formula BitSums::getFormula(const BitSum &sum, unsigned width) const {
  return llvm::sum_of(getFields(sum.terms, width), Formula()) + sum.constant;
}

} // namespace mlir::swz
