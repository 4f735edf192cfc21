//===- IndexSums.cpp - Indices as sums of weighted bits -------------------===//

#include "Analysis/IndexSums.h"

#include "Analysis/Launch.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::swz {

/// A value with more terms or deeper operands becomes an atom, which keeps the
/// work linear.
static constexpr size_t kMaxTerms = 512;
static constexpr int kMaxDepth = 128;

/// Whether `op`, with this `result`, is simple enough that `ptxas` sees through
/// it too.
static bool isLinear(const SumOp &op, const BitSum &result) {
  if (result.terms.empty())
    return true;
  if (op.isCast())
    return std::min(op.width, op.resultWidth) >= kSharedAddressBits;
  return result == op.lhs ||
         llvm::is_contained({IntegerOp::Add, IntegerOp::Sub, IntegerOp::Mul,
                             IntegerOp::Shl, IntegerOp::Or, IntegerOp::Xor},
                            op.op);
}

BitSum IndexSums::combine(const SumOp &op, Value result) {
  std::optional<BitSum> sum = op.evaluate();
  if (sum && sum->terms.size() <= kMaxTerms &&
      (strength == Strength::Full || isLinear(op, *sum)))
    return std::move(*sum);
  return makeAtom(op, result);
}

/// Splits the operands of `op` into their constant bits and the rest, and
/// applies `op` to each part separately. Empty if no constant bit is set.
std::optional<BitSum> IndexSums::splitConstants(SumOp op) {
  bool isBitwise = llvm::is_contained(
      {IntegerOp::And, IntegerOp::Or, IntegerOp::Xor}, op.op);
  uint64_t separate = op.lhs.getConstantBits();
  if (isBitwise) {
    separate &= op.rhs.getConstantBits();
  } else if (!op.isCast()) {
    if (!op.getAsDivision())
      return std::nullopt;
    // Only a power of two divides bit by bit. For another divisor, split off
    // only the low bits that are zero both in it and in the dividend's varying
    // part.
    if (!llvm::isPowerOf2_64(op.rhs.constant))
      separate = llvm::maskTrailingOnes<uint64_t>(
          llvm::countr_zero(~separate | op.rhs.constant));
  }
  auto take = [&](BitSum &sum) {
    BitSum part =
        truncate({{}, sum.constant & static_cast<int64_t>(separate)}, op.width);
    sum = add(sum, scale(part, -1));
    return part;
  };
  SumOp constants{op.op, take(op.lhs), isBitwise ? take(op.rhs) : op.rhs,
                  op.width, op.resultWidth};
  if (!constants.lhs.constant && !(isBitwise && constants.rhs.constant))
    return std::nullopt;
  return add(combine(op), combine(constants));
}

BitSum IndexSums::makeAtom(const SumOp &op, Value) {
  SumOp key{op.op, truncate(op.lhs, op.width),
            op.isCast() ? BitSum() : truncate(op.rhs, op.width), op.width,
            op.resultWidth};
  key = key.getAsDivision().value_or(key);
  if (key.op == IntegerOp::Mod && llvm::isPowerOf2_64(key.rhs.constant) &&
      key.rhs.terms.empty())
    key.op = IntegerOp::RemU;
  if (strength == Strength::Full)
    if (std::optional<BitSum> parts = splitConstants(key))
      return *parts;

  auto [entry, isNew] = results.try_emplace(key);
  BitSum &result = entry->second;
  if (!isNew)
    return result;
  if (key.isCast() && key.width >= kSharedAddressBits &&
      key.resultWidth > key.width) {
    // An extension changes none of the bits of a shared address. So write the
    // result as the operand plus an atom for the upper bits.
    llvm::KnownBits upper(key.resultWidth);
    upper.Zero.setLowBits(key.width);
    return result = add(key.lhs, BitSum::getAtom(atoms++, upper));
  }
  result = BitSum::getAtom(atoms++, key.getKnownBits());
  noteDivision(key, result);
  return result;
}

/// Whether `op` gives a thread the same value wherever it is in the kernel, as
/// a thread id or the address of a global does. Purity is not enough:
/// `linalg.index` is pure, but varies.
static bool isConstantInThread(Operation *op) {
  return op && !op->getNumOperands() && op->getNumResults() == 1 &&
         !op->getNumRegions() && isPure(op) &&
         (isa_and_present<gpu::GPUDialect, NVVM::NVVMDialect>(
              op->getDialect()) ||
          isa<LLVM::AddressOfOp>(op));
}

BitSum IndexSums::makeAtom(const Symbol &symbol, const llvm::KnownBits &known) {
  BitSum atom = BitSum::getAtom(atoms++, known);
  Operation *op = symbol.value.getDefiningOp();
  if (symbol.kind != Symbol::Kind::Index || !op)
    return atom;
  // Equal ids share an atom. The key includes the query, since another
  // dialect's op need not have it in its attributes.
  std::optional<LaunchQuery> id = describeId(symbol.value);
  if (id ? id->kind == LaunchQuery::Kind::Argument : !isConstantInThread(op))
    return atom;
  // What is known of an id depends on the block size of its kernel.
  return ids
      .try_emplace({getLaunchScope(op), op->getName(), op->getAttrDictionary(),
                    symbol.value.getType(),
                    id ? static_cast<unsigned>(id->kind) * 3 + id->dim : 0},
                   atom)
      .first->second;
}

