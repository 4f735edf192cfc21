//===- BitForms.cpp - Words as XORs of single bits ------------------------===//

#include "Target/Serializer/Indices/BitForms.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

namespace mlir::swz::indices {

/// How many instructions above an integer are looked through.
static constexpr int kMaxDepth = 32;

uint32_t BitForm::getVaryingBits() const {
  uint32_t bits = 0;
  for (BitImage image : images)
    bits |= image.mask;
  return bits;
}

BitForm BitForm::transform(llvm::function_ref<uint32_t(uint32_t)> map) const {
  BitForm result{{}, map(constant)};
  for (BitImage image : images)
    if (uint32_t mask = map(image.mask))
      result.images.push_back({image.atom, image.bit, mask});
  return result;
}

BitForm operator^(const BitForm &lhs, const BitForm &rhs) {
  llvm::SmallVector<BitImage, 64> all;
  std::merge(lhs.images.begin(), lhs.images.end(), rhs.images.begin(),
             rhs.images.end(), std::back_inserter(all));
  BitForm result{{}, lhs.constant ^ rhs.constant};
  for (BitImage image : all) {
    if (!result.images.empty() && result.images.back().atom == image.atom &&
        result.images.back().bit == image.bit)
      image.mask ^= result.images.pop_back_val().mask;
    if (image.mask)
      result.images.push_back(image);
  }
  return result;
}

static BitForm maskForm(const BitForm &form, uint32_t kept) {
  return form.transform([&](uint32_t mask) { return mask & kept; });
}

/// `lhs & rhs`, if in each bit one of them is constant, or they are equal or
/// opposite.
static std::optional<BitForm> andForms(const BitForm &lhs, const BitForm &rhs) {
  BitForm difference = lhs ^ rhs;
  uint32_t left = lhs.getVaryingBits(), right = rhs.getVaryingBits();
  if (left & right & difference.getVaryingBits())
    return std::nullopt;
  return maskForm(lhs, (~right & rhs.constant) |
                           (left & right & ~difference.constant)) ^
         maskForm(rhs, right & ~left & lhs.constant);
}

std::optional<BitForm> addForms(const BitForm &lhs, const BitForm &rhs) {
  BitForm difference = lhs ^ rhs;
  uint32_t shared = (lhs.getVaryingBits() | lhs.constant) &
                    (rhs.getVaryingBits() | rhs.constant);
  BitForm carries;
  for (unsigned bit = llvm::countr_zero(shared); bit + 1 < kWordBits; ++bit) {
    // The next carry is the majority of a, b and c, which is a ^ (a ^ b) & (a ^
    // c).
    uint32_t own = uint32_t{1} << bit;
    BitForm a = maskForm(lhs, own);
    std::optional<BitForm> outvoted =
        andForms(maskForm(difference, own), a ^ maskForm(carries, own));
    if (!outvoted)
      return std::nullopt;
    carries = carries ^ (a ^ *outvoted).transform([](uint32_t mask) {
      return mask << 1;
    });
  }
  return difference ^ carries;
}

static std::optional<BitForm> multiplyForm(const BitForm &form,
                                           uint32_t factor) {
  std::optional<BitForm> product = BitForm();
  for (; factor && product; factor &= factor - 1)
    product = addForms(*product, form.transform([&](uint32_t mask) {
      return mask << llvm::countr_zero(factor);
    }));
  return product;
}

/// The form that is `bits` if the one-bit form `condition` is 1, and else 0.
static BitForm spreadForm(const BitForm &condition, uint32_t bits) {
  return condition.transform([&](uint32_t mask) { return mask * bits; });
}

/// Rewrites a chain of sums and products with constants as one product and one
/// sum. Carries can cancel on the way, as in `(2 t + 2) * 4 - 4`.
std::optional<BitForm> BitForms::foldConstants(Instruction &op, int depth) {
  using namespace llvm::PatternMatch;
  uint32_t factor = 1, constant = 0;
  Value *value = &op;
  for (; depth < kMaxDepth; ++depth) {
    Value *source = nullptr;
    const llvm::APInt *operand = nullptr;
    if (!match(value, m_BinOp(m_Value(source), m_APInt(operand))))
      break;
    auto number =
        static_cast<uint32_t>(operand->zextOrTrunc(kWordBits).getZExtValue());
    if (match(value, m_AddLike(m_Value(), m_Value())))
      constant += factor * number;
    else if (match(value, m_Mul(m_Value(), m_Value())))
      factor *= number;
    else if (match(value, m_Shl(m_Value(), m_Value())) &&
             operand->ult(kWordBits))
      factor <<= number;
    else
      break;
    value = source;
  }
  std::optional<BitForm> product =
      value == &op ? std::nullopt : multiplyForm(get(value, depth), factor);
  return product ? addForms(*product, {{}, constant}) : std::nullopt;
}

/// The form may have bits above the width of `op`.
std::optional<BitForm> BitForms::takeApart(Instruction &op, int depth) {
  if (!op.getNumOperands() || !op.getOperand(0)->getType()->isIntegerTy())
    return std::nullopt;
  unsigned width = op.getOperand(0)->getType()->getIntegerBitWidth();
  auto getOperand = [&](unsigned number) {
    return get(op.getOperand(number), depth + 1);
  };
  auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
  if (intrinsic && intrinsic->getIntrinsicID() == llvm::Intrinsic::bitreverse &&
      width <= kWordBits)
    return getOperand(0).transform([&](uint32_t mask) {
      return llvm::reverseBits(mask) >> (kWordBits - width);
    });
  auto *constant = op.getNumOperands() == 2
                       ? llvm::dyn_cast<llvm::ConstantInt>(op.getOperand(1))
                       : nullptr;
  unsigned shift = constant ? constant->getLimitedValue(kWordBits) : kWordBits;

  switch (op.getOpcode()) {
  case Instruction::Trunc:
  case Instruction::ZExt:
    return getOperand(0);
  case Instruction::SExt:
    if (width < kWordBits && !ranges.get(&op).isAllNonNegative())
      return std::nullopt;
    return getOperand(0);
  case Instruction::Xor:
    return getOperand(0) ^ getOperand(1);
  case Instruction::And:
    return andForms(getOperand(0), getOperand(1));
  case Instruction::Or: {
    BitForm lhs = getOperand(0), rhs = getOperand(1);
    std::optional<BitForm> both =
        llvm::cast<llvm::PossiblyDisjointInst>(op).isDisjoint()
            ? BitForm()
            : andForms(lhs, rhs);
    return both ? std::optional(lhs ^ rhs ^ *both) : std::nullopt;
  }
  case Instruction::Add:
    if (std::optional<BitForm> sum = addForms(getOperand(0), getOperand(1)))
      return sum;
    return foldConstants(op, depth);
  case Instruction::Mul:
    if (!constant)
      return std::nullopt;
    return multiplyForm(getOperand(0), getOperand(1).constant);
  case Instruction::Shl:
    if (shift >= kWordBits)
      return std::nullopt;
    return multiplyForm(getOperand(0), uint32_t{1} << shift);
  case Instruction::LShr:
    if (shift >= kWordBits || width > kWordBits)
      return std::nullopt;
    return getOperand(0).transform(
        [&](uint32_t mask) { return mask >> shift; });
  case Instruction::ICmp: {
    // LLVM writes the product of a bit and a constant as a test and a select.
    auto &compare = llvm::cast<llvm::ICmpInst>(op);
    if (!compare.isEquality() || width > kWordBits)
      return std::nullopt;
    BitForm difference = getOperand(0) ^ getOperand(1);
    if (!llvm::isPowerOf2_32(difference.getVaryingBits() | difference.constant))
      return std::nullopt;
    return difference.transform([](uint32_t mask) { return mask ? 1U : 0U; }) ^
           BitForm { {}, compare.getPredicate() == llvm::CmpInst::ICMP_EQ };
  }
  case Instruction::Select: {
    // The side that is not selected may be poison, unless it is a constant.
    if (!llvm::isa<llvm::ConstantInt>(op.getOperand(1)) ||
        !llvm::isa<llvm::ConstantInt>(op.getOperand(2)))
      return std::nullopt;
    BitForm condition = getOperand(0), otherwise = getOperand(2);
    if (llvm::any_of(condition.images, [&](BitImage image) {
          return atoms[image.atom]->getType()->isIntegerTy(1);
        }))
      return std::nullopt;
    return otherwise ^
           spreadForm(condition, (getOperand(1) ^ otherwise).constant);
  }
  default:
    return std::nullopt;
  }
}

/// The bits of the low word that a number in `range` can have set.
static uint32_t getBitsInRange(const ConstantRange &range) {
  return (~range.toKnownBits().Zero).zextOrTrunc(kWordBits).getZExtValue();
}

/// Whether `form` is better computed as the program wrote it. Each round of a
/// hash such as xorshift takes two instructions, but doubles the form's terms.
static bool isDense(const BitForm &form) {
  constexpr int kMaxBits = 3 * kWordBits;
  int bits = 0;
  for (BitImage image : form.images)
    bits += llvm::popcount(image.mask);
  return bits > kMaxBits;
}

BitForm BitForms::get(Value *value, int depth) {
  if (auto *constant = llvm::dyn_cast<llvm::ConstantInt>(value))
    return {{},
            static_cast<uint32_t>(
                constant->getValue().zextOrTrunc(kWordBits).getZExtValue())};
  if (auto found = forms.find(value); found != forms.end())
    return found->second;
  auto *op = llvm::dyn_cast<Instruction>(value);
  uint32_t possible = getBitsInRange(ranges.get(value));
  if (std::optional<BitForm> form =
          op && depth < kMaxDepth ? takeApart(*op, depth) : std::nullopt;
      form && !isDense(*form)) {
    unsigned width =
        std::min(value->getType()->getIntegerBitWidth(), kWordBits);
    return forms[value] =
               maskForm(*form, llvm::maskTrailingOnes<uint32_t>(width));
  }
  if (op)
    possible &= ~llvm::computeKnownBits(op, op->getDataLayout())
                     .Zero.zextOrTrunc(kWordBits)
                     .getZExtValue();
  BitForm form;
  for (unsigned bit = 0; bit < kWordBits; ++bit)
    if (possible >> bit & 1)
      form.images.push_back(
          {static_cast<unsigned>(atoms.size()), bit, uint32_t{1} << bit});
  atoms.push_back(value);
  atomBits.push_back(possible);
  return forms[value] = form;
}

uint32_t BitForms::getPossibleBits(unsigned number,
                                   const Instruction *user) const {
  return atomBits[number] & getBitsInRange(ranges.get(atoms[number], user));
}

} // namespace mlir::swz::indices
