//===- FormulaSums.h - Sums that can be computed again ----------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULASUMS_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULASUMS_H

#include "Analysis/IndexRanges.h"
#include "Analysis/IndexSums.h"
#include "Transforms/Addresses/Formulas.h"

namespace mlir::swz {

/// An offset in two parts: a formula that is not taken apart, such as the
/// result of an XOR, plus a sum.
struct SplitOffset {
  Formula opaque;
  BitSum sum;
};

/// Sums whose atoms are the nodes of `formulas`, so that any part of a sum can
/// be turned into IR. An atom is a value of the program wherever there is one.
///
/// In `for i = t to 1024 step 256`, i is t plus an atom of two bits, which
/// becomes a constant when the loop is unrolled.
class FormulaSums : public IndexSums {
public:
  FormulaSums(IndexBits &bits, IndexRanges &ranges)
      : IndexSums(bits), ranges(ranges) {}

  /// The SSA value that equals `sum`, or null.
  Value getWhole(const BitSum &sum);

  /// Formulas of `width` bits that give `terms` when joined by `Add` or `Xor`.
  /// Each moves one field of bits, and the slowest to change comes first.
  SmallVector<Formula> getFields(ArrayRef<BitTerm> terms, unsigned width,
                                 IntegerOp join = IntegerOp::Add) const;
  Formula getFormula(const BitSum &sum, unsigned width) const;
  Formula getFormula(const SplitOffset &offset, unsigned width) const;

  Formulas formulas;

private:
  std::optional<BitSum> takeApart(Value value) override;
  BitSum makeAtom(const Symbol &symbol, const llvm::KnownBits &known) override;
  BitSum makeAtom(const SumOp &op, Value result) override;

  BitSum getSum(Formula atom, const llvm::KnownBits &known);
  std::optional<BitSum> splitInductionVar(Value value);
  std::optional<BitSum> divideNarrowly(const SumOp &op);

  IndexRanges &ranges;
  /// What is known of each atom's bits.
  DenseMap<unsigned, llvm::KnownBits> atomBits;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULASUMS_H
