//===- IndexSums.h - Indices as sums of weighted bits -----------*- C++ -*-===//
//
// Merging has to know whether two indices differ by a constant, and address
// arithmetic whether an addition can carry. Both follow from writing an index
// as a sum over the single bits of its *atoms*, the numbers that cannot be
// taken apart. For t < 16, with bits a to d:
//
//     t                          a + 2 b + 4 c +  8 d
//     (t << 2) | 3             4 a + 8 b + 16 c + 32 d + 3
//     t * 8 - (t / 4) * 32     8 a + 16 b
//     (t / 4) * 4 + t % 4        a + 2 b + 4 c +  8 d
//
// Masks, shifts and divisions just drop or scale weights. So it does not matter
// how an index was spelled, or that a view took it apart and put it together.
//
// A result that no sum expresses becomes an atom, and equal computations get
// the same atom. Bits that only constants reach are left out of it, so that
// neighbouring indices share it:
//
//     (4 t + 1) ^ (4 r)        x + 1      where x is (4 t) ^ (4 r)
//     (4 t + 1) % 24           y + 1      where y is (4 t) % 24
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_INDEXSUMS_H
#define SWZ_LIB_ANALYSIS_INDEXSUMS_H

#include "Analysis/Arithmetic/BitSum.h"
#include "Analysis/IndexBits.h"

#include <map>

namespace mlir::swz {

/// The low bits of an address, which tell all shared addresses apart.
constexpr unsigned kSharedAddressBits = 32;

/// Writes integers as sums. Results are cached, so no integer in the IR may
/// change between queries.
class IndexSums {
public:
  enum class Strength {
    /// Sees through masks, divisions and XORs too.
    Full,
    /// Sees only sums and constant factors, as `ptxas` does.
    Linear
  };

  explicit IndexSums(IndexBits &bits, Strength strength = Strength::Full)
      : bits(bits), strength(strength) {}
  virtual ~IndexSums() = default;

  /// The sum for an integer, or for the address in a pointer.
  BitSum get(Value value);
  /// The sum for the first result of `form`.
  BitSum get(const AffineForm &form);
  /// The sum for `expr`, one of `position`'s expressions.
  BitSum get(AffineExpr expr, const Position &position);

  /// Replaces each `x / d * d + x % d` in `sum` by `x`.
  BitSum undoDivisions(BitSum sum) const;

  /// The number of atoms in `sum` that are quotients or remainders.
  size_t countDivisions(const BitSum &sum) const;

  /// Starts one iteration of a loop: forgets the values of `body`, and binds
  /// its block arguments to `arguments`. If that is empty, they are atoms
  /// again.
  void enter(Block &body, ArrayRef<BitSum> arguments = {});

protected:
  // A subclass can give its atoms a meaning, such as a way to compute them.

  /// The sum for `value`, or nothing if it is to be an atom.
  virtual std::optional<BitSum> takeApart(Value value);
  /// Makes an atom for `symbol`, a value of the program.
  virtual BitSum makeAtom(const Symbol &symbol, const llvm::KnownBits &known);
  /// A sum with an atom for the result of `op`. `result` is null for a part of
  /// an affine expression.
  virtual BitSum makeAtom(const SumOp &op, Value result);

  /// Records that `atom` is the result of `op`, if that is a division.
  void noteDivision(const SumOp &op, const BitSum &atom);

  IndexBits &bits;

private:
  BitSum combine(const SumOp &op, Value result = {});
  BitSum evaluate(AffineExpr expr, unsigned dims,
                  function_ref<BitSum(unsigned)> getOperand);
  std::optional<BitSum> splitConstants(SumOp op);

  Strength strength;
  int depth = 0;
  unsigned atoms = 0;
  DenseMap<Value, BitSum> sums;
  DenseMap<std::pair<Value, unsigned>, BitSum> strides;
  std::map<SumOp, BitSum> results;
  /// Thread ids and the like, by their kernel and their op.
  DenseMap<std::tuple<Operation *, OperationName, Attribute, Type, unsigned>,
           BitSum>
      ids;
  /// For each atom that is a quotient or a remainder, its op and its own sum.
  DenseMap<unsigned, std::pair<SumOp, BitSum>> divisions;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_INDEXSUMS_H
