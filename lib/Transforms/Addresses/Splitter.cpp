//===- Splitter.cpp - Taking sums out of a layout's formula ---------------===//

#include "Transforms/Addresses/Splitter.h"

#include "llvm/ADT/DenseSet.h"

#include <numeric>

namespace mlir::swz {

static int64_t getMostRemainder(const BitSum &sum, int64_t modulus) {
  int64_t most = llvm::mod(sum.constant, modulus), divisor = modulus;
  for (BitTerm term : sum.terms)
    if (int64_t weight = llvm::mod(term.weight, modulus)) {
      most += weight;
      divisor = std::gcd(divisor, weight);
    }
  // If the terms can exceed the modulus, the remainder can be anything that is
  // congruent to `most` modulo their common divisor.
  return std::min(most, modulus - divisor + most % divisor);
}

/// Whether adding `part` to `rest` can carry across a seam.
bool Splitter::carries(const BitSum &rest, int64_t part) const {
  // If the layout's formula divides, `rest` must fit its unsigned 32-bit
  // division.
  if (auto range = isDivided ? rest.getRange() : std::pair<int64_t, int64_t>();
      !range || range->first < 0 || !llvm::isInt<32>(range->second))
    return true;
  if (llvm::all_of(seams, [&](int64_t seam) { return part % seam == 0; }))
    return false;
  // A bound on `rest` modulo a divisor of a seam also bounds `rest` modulo the
  // seam. Use the tightest such bound.
  int64_t lower = 1, lowerMost = 0;
  return llvm::any_of(seams, [&](int64_t seam) {
    int64_t most = getMostRemainder(rest, seam);
    int64_t untilSeam = seam - llvm::mod(part, seam);
    if (seam % lower == 0)
      most = std::min(most, seam - lower + lowerMost);
    for (int64_t unit = 2 * lower; most >= untilSeam && seam % unit == 0;
         unit *= 2)
      most = std::min(most, seam - unit + getMostRemainder(rest, unit));
    lower = seam;
    lowerMost = most;
    return most >= untilSeam;
  });
}

std::optional<int64_t> Splitter::getPhysical(int64_t part) const {
  // The formula wraps at 32 bits at run time, but not in this constant
  // evaluation. So it is evaluated only for parts that fit.
  constexpr unsigned kMaxBits = 31;
  if (part > 0 && llvm::isInt<kMaxBits>(part))
    return toPhysical(part).getConstant();
  // For multiples of the period, the physical offset is proportional to `part`.
  if (part % period || !llvm::isInt<kMaxBits>(period) ||
      llvm::any_of(seams, [&](int64_t seam) { return period % seam; }))
    return std::nullopt;
  return (toPhysical(period) * (part / period)).getConstant();
}

/// Adds `term` to `sum`. One bit can come from several indices, as on a
/// diagonal, and `op` then joins its weights.
static void join(BitSum &sum, BitTerm term, IntegerOp op) {
  BitTerm *known =
      llvm::lower_bound(sum.terms, BitTerm{term.atom, term.bit, INT64_MIN});
  if (known == sum.terms.end() || known->atom != term.atom ||
      known->bit != term.bit)
    known = sum.terms.insert(known, {term.atom, term.bit, 0});
  computeNumbers(op, known->weight, term.weight);
  if (!known->weight)
    sum.terms.erase(known);
}

bool Splitter::takeTerms(function_ref<bool(BitTerm)> isChosen) {
  size_t before = index.terms.size();
  for (size_t next = before; next--;) {
    BitTerm term = index.terms[next];
    std::optional<int64_t> to =
        isChosen(term) ? getPhysical(term.weight) : std::nullopt;
    if (!to)
      continue;
    index.terms.erase(index.terms.begin() + next);
    if (carries(index, term.weight)) {
      index.terms.insert(index.terms.begin() + next, term);
      continue;
    }
    join(moves.flips, {term.atom, term.bit, *to & flipped}, IntegerOp::Xor);
    join(moves.distance, {term.atom, term.bit, *to & ~flipped}, IntegerOp::Add);
  }
  return index.terms.size() < before;
}

bool Splitter::takePart(int64_t part) {
  std::optional<int64_t> to = getPhysical(part);
  if (!to)
    return false;
  index.constant -= part;
  if (carries(index, part)) {
    index.constant += part;
    return false;
  }
  moves.flips.constant ^= *to & flipped;
  computeNumbers(IntegerOp::Add, moves.distance.constant, *to & ~flipped);
  return true;
}

/// Takes out as much of the constant as it can, one digit at a time. A digit is
/// the part from one seam up to the next. If a digit would carry, its low bits
/// may still fit in a gap between the terms.
bool Splitter::takeConstant() {
  int64_t before = index.constant, lower = before;
  auto take = [&](int64_t seam) {
    int64_t digit = lower / seam;
    lower %= seam;
    while (digit && !takePart(digit * seam) && digit > 0)
      digit -= int64_t{1} << llvm::Log2_64(digit);
  };
  if (!llvm::isInt<32>(before))
    return false;
  take(period);
  llvm::for_each(llvm::reverse(seams), take);
  take(1);
  return index.constant != before;
}

void Splitter::run(const Formulas &atoms, unsigned depth) {
  // Taking out only some bits of an atom that never becomes a constant would
  // cost masks, so such an atom stays whole.
  llvm::SmallDenseSet<unsigned> tangled;
  for (BitTerm term : index.terms)
    if (term.weight % period)
      tangled.insert(term.atom);
  auto isChosen = [&](BitTerm term) {
    return atoms[term.atom].isUnrolled ||
           (atoms[term.atom].depth > depth && !tangled.contains(term.atom));
  };
  // Taking out one part can stop another from carrying, so repeat.
  for (bool hasChanged = true; hasChanged;) {
    hasChanged = takeConstant();
    hasChanged |= takeTerms(isChosen);
  }
}

unsigned getLeastDepth(const Formulas &atoms, ArrayRef<BitSum> indices) {
  unsigned depth = ~0U;
  for (const BitSum &index : indices)
    for (BitTerm term : index.terms)
      if (!atoms[term.atom].isUnrolled)
        depth = std::min(depth, atoms[term.atom].depth);
  return depth;
}

} // namespace mlir::swz
