//===- BitAlgebra.h - Arithmetic on sums of weighted bits -------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_BITALGEBRA_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_BITALGEBRA_H

#include "Transforms/Addresses/Formulas.h"

namespace mlir::swz {

/// `weight` if `bit` of `atom` is set, and otherwise 0.
struct BitTerm {
  const FormulaNode *atom;
  unsigned bit;
  int64_t weight;

  bool operator==(const BitTerm &other) const {
    return atom == other.atom && bit == other.bit && weight == other.weight;
  }
};

/// A constant plus terms, modulo 2^64. The terms are in the order of their
/// atoms and bits, and none has the weight 0.
struct BitSum {
  SmallVector<BitTerm, 0> terms;
  int64_t constant = 0;

  bool operator==(const BitSum &other) const {
    return constant == other.constant && terms == other.terms;
  }

  /// The least and the greatest value, unless the sum can wrap.
  std::optional<std::pair<int64_t, int64_t>> getRange() const;
};

BitSum add(const BitSum &lhs, const BitSum &rhs);
BitSum scale(const BitSum &sum, int64_t factor);

/// The bits that are set in some value of `sum`, and perhaps more.
uint64_t getPossibleBits(const BitSum &sum);

/// Whether `sum` always fits a signed integer of `width` bits without wrapping,
/// and with `isUnsigned` an unsigned one too.
bool isExact(const BitSum &sum, unsigned width, bool isUnsigned);

/// `op` on numbers of `width` bits, if a sum can express the result. Such a sum
/// is right modulo 2^width.
std::optional<BitSum> combine(IntegerOp op, const BitSum &lhs,
                              const BitSum &rhs, unsigned width,
                              unsigned resultWidth);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_BITALGEBRA_H
