//===- BitAlgebra.cpp - Arithmetic on sums of weighted bits ---------------===//

#include "Transforms/Addresses/BitAlgebra.h"

namespace mlir::swz {

using Op = IntegerOp;

static int64_t multiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * b);
}

static int64_t add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + b);
}

std::optional<std::pair<int64_t, int64_t>> BitSum::getRange() const {
  int64_t least = constant, greatest = constant;
  for (BitTerm term : terms)
    if (int64_t &end = term.weight < 0 ? least : greatest;
        llvm::AddOverflow(end, term.weight, end))
      return std::nullopt;
  return std::pair{least, greatest};
}

/// `sum` with `function` applied to each weight and to the constant.
static BitSum transform(BitSum sum, function_ref<int64_t(int64_t)> function) {
  sum.constant = function(sum.constant);
  for (BitTerm &term : sum.terms)
    term.weight = function(term.weight);
  llvm::erase_if(sum.terms, [](BitTerm term) { return !term.weight; });
  return sum;
}

BitSum scale(const BitSum &sum, int64_t factor) {
  return transform(sum, [&](int64_t n) { return multiply(n, factor); });
}

BitSum add(const BitSum &lhs, const BitSum &rhs) {
  auto isBefore = [](BitTerm a, BitTerm b) {
    return std::pair{a.atom->number, a.bit} < std::pair{b.atom->number, b.bit};
  };
  SmallVector<BitTerm, 64> all;
  std::merge(lhs.terms.begin(), lhs.terms.end(), rhs.terms.begin(),
             rhs.terms.end(), std::back_inserter(all), isBefore);
  BitSum sum{{}, add(lhs.constant, rhs.constant)};
  sum.terms.reserve(all.size());
  for (BitTerm term : all) {
    if (!sum.terms.empty() && !isBefore(sum.terms.back(), term))
      term.weight = add(term.weight, sum.terms.pop_back_val().weight);
    if (term.weight)
      sum.terms.push_back(term);
  }
  return sum;
}

/// The bits that `sum` can have, if adding it up never carries.
static std::optional<uint64_t> getDisjointBits(const BitSum &sum) {
  uint64_t seen = sum.constant;
  for (BitTerm term : sum.terms)
    if (std::exchange(seen, seen | term.weight) & term.weight)
      return std::nullopt;
  return seen;
}

uint64_t getPossibleBits(const BitSum &sum) {
  if (std::optional<uint64_t> disjoint = getDisjointBits(sum))
    return *disjoint;
  uint64_t any = sum.constant;
  for (BitTerm term : sum.terms)
    any |= term.weight;
  auto range = sum.getRange();
  unsigned top = range && range->first >= 0
                     ? llvm::bit_width<uint64_t>(range->second)
                     : 64;
  return llvm::maskTrailingOnes<uint64_t>(top) & (any | -any);
}

bool isExact(const BitSum &sum, unsigned width, bool isUnsigned) {
  auto range = sum.getRange();
  return range && range->first >= (isUnsigned ? 0 : llvm::minIntN(width)) &&
         range->second <= llvm::maxIntN(width);
}

/// The remainder of each weight, if they cannot add up to `divisor`.
static std::optional<BitSum> getRemainder(const BitSum &sum, int64_t divisor) {
  BitSum rest =
      transform(sum, [&](int64_t n) { return llvm::mod(n, divisor); });
  auto range = rest.getRange();
  return range && range->second < divisor ? std::optional(rest) : std::nullopt;
}

static std::optional<BitSum> mask(BitSum sum, int64_t bits) {
  // Carries only go upwards, so the bits above the mask can be dropped first.
  uint64_t reach =
      llvm::maskTrailingOnes<uint64_t>(llvm::bit_width<uint64_t>(bits));
  sum = transform(sum, [&](int64_t n) { return n & reach; });
  if (!(getPossibleBits(sum) & ~bits))
    return sum;
  if (!getDisjointBits(sum))
    return std::nullopt;
  return transform(sum, [&](int64_t n) { return n & bits; });
}

static std::optional<BitSum> divide(Op op, const BitSum &sum, int64_t divisor,
                                    unsigned width) {
  if (divisor <= 0)
    return std::nullopt;
  if (llvm::isPowerOf2_64(divisor) && (op == Op::Mod || op == Op::RemU))
    return mask(sum, divisor - 1);
  if (llvm::isPowerOf2_64(divisor) && op == Op::DivU && width == 64 &&
      getDisjointBits(sum))
    return transform(sum, [&](uint64_t n) { return n / divisor; });
  std::optional<BitSum> rest = getRemainder(sum, divisor);
  if (!rest || !isExact(sum, width, op != Op::FloorDiv && op != Op::Mod))
    return std::nullopt;
  if (op == Op::Mod || op == Op::RemU || op == Op::RemS)
    return rest;
  return transform(
      sum, [&](int64_t n) { return llvm::divideFloorSigned(n, divisor); });
}

std::optional<BitSum> combine(Op op, const BitSum &lhs, const BitSum &rhs,
                              unsigned width, unsigned resultWidth) {
  if (op == Op::CastS || op == Op::CastU)
    return resultWidth <= width || isExact(lhs, width, op == Op::CastU)
               ? std::optional(lhs)
               : std::nullopt;
  if (op == Op::Add || op == Op::Sub)
    return add(lhs, op == Op::Add ? rhs : scale(rhs, -1));
  if ((op == Op::Or || op == Op::Xor) &&
      !(getPossibleBits(lhs) & getPossibleBits(rhs)))
    return add(lhs, rhs);
  if (!rhs.terms.empty())
    return lhs.terms.empty() && (op == Op::Mul || op == Op::And)
               ? combine(op, rhs, lhs, width, resultWidth)
               : std::nullopt;

  int64_t number = llvm::SignExtend64(rhs.constant, width);
  int64_t power = number >= 0 && number + 1 < width ? int64_t{1} << number : 0;
  if (op == Op::Mul || (op == Op::Shl && power))
    return scale(lhs, op == Op::Mul ? number : power);
  if (op == Op::And)
    return mask(lhs, number);
  if (op == Op::ShrU || op == Op::ShrS)
    return divide(op == Op::ShrU ? Op::DivU : Op::FloorDiv, lhs, power, width);
  if (llvm::is_contained(
          {Op::DivU, Op::DivS, Op::FloorDiv, Op::RemU, Op::RemS, Op::Mod}, op))
    return divide(op, lhs, number, width);
  return std::nullopt;
}

} // namespace mlir::swz
