//===- IndexSums.h - Addresses as sums --------------------------*- C++ -*-===//
//
// Two accesses are neighbours if their addresses differ by a constant. To see
// that, an address is written as a sum of *atoms*, the values that are no sums,
// and equal computations get one atom. With t the thread's id:
//
//     (t * 2 - (t & 0)) + 1      2 t + 1
//     (t << 2) | 3               4 t + 3
//     (4 t + 1) % 32             a + 1      where a is (4 t) % 32
//     (4 t + 1) ^ (r << 2)       b + 1      where b is (4 t) ^ (4 r)
//     (t + 512) >> 5             c + 16     where c is t >> 5, if t < 512
//
// In the last three, the constant lies in bits that nothing else reaches, so
// the op can be applied to it separately.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_INDEXSUMS_H
#define SWZ_LIB_ANALYSIS_INDEXSUMS_H

#include "Analysis/Arithmetic/IntegerOps.h"
#include "Analysis/IndexBits.h"

#include <map>

namespace mlir::swz {

/// `constant` plus a multiple of each of some atoms.
struct Sum {
  /// Atoms in increasing order, each with its factor.
  using Terms = SmallVector<std::pair<unsigned, int64_t>, 2>;

  Terms terms;
  int64_t constant = 0;
  llvm::KnownBits bits;
};

/// Writes integers as sums of atoms. Results are cached, so the IR must not
/// change between queries.
class IndexSums {
public:
  /// `splitsConstants` extracts constants from under bitwise ops, divisions and
  /// casts. `ptxas` does not do that, so the model of `ptxas` passes false.
  IndexSums(IndexBits &leaves, bool splitsConstants)
      : leaves(leaves), splitsConstants(splitsConstants) {}

  Sum get(Value value);
  Sum get(AffineMap map, ValueRange operands);
  static Sum getConstant(int64_t number, unsigned width = 64);
  Sum combine(IntegerOp op, Sum lhs, Sum rhs, unsigned resultWidth = 0);

  /// The logical offset of `position`, and the address in `pointer`. They are
  /// right modulo 2^32, which tells all shared addresses apart.
  Sum getOffset(const Position &position);
  Sum getAddress(Value pointer) { return dropCasts(get(pointer)); }

  /// A power of two that divides the terms of `sum`, whatever its atoms are.
  int64_t getDivisor(const Sum &sum) const {
    return int64_t{1} << std::min(countZeros(sum), kAnyAlignmentBits);
  }

  /// Starts one iteration of a loop: forgets the values of `body`, and binds
  /// its block arguments to `arguments`. If that is empty, they are atoms
  /// again.
  void enter(Block &body, ArrayRef<Sum> arguments = {});

private:
  struct Atom {
    llvm::KnownBits bits;
    /// If the atom is a cast that keeps the low 32 bits, the cast's operand.
    std::optional<Sum> source;
  };
  using Key =
      std::tuple<IntegerOp, unsigned, Sum::Terms, int64_t, Sum::Terms, int64_t>;

  Sum compute(Value value);
  Sum makeAtom(const llvm::KnownBits &bits);
  Sum intern(IntegerOp op, const Sum &lhs, const Sum &rhs, unsigned width);
  Sum split(IntegerOp op, Sum lhs, Sum rhs, unsigned width);
  std::optional<Sum> splitDisjoint(IntegerOp op, const Sum &lhs, const Sum &rhs,
                                   unsigned width);
  llvm::KnownBits getTermBits(const Sum &sum) const;
  Sum dropCasts(const Sum &sum);
  unsigned countZeros(const Sum &sum) const;

  IndexBits &leaves;
  bool splitsConstants;
  int depth = 0;
  std::vector<Atom> atoms;
  DenseMap<Value, Sum> known;
  std::map<Key, Sum> results;
  DenseMap<std::tuple<Operation *, OperationName, Attribute, Type>, Sum>
      queries;
  DenseMap<std::pair<Value, unsigned>, Sum> strides;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_INDEXSUMS_H
