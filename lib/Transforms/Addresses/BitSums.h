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
// The counter of `for i = t to 1024 step 256` is t plus an atom of two bits.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_BITSUMS_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_BITSUMS_H

#include "Analysis/IndexBits.h"
#include "Transforms/Addresses/BitAlgebra.h"

namespace mlir::swz {

/// It remembers its answers, so no integer may change between questions.
class BitSums {
public:
  explicit BitSums(IndexBits &bits) : bits(bits) {}

  BitSum get(Value value);
  /// One of `position`'s expressions.
  BitSum get(AffineExpr expr, const Position &position);

  /// The atoms of `sum` that are quotients or remainders.
  size_t countDivisions(const BitSum &sum) const;

  /// The integer of the program that is the whole of `sum`, or null.
  Value getWhole(const BitSum &sum) const;

  /// The arithmetic of `width` bits that joins `terms` by `Add` or `Xor`, with
  /// the most constant first. Each formula moves a field of bits at once.
  SmallVector<Formula> getFields(ArrayRef<BitTerm> terms, unsigned width,
                                 IntegerOp join = IntegerOp::Add) const;
  Formula getFormula(const BitSum &sum, unsigned width) const;

  Formulas formulas;

private:
  std::optional<BitSum> compute(Value value);
  std::optional<BitSum> computeCounter(Value value);
  BitSum combineAffine(IntegerOp op, const BitSum &lhs, const BitSum &rhs);
  BitSum makeAtom(const Step &atom, const llvm::KnownBits &known);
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
  DenseMap<const Step *, Division> divisions;
  int depth = 0;
  DenseMap<Value, BitSum> sums;
  /// The bits of each atom that have a term, and those that are always set.
  DenseMap<const Step *, std::pair<uint64_t, uint64_t>> atomBits;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_BITSUMS_H
