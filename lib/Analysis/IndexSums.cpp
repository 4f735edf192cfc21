//===- IndexSums.cpp - Addresses as sums ----------------------------------===//

#include "Analysis/IndexSums.h"

#include "Analysis/Arithmetic/Affine.h"
#include "Analysis/Launch.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using llvm::KnownBits;

namespace mlir::swz {

/// A value with more terms or deeper operands becomes an atom, which keeps the
/// work linear.
static constexpr size_t kMaxTerms = 16;
static constexpr int kMaxDepth = 128;

static constexpr unsigned kAddressBits = 32;

static int64_t computeNumber(IntegerOp op, int64_t lhs, int64_t rhs,
                             unsigned width, unsigned resultWidth) {
  computeNumbers(op, lhs, rhs, width, resultWidth);
  return lhs;
}

Sum IndexSums::getConstant(int64_t number, unsigned width) {
  APInt value = APInt(64, number).trunc(width);
  return {{}, value.getSExtValue(), KnownBits::makeConstant(value)};
}

/// `lhs + factor * rhs`. The caller has to set the result's known bits.
static Sum addScaled(Sum lhs, const Sum &rhs, int64_t factor) {
  auto add = [&](int64_t &to, int64_t number) {
    to = llvm::SignExtend64(to + static_cast<uint64_t>(number) * factor,
                            lhs.bits.getBitWidth());
  };
  add(lhs.constant, rhs.constant);
  for (auto [atom, multiple] : rhs.terms) {
    auto *term = llvm::lower_bound(lhs.terms, std::pair{atom, INT64_MIN});
    if (term == lhs.terms.end() || term->first != atom)
      term = lhs.terms.insert(term, {atom, 0});
    add(term->second, multiple);
    if (!term->second)
      lhs.terms.erase(term);
  }
  return lhs;
}

unsigned IndexSums::countZeros(const Sum &sum) const {
  // Counts the trailing zero bits of the terms, never including the sign bit.
  unsigned zeros = sum.bits.getBitWidth() - 1;
  for (auto [atom, factor] : sum.terms)
    zeros = std::min(zeros, atoms[atom].bits.countMinTrailingZeros() +
                                llvm::countr_zero<uint64_t>(factor));
  return zeros;
}

KnownBits IndexSums::getTermBits(const Sum &sum) const {
  unsigned width = sum.bits.getBitWidth();
  KnownBits bits = getConstant(0, width).bits;
  for (auto [atom, factor] : sum.terms) {
    KnownBits term = atoms[atom].bits.anyextOrTrunc(width);
    bits = KnownBits::add(
        bits, factor == 1
                  ? term
                  : KnownBits::mul(term, getConstant(factor, width).bits));
  }
  return bits;
}

/// A new atom for a value with these known `bits`. The known low bits become
/// the sum's constant, so the atom's own low bits are zero.
Sum IndexSums::makeAtom(const KnownBits &bits) {
  if (bits.isConstant())
    return getConstant(bits.getConstant().getSExtValue(), bits.getBitWidth());
  unsigned zeros = (bits.Zero | bits.One).countr_one();
  atoms.push_back({bits});
  atoms.back().bits.One.clearLowBits(zeros);
  atoms.back().bits.Zero.setLowBits(zeros);
  return {{{atoms.size() - 1, 1}},
          static_cast<int64_t>(bits.One.getLoBits(zeros).getZExtValue()),
          bits};
}

Sum IndexSums::intern(IntegerOp op, const Sum &lhs, const Sum &rhs,
                      unsigned width) {
  unsigned from = lhs.bits.getBitWidth();
  auto [entry, isNew] = results.try_emplace(
      {op, width, lhs.terms, lhs.constant, rhs.terms, rhs.constant});
  Sum &result = entry->second;
  if (!isNew)
    return result;
  KnownBits bits = computeBits(op, lhs.bits, rhs.bits, width);
  result = makeAtom(bits.hasConflict() ? KnownBits(width) : bits);
  if ((op == IntegerOp::CastS || op == IntegerOp::CastU) &&
      std::min(from, width) >= kAddressBits && !result.terms.empty()) {
    Sum source = dropCasts(lhs);
    source.constant =
        computeNumber(IntegerOp::Sub, source.constant, result.constant, 64, 64);
    atoms[result.terms.front().first].source = source;
  }
  return result;
}

/// Applies a mask or a shift separately to a constant that shares no bit with
/// the terms of `lhs`.
std::optional<Sum> IndexSums::splitDisjoint(IntegerOp op, const Sum &lhs,
                                            const Sum &rhs, unsigned width) {
  if (!splitsConstants || !lhs.constant || !rhs.terms.empty() ||
      (op != IntegerOp::And && op != IntegerOp::ShrU && op != IntegerOp::ShrS))
    return std::nullopt;
  Sum rest{lhs.terms, 0, getTermBits(lhs)},
      constant = getConstant(lhs.constant, width);
  if (!KnownBits::haveNoCommonBitsSet(rest.bits, constant.bits))
    return std::nullopt;
  return combine(IntegerOp::Add, combine(op, rest, rhs),
                 combine(op, constant, rhs));
}

/// Applies `op` separately to the low bits that only constants reach.
Sum IndexSums::split(IntegerOp op, Sum lhs, Sum rhs, unsigned width) {
  if (std::optional<Sum> parts = splitDisjoint(op, lhs, rhs, width))
    return *parts;
  unsigned zeros = splitsConstants ? countZeros(lhs) : 0;
  bool isBitwise =
      op == IntegerOp::And || op == IntegerOp::Or || op == IntegerOp::Xor;
  if (isBitwise)
    zeros = std::min(zeros, countZeros(rhs));
  else if (llvm::is_contained({IntegerOp::DivU, IntegerOp::FloorDiv,
                               IntegerOp::RemU, IntegerOp::Mod},
                              op))
    zeros = rhs.terms.empty() && rhs.constant > 0
                ? std::min<unsigned>(zeros,
                                     llvm::countr_zero<uint64_t>(rhs.constant))
                : 0;
  else if (op == IntegerOp::ShrU || op == IntegerOp::ShrS)
    zeros = rhs.terms.empty() ? zeros : 0;
  else if (op != IntegerOp::CastU && op != IntegerOp::CastS)
    zeros = 0;
  if (!zeros)
    return intern(op, lhs, rhs, width);

  auto takeLow = [&](Sum &sum) {
    int64_t low = sum.constant & llvm::maskTrailingOnes<uint64_t>(zeros);
    sum.constant -= low;
    sum.bits.One.clearLowBits(zeros);
    sum.bits.Zero.setLowBits(zeros);
    return low;
  };
  int64_t left = takeLow(lhs), right = isBitwise ? takeLow(rhs) : rhs.constant;
  int64_t low = computeNumber(op, left, right, lhs.bits.getBitWidth(), width);
  if (!left && !(isBitwise && right))
    return intern(op, lhs, rhs, width);
  return combine(IntegerOp::Add, combine(op, lhs, rhs, width),
                 getConstant(low, width));
}

/// Returns an equivalent op that is easier to analyse, and adjusts `rhs` for
/// it.
static IntegerOp simplify(IntegerOp op, const Sum &lhs, Sum &rhs) {
  unsigned width = lhs.bits.getBitWidth();
  if ((op == IntegerOp::Or || op == IntegerOp::Xor) &&
      KnownBits::haveNoCommonBitsSet(lhs.bits, rhs.bits))
    return IntegerOp::Add;
  if (!rhs.terms.empty() || rhs.constant < 0)
    return op;
  if (op == IntegerOp::Shl && rhs.constant < width) {
    rhs = IndexSums::getConstant(static_cast<int64_t>(1ULL << rhs.constant),
                                 width);
    return IntegerOp::Mul;
  }
  if (lhs.bits.isNonNegative() && op == IntegerOp::DivS)
    op = IntegerOp::DivU;
  if (lhs.bits.isNonNegative() && op == IntegerOp::RemS)
    op = IntegerOp::RemU;
  if (!llvm::isPowerOf2_64(rhs.constant))
    return op;
  if (op == IntegerOp::RemU || op == IntegerOp::Mod) {
    rhs = IndexSums::getConstant(rhs.constant - 1, width);
    return IntegerOp::And;
  }
  if (op != IntegerOp::DivU && op != IntegerOp::FloorDiv)
    return op;
  rhs = IndexSums::getConstant(llvm::Log2_64(rhs.constant), width);
  return op == IntegerOp::DivU ? IntegerOp::ShrU : IntegerOp::ShrS;
}

static bool changesNothing(IntegerOp op, const Sum &lhs, const Sum &rhs) {
  if (op == IntegerOp::And)
    return (lhs.bits.Zero | rhs.bits.One).isAllOnes();
  return (op == IntegerOp::ShrU || op == IntegerOp::ShrS) && rhs.bits.isZero();
}

Sum IndexSums::combine(IntegerOp op, Sum lhs, Sum rhs, unsigned resultWidth) {
  unsigned from = lhs.bits.getBitWidth();
  unsigned width = resultWidth ? resultWidth : from;
  if (op == IntegerOp::CastU || op == IntegerOp::CastS) {
    if (width == from)
      return lhs;
    rhs = getConstant(0, from);
  }
  if (lhs.terms.empty() && rhs.terms.empty())
    return getConstant(
        computeNumber(op, lhs.constant, rhs.constant, from, width), width);
  op = simplify(op, lhs, rhs);
  if (changesNothing(op, lhs, rhs))
    return lhs;
  if (op == IntegerOp::Mul && lhs.terms.empty())
    std::swap(lhs, rhs);

  Sum result;
  if (op == IntegerOp::Add || op == IntegerOp::Sub)
    result = addScaled(lhs, rhs, op == IntegerOp::Add ? 1 : -1);
  else if (op == IntegerOp::Mul && rhs.terms.empty())
    result = addScaled(getConstant(0, width), lhs, rhs.constant);
  else
    return split(op, std::move(lhs), std::move(rhs), width);
  if (result.terms.empty())
    return getConstant(result.constant, width);
  if (result.terms.size() > kMaxTerms)
    return intern(op, lhs, rhs, width);
  // Terms that cancel or add up can tell more than the operands did.
  result.bits = computeBits(op, lhs.bits, rhs.bits);
  unsigned zeros = countZeros(result);
  if ((result.bits.Zero | result.bits.One).countr_one() < zeros)
    result.bits.insertBits(getConstant(result.constant, zeros).bits, 0);
  return result;
}

Sum IndexSums::get(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  ++depth;
  Sum sum = compute(value);
  --depth;
  return known[value] = sum;
}

template <typename GetOperand>
static Sum evaluate(IndexSums &sums, AffineExpr expr, unsigned dims,
                    const GetOperand &getOperand) {
  return foldAffineExpr(
      expr, dims, [](int64_t number) { return IndexSums::getConstant(number); },
      getOperand,
      [&](IntegerOp op, Sum lhs, Sum rhs) {
        return sums.combine(op, std::move(lhs), std::move(rhs));
      });
}

Sum IndexSums::get(AffineMap map, ValueRange operands) {
  return evaluate(*this, map.getResult(0), map.getNumDims(),
                  [&](unsigned operand) {
                    Sum sum = get(operands[operand]);
                    return combine(IntegerOp::CastS, sum, sum, 64);
                  });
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

Sum IndexSums::compute(Value value) {
  auto result = dyn_cast<OpResult>(value);
  Operation *op = value.getDefiningOp();
  if (op && depth < kMaxDepth &&
      llvm::all_of(op->getOperandTypes(), isNumber)) {
    if (std::optional<IntegerOp> integer = getIntegerOp(result)) {
      Sum lhs = get(op->getOperands().front());
      return combine(*integer, lhs, get(op->getOperands().back()),
                     getIntegerWidth(value.getType()));
    }
    if (std::optional<AffineForm> form = getAffineForm(result);
        form && form->map.getNumResults() == 1)
      return get(form->map, form->operands);
  }
  if (isConstantInThread(op)) {
    // What is known of an id depends on the block size of its kernel.
    Operation *scope = getKernel(value);
    if (!scope)
      scope = op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
    auto [entry, isNew] = queries.try_emplace(
        {scope, op->getName(), op->getAttrDictionary(), value.getType()});
    if (isNew)
      entry->second = makeAtom(leaves.get(value));
    return entry->second;
  }
  return makeAtom(leaves.get(value));
}

Sum IndexSums::dropCasts(const Sum &sum) {
  Sum result = getConstant(sum.constant, kAddressBits);
  for (auto [atom, factor] : sum.terms)
    result = addScaled(result, atoms[atom].source.value_or(Sum{{{atom, 1}}}),
                       factor);
  return result;
}

Sum IndexSums::getOffset(const Position &position) {
  return dropCasts(
      evaluate(*this, position.offset, /*dims=*/0, [&](unsigned symbol) {
        auto [kind, value, dim] = position.symbols[symbol];
        if (kind != Symbol::Kind::Stride)
          return get(value);
        auto [entry, isNew] = strides.try_emplace({value, dim});
        if (isNew)
          entry->second = makeAtom(leaves.get(
              getAffineSymbolExpr(symbol, value.getContext()), position));
        return entry->second;
      }));
}

void IndexSums::enter(Block &body, ArrayRef<Sum> arguments) {
  for (Value argument : body.getArguments())
    known.erase(argument);
  for (Operation &op : body)
    for (Value result : op.getResults())
      known.erase(result);
  for (auto [argument, sum] : llvm::zip(body.getArguments(), arguments))
    if (isNumber(argument.getType()))
      known[argument] = sum;
}

} // namespace mlir::swz
