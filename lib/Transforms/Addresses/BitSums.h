//===- BitSums.h - Indices as weighted bits ---------------------*- C++ -*-===//
//
// To know whether an addition carries, one has to know where each bit of an
// index can land. So an index is written as a sum over the single bits of its
// *atoms*, the values that cannot be taken apart. For t < 16, with bits a to d:
//
//     t                        a + 2 b +  4 c +  8 d
//     t * 8 - (t / 4) * 32   8 a + 16 b
//     2 t - (t & 3) + 4        a + 2 b +  8 c + 16 d + 4
//     (t / 4) * 4 + t % 4      a + 2 b +  4 c +  8 d
//
// Masks, shifts and divisions just drop or scale weights, so it does not matter
// how an index was spelled, or that a view took it apart and put it together.
// In `for i = t to 1024 step 256`, i is t plus an atom of two bits.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_BITSUMS_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_BITSUMS_H

#include "Analysis/IndexBits.h"
#include "Transforms/Addresses/BitAlgebra.h"

namespace mlir::swz {

/// Writes integers as sums over bits. Results are cached, so no integer in the
/// IR may change between queries.
class BitSums {
public:
  explicit BitSums(IndexBits &bits) : bits(bits) {}

  BitSum get(Value value);
  /// The sum for `expr`, one of `position`'s expressions.
  BitSum get(AffineExpr expr, const Position &position);

  /// The number of atoms in `sum` that are quotients or remainders.
  size_t countDivisions(const BitSum &sum) const;

  /// The SSA value that equals `sum`, or null.
  Value getWhole(const BitSum &sum) const;

  /// Formulas of `width` bits that give `terms` when joined by `Add` or `Xor`.
  /// Each moves one field of bits, and the slowest to change comes first.
  SmallVector<Formula> getFields(ArrayRef<BitTerm> terms, unsigned width,
                                 IntegerOp join = IntegerOp::Add) const;
  Formula getFormula(const BitSum &sum, unsigned width) const;

  Formulas formulas;

private:
  std::optional<BitSum> compute(Value value);
  std::optional<BitSum> computeCounter(Value value);
  BitSum combineAffine(IntegerOp op, const BitSum &lhs, const BitSum &rhs);
  BitSum makeAtom(const FormulaNode &atom, const llvm::KnownBits &known);
  BitSum makeAtom(Value value);
  std::optional<BitSum> divideNarrowly(IntegerOp op, const BitSum &lhs,
                                       const BitSum &rhs);

  /// An atom that is the quotient or the remainder of `dividend`.
  struct Division {
    BitSum atom, dividend;
    int64_t divisor;
    bool isRemainder;
    /// Whether a negative dividend counts as a large one.
    bool isUnsigned;
  };
  void noteDivision(IntegerOp op, const BitSum &atom, const BitSum &lhs,
                    const BitSum &rhs, unsigned width);
  BitSum undoDivisions(BitSum sum) const;

  IndexBits &bits;
  DenseMap<const FormulaNode *, Division> divisions;
  int depth = 0;
  DenseMap<Value, BitSum> sums;
  /// The bits of each atom that have a term, and those that are always set.
  DenseMap<const FormulaNode *, std::pair<uint64_t, uint64_t>> atomBits;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_BITSUMS_H
