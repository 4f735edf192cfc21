//===- Splitter.h - Taking sums out of a layout's formula -------*- C++ -*-===//
//
// AddressPlanner.h has an example, and Seams.h the rule.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_SPLITTER_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_SPLITTER_H

#include "Analysis/Arithmetic/BitSum.h"
#include "Transforms/Addresses/Formulas.h"

namespace mlir::swz {

/// How the parts that were taken out of the indices change the physical offset
/// of the rest: it is XORed with `flips`, and then `distance` is added.
struct Moves {
  BitSum flips, distance;
};

/// Takes out of one index the parts that can be added after the swizzle, and
/// records their effect in `moves`.
class Splitter {
public:
  /// `toPhysical` is the layout's formula with all other indices at 0.
  Splitter(BitSum &index, ArrayRef<int64_t> seams, bool isDivided,
           int64_t flipped, function_ref<Formula(int64_t)> toPhysical,
           Moves &moves)
      : index(index), seams(seams), isDivided(isDivided), flipped(flipped),
        toPhysical(toPhysical), moves(moves) {}

  /// Splits a dividend. `moves.distance` gets the parts of the quotient.
  Splitter(BitSum &dividend, const int64_t &divisor, bool isUnsigned,
           function_ref<Formula(int64_t)> divide, Moves &moves)
      : Splitter(dividend, divisor, isUnsigned, /*flipped=*/0, divide, moves) {
    period = divisor;
  }

  /// Takes out constants, and atoms inside more than `depth` loops, which
  /// change faster than the rest of the index.
  void run(const Formulas &atoms, unsigned depth);

private:
  std::optional<int64_t> getPhysical(int64_t part) const;
  bool carries(const BitSum &rest, int64_t part) const;
  bool takeTerms(function_ref<bool(BitTerm)> isChosen);
  bool takePart(int64_t part);
  bool takeConstant();

  BitSum &index;
  ArrayRef<int64_t> seams;
  /// The layout reads and changes no bit of a multiple of `period`.
  int64_t period = seams.empty() ? 1 : 2 * seams.back();
  bool isDivided;
  int64_t flipped;
  function_ref<Formula(int64_t)> toPhysical;
  Moves &moves;
};

/// The number of loops around the atom of `indices` that changes most slowly.
unsigned getLeastDepth(const Formulas &atoms, ArrayRef<BitSum> indices);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_SPLITTER_H