void IndexSums::noteDivision(const SumOp &op, const BitSum &atom) {
  std::optional<SumOp> division = op.getAsDivision();
  // Skip a narrow dividend that may wrap: its quotient and remainder would not
  // add up to its sum.
  if (division && !atom.terms.empty() &&
      (op.width == 64 || op.lhs.isExact(op.width, /*isUnsigned=*/true)))
    divisions.try_emplace(atom.terms.front().atom, *division, atom);
}

size_t IndexSums::countDivisions(const BitSum &sum) const {
  llvm::SmallDenseSet<unsigned> found;
  for (BitTerm term : sum.terms)
    if (divisions.contains(term.atom))
      found.insert(term.atom);
  return found.size();
}

BitSum IndexSums::undoDivisions(BitSum sum) const {
  struct Multiple {
    const SumOp &op;
    const BitSum &atom;
    int64_t factor;
  };
  SmallVector<Multiple> present;
  for (BitTerm term : sum.terms)
    if (auto found = divisions.find(term.atom); found != divisions.end()) {
      const auto &[op, atom] = found->second;
      if (atom.terms.front().bit == term.bit)
        present.push_back({op, atom, term.weight >> term.bit});
    }
  for (const Multiple &remainder : present)
    for (const Multiple &quotient : present) {
      IntegerOp partner = remainder.op.op == IntegerOp::RemU
                              ? IntegerOp::DivU
                              : IntegerOp::FloorDiv;
      if (!remainder.op.isRemainder() || quotient.op.op != partner ||
          !(remainder.op.lhs == quotient.op.lhs) ||
          !(remainder.op.rhs == quotient.op.rhs))
        continue;
      // Subtract `x / d * d + x % d` and add `x`. That keeps the value, and
      // helps if both atoms cancel.
      BitSum parts =
          add(scale(quotient.atom, quotient.op.rhs.constant), remainder.atom);
      BitSum rest = add(sum, scale(scale(parts, remainder.factor), -1));
      if (countDivisions(rest) + 2 == present.size())
        return undoDivisions(
            add(rest, scale(remainder.op.lhs, remainder.factor)));
    }
  return sum;
}

std::optional<BitSum> IndexSums::takeApart(Value value) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return BitSum{{}, constant.sextOrTrunc(64).getSExtValue()};
  // Look through a hint, unless it adds known bits. Then it becomes an atom
  // with those bits.
  if (std::optional<Hint> hint = describeHint(value);
      hint && bits.get(value) == bits.get(hint->source))
    return get(hint->source);
  auto result = dyn_cast<OpResult>(value);
  if (!result || !llvm::all_of(result.getOwner()->getOperandTypes(), isNumber))
    return std::nullopt;
  if (std::optional<IntegerOp> op = getIntegerOp(result)) {
    OperandRange operands = result.getOwner()->getOperands();
    return combine({*op, get(operands.front()), get(operands.back()),
                    getIntegerWidth(operands.front().getType()),
                    getIntegerWidth(value.getType())},
                   value);
  }
  std::optional<AffineForm> form = getAffineForm(result);
  if (!form || form->map.getNumResults() != 1)
    return std::nullopt;
  return get(*form);
}

BitSum IndexSums::get(Value value) {
  if (auto found = sums.find(value); found != sums.end())
    return found->second;
  ++depth;
  std::optional<BitSum> sum =
      depth < kMaxDepth ? takeApart(value) : std::nullopt;
  --depth;
  auto kind = isa<MemRefType>(value.getType()) ? Symbol::Kind::Offset
                                               : Symbol::Kind::Index;
  if (!sum)
    sum = makeAtom({kind, value}, bits.get(value));
  return sums[value] = *sum;
}

BitSum IndexSums::evaluate(AffineExpr expr, unsigned dims,
                           function_ref<BitSum(unsigned)> getOperand) {
  return foldAffineExpr(
      expr, dims, [](int64_t number) { return BitSum{{}, number}; }, getOperand,
      [&](IntegerOp op, BitSum lhs, BitSum rhs) {
        return combine({op, std::move(lhs), std::move(rhs)});
      });
}

BitSum IndexSums::get(const AffineForm &form) {
  return evaluate(form.map.getResult(0), form.map.getNumDims(),
                  [&](unsigned number) {
                    Value operand = form.operands[number];
                    return combine({IntegerOp::CastS, get(operand), BitSum(),
                                    getIntegerWidth(operand.getType())});
                  });
}

BitSum IndexSums::get(AffineExpr expr, const Position &position) {
  BitSum sum = evaluate(expr, /*dims=*/0, [&](unsigned number) {
    const Symbol &symbol = position.symbols[number];
    if (symbol.kind != Symbol::Kind::Stride)
      return get(symbol.value);
    auto [entry, isNew] = strides.try_emplace({symbol.value, symbol.dim});
    if (isNew)
      entry->second = makeAtom(
          symbol,
          bits.get(getAffineSymbolExpr(number, expr.getContext()), position));
    return entry->second;
  });
  return strength == Strength::Full ? undoDivisions(sum) : sum;
}

void IndexSums::enter(Block &body, ArrayRef<BitSum> arguments) {
  for (Value argument : body.getArguments())
    sums.erase(argument);
  for (Operation &op : body)
    for (Value result : op.getResults())
      sums.erase(result);
  for (auto [argument, sum] : llvm::zip(body.getArguments(), arguments))
    if (isNumber(argument.getType()))
      sums[argument] = sum;
}

} // namespace mlir::swz
