//===- FormulaSums.cpp - Sums that can be computed again ------------------===//

#include "Transforms/Addresses/FormulaSums.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::swz {

using Op = IntegerOp;

BitSum FormulaSums::getSum(Formula atom, const llvm::KnownBits &known) {
  if (std::optional<int64_t> constant = atom.getConstant())
    return {{}, *constant};
  unsigned number = atom.getNode()->number;
  return BitSum::getAtom(
      number,
      atomBits.try_emplace(number, known.sextOrTrunc(64)).first->second);
}

BitSum FormulaSums::makeAtom(const Symbol &symbol,
                             const llvm::KnownBits &known) {
  llvm::KnownBits all = known;
  if (symbol.kind == Symbol::Kind::Index && isNumber(symbol.value.getType()))
    all = all.unionWith(ranges.get(symbol.value).toKnownBits());
  // The two can disagree in code that never runs.
  return getSum(formulas.getInput(symbol), all.hasConflict() ? known : all);
}

/// A GPU divides 32 bits in a fraction of the instructions that 64 take.
std::optional<BitSum> FormulaSums::divideNarrowly(const SumOp &op) {
  std::optional<SumOp> division = op.getAsDivision();
  auto range = op.lhs.getRange();
  bool isBitwise = op.op == Op::And || op.op == Op::ShrU || op.op == Op::ShrS;
  if (!division || isBitwise || !range ||
      !op.lhs.isExact(32, /*isUnsigned=*/true) ||
      !llvm::isInt<32>(op.rhs.constant))
    return std::nullopt;
  int64_t divisor = op.rhs.constant;
  Formula dividend = getFormula(op.lhs, 32);
  llvm::KnownBits known(64);
  if (!division->isRemainder()) {
    known.Zero.setBitsFrom(llvm::bit_width<uint64_t>(range->second / divisor));
    return getSum((dividend / divisor).resize(64), known);
  }
  known.Zero.setBitsFrom(llvm::bit_width<uint64_t>(divisor - 1));
  known.Zero.setLowBits(llvm::countr_zero(op.lhs.getPossibleBits() | divisor));
  return getSum((dividend % divisor).resize(64), known);
}

BitSum FormulaSums::makeAtom(const SumOp &op, Value result) {
  // LLVM narrows the division by itself if known bits show that the dividend is
  // small.
  bool isNarrowed =
      op.width < 64 ||
      (result &&
       bits.get(result.getDefiningOp()->getOperand(0)).countMaxActiveBits() <
           32);
  std::optional<BitSum> atom = isNarrowed ? std::nullopt : divideNarrowly(op);
  if (!atom && result)
    atom = makeAtom({Symbol::Kind::Index, result}, bits.get(result));
  if (!atom) {
    // A subexpression of an affine map has no SSA value, so build a formula for
    // it.
    SumOp plain = op.getAsDivision().value_or(op);
    atom = getSum(Formula::combine(plain.op, getFormula(plain.lhs, 64),
                                   getFormula(plain.rhs, 64)),
                  plain.getKnownBits());
  }
  noteDivision(op, *atom);
  return *atom;
}

std::optional<BitSum> FormulaSums::splitInductionVar(Value value) {
  std::optional<CountedLoop> loop = CountedLoop::get(value);
  if (!loop)
    return std::nullopt;
  std::optional<int64_t> first = getConstantIntValue(loop->start);
  BitSum start = first ? BitSum{{}, *first} : get(cast<Value>(loop->start));
  auto range = start.getRange();
  if (!range || range->first >= loop->end ||
      !start.isExact(getIntegerWidth(value.getType()), /*isUnsigned=*/true))
    return std::nullopt;
  // Give up if the trip count varies by more than one, since no compiler
  // unrolls such a loop.
  if (range->second - range->first >= loop->step)
    return std::nullopt;
  llvm::KnownBits known(64);
  known.Zero.setLowBits(llvm::countr_zero<uint64_t>(loop->step));
  known.Zero.setBitsFrom(
      llvm::bit_width<uint64_t>(loop->end - 1 - range->first));
  return add(start,
             getSum(formulas.getProgress(value, getFormula(start, 64)), known));
}

std::optional<BitSum> FormulaSums::takeApart(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return splitInductionVar(value);
  // Formulas cannot take pointers, or divide by a number that may be zero. Such
  // values stay atoms.
  if (!llvm::all_of(result.getOwner()->getOperandTypes(),
                    [](Type type) { return type.isIntOrIndex(); }))
    return std::nullopt;
  if (std::optional<AffineForm> form = getAffineForm(result))
    for (AffineExpr expr : form->map.getResults())
      if (!expr.isPureAffine() || hasBadDivisor(expr))
        return std::nullopt;
  return IndexSums::takeApart(value);
}

Value FormulaSums::getWhole(const BitSum &sum) {
  if (sum.terms.empty())
    return {};
  std::optional<Symbol> input = formulas[sum.terms.front().atom].input;
  return input && input->kind == Symbol::Kind::Index && get(input->value) == sum
             ? input->value
             : Value();
}

SmallVector<Formula> FormulaSums::getFields(ArrayRef<BitTerm> terms,
                                            unsigned width, Op join) const {
  auto cut = [&](uint64_t number) {
    return number & llvm::maskTrailingOnes<uint64_t>(width);
  };
  SmallVector<BitTerm, 64> rest(llvm::make_filter_range(
      terms, [&](BitTerm term) { return cut(term.weight); }));
  auto getRank = [&](BitTerm term) {
    const FormulaNode &atom = formulas[term.atom];
    return std::tuple{atom.isUnrolled, atom.depth, term.atom, term.bit};
  };
  llvm::sort(rest,
             [&](BitTerm a, BitTerm b) { return getRank(a) < getRank(b); });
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
    Formula atom = formulas[first.atom];
    atom = field == cut(field) ? atom.resize(width) >> shift
                               : (atom >> shift).resize(width);
    uint64_t possible = ~atomBits.at(first.atom).Zero.getZExtValue();
    if (uint64_t others = (possible & ~field) >> shift;
        cut(static_cast<uint64_t>(factor) * (others & -others)))
      atom = atom & static_cast<int64_t>(field >> shift);
    fields.push_back(atom * factor);
  }
  return fields;
}

Formula FormulaSums::getFormula(const BitSum &sum, unsigned width) const {
  return getFormula(SplitOffset{0, sum}, width);
}

Formula FormulaSums::getFormula(const SplitOffset &offset,
                                unsigned width) const {
  Formula result =
      llvm::sum_of(getFields(offset.sum.terms, width), offset.opaque) +
      offset.sum.constant;
  // A constant has no width of its own. Its upper bits must go with the terms
  // that `getFields` dropped, or a division would bring them down.
  std::optional<int64_t> constant = result.getConstant();
  return constant ? Formula(llvm::SignExtend64(*constant, width)) : result;
}

} // namespace mlir::swz
