//===- LinearAddress.cpp - A pointer as a base plus a sum -----------------===//

#include "Target/Serializer/Indices/LinearAddress.h"

#include "llvm/IR/PatternMatch.h"

namespace mlir::swz::indices {

namespace {

/// Which sums of two variables are split into their operands.
enum class Splitting {
  /// None, since a value on the way from the address has other uses.
  None,
  /// Those that nothing but this address uses.
  Private,
  /// The first, and then the private ones.
  First,
  All
};

struct Linearizer {
  bool isExact(const Instruction &op) const;
  void accumulate(Value *value, uint64_t factor, Splitting splitting);
  bool trySplitting(Value *value, uint64_t factor);

  const Ranges &ranges;
  unsigned bits;
  LinearAddress address;
  /// Limits the work for one address.
  int stepsLeft = 64;
};

} // namespace

/// Whether `op` gives, in the low `bits` of its sign extension, what it would
/// give on the sign extensions of its operands.
bool Linearizer::isExact(const Instruction &op) const {
  unsigned width = op.getType()->getIntegerBitWidth(),
           source = op.getOperand(0)->getType()->getIntegerBitWidth();
  if (std::min(width, source) >= bits)
    return true;
  auto getRange = [&](unsigned number) {
    return ranges.get(op.getOperand(number), &op);
  };
  switch (op.getOpcode()) {
  case Instruction::SExt:
  case Instruction::Or:
    return true;
  case Instruction::ZExt:
    return op.hasNonNeg() || getRange(0).isAllNonNegative();
  case Instruction::Trunc:
    return op.hasNoSignedWrap() || fits(getRange(0), width);
  default:
    return op.hasNoSignedWrap() ||
           fits(getRange(0).signExtend(2 * width).binaryOp(
                    llvm::cast<llvm::BinaryOperator>(op).getOpcode(),
                    getRange(1).signExtend(2 * width)),
                width);
  }
}

/// Adds `factor * value` to `address`.
void Linearizer::accumulate(Value *value, uint64_t factor,
                            Splitting splitting) {
  using namespace llvm::PatternMatch;
  Value *lhs = nullptr, *rhs = nullptr;
  const llvm::APInt *number = nullptr;
  if (match(value, m_APInt(number))) {
    address.constant += factor * number->sextOrTrunc(64).getZExtValue();
    return;
  }
  auto *op = llvm::dyn_cast<Instruction>(value);
  if (splitting == Splitting::Private && op && !op->hasOneUse())
    splitting = Splitting::None;
  auto add = [&](Value *part, uint64_t times) {
    accumulate(part, factor * times,
               splitting == Splitting::First ? Splitting::Private : splitting);
  };
  auto is = [&](auto pattern) {
    return op && stepsLeft > 0 && match(op, pattern) && isExact(*op);
  };
  auto isSplit = [&] {
    return splitting != Splitting::None || llvm::isa<llvm::Constant>(lhs) ||
           llvm::isa<llvm::Constant>(rhs);
  };
  --stepsLeft;
  if (is(m_CombineOr(m_ZExtOrSExt(m_Value(lhs)), m_Trunc(m_Value(lhs))))) {
    add(lhs, 1);
  } else if (is(m_AddLike(m_Value(lhs), m_Value(rhs))) && isSplit()) {
    add(lhs, 1);
    add(rhs, 1);
  } else if (is(m_Sub(m_Value(lhs), m_Value(rhs))) && isSplit()) {
    add(lhs, 1);
    add(rhs, -1);
  } else if (is(m_Mul(m_Value(lhs), m_APInt(number)))) {
    add(lhs, number->sextOrTrunc(64).getZExtValue());
  } else if (is(m_Shl(m_Value(lhs), m_APInt(number))) && number->ult(64)) {
    add(lhs, uint64_t{1} << number->getZExtValue());
  } else {
    uint64_t total = address.factors[value] += factor;
    if (!(total & llvm::maskTrailingOnes<uint64_t>(bits)))
      address.factors.erase(value);
  }
}

/// Splits the term `value`, a sum with other uses, if its parts cancel or join
/// other terms, or if one more term buys a constant.
bool Linearizer::trySplitting(Value *value, uint64_t factor) {
  for (Splitting splitting : {Splitting::First, Splitting::All}) {
    Linearizer trial = *this;
    trial.address.factors.erase(value);
    trial.accumulate(value, factor, splitting);
    bool hasNewConstant = trial.address.constant != address.constant;
    if (!trial.address.factors.contains(value) &&
        trial.address.factors.size() <=
            address.factors.size() + hasNewConstant) {
      address = std::move(trial.address);
      stepsLeft = trial.stepsLeft;
      return true;
    }
  }
  return false;
}

std::optional<LinearAddress> linearize(Value *pointer, unsigned bits,
                                       const Ranges &ranges,
                                       const llvm::DataLayout &dataLayout) {
  Linearizer linearizer{ranges, bits, {pointer, {}}};
  LinearAddress &address = linearizer.address;
  // A pointer that an unrolled loop advances is cheapest as it is.
  constexpr int kMaxSteps = 16;
  int steps = 0;
  while (auto *step = llvm::dyn_cast<llvm::GEPOperator>(address.base)) {
    llvm::SmallMapVector<Value *, llvm::APInt, 4> indices;
    llvm::APInt constant(64, 0);
    if (++steps > kMaxSteps ||
        !step->collectOffset(dataLayout, 64, indices, constant))
      return std::nullopt;
    address.constant += constant.getZExtValue();
    for (auto &[index, scale] : indices)
      linearizer.accumulate(index, scale.getZExtValue(), Splitting::Private);
    address.base = step->getPointerOperand();
  }
  for (bool hasChanged = true; hasChanged;)
    hasChanged = llvm::any_of(llvm::to_vector(address.factors), [&](auto term) {
      return linearizer.trySplitting(term.first, term.second);
    });
  return address;
}

} // namespace mlir::swz::indices
