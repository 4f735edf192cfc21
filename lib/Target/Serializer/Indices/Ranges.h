//===- Ranges.h - The interval of each integer ------------------*- C++ -*-===//
//
// LLVM's analyses bound an induction variable, but not a value that a loop
// updates in another way. In a binary search
//
//     while (low < high) { mid = (low + high) >> 1; low = mid + 1 or high = mid
//     }
//
// both ends stay below the first `high`. This analysis finds that by iterating
// LLVM's interval arithmetic to a fixed point, with the conditions of branches.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDICES_RANGES_H
#define SWZ_LIB_TARGET_SERIALIZER_INDICES_RANGES_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace llvm {
class ScalarEvolution;
} // namespace llvm

namespace mlir::swz::indices {

// These hide MLIR's classes of the same names.
using llvm::Type;
using llvm::Value;

using llvm::BasicBlock;
using llvm::ConstantRange;
using llvm::Instruction;

/// The width of a GPU's registers, and of a shared address.
constexpr unsigned kWordBits = 32;

/// Signed intervals for the integers of one function. They hold wherever the
/// integer is not poison.
class Ranges {
public:
  Ranges(llvm::Function &function, const llvm::DominatorTree &dominators,
         llvm::ScalarEvolution &evolution);

  /// The range of `value` wherever it is used.
  ConstantRange get(const Value *value) const;
  /// The range of `value` when `user` runs. `value` must dominate `user`.
  ConstantRange get(const Value *value, const Instruction *user) const;

private:
  /// `value predicate other` holds wherever `edge` dominates.
  struct Condition {
    llvm::BasicBlockEdge edge;
    llvm::CmpInst::Predicate predicate;
    const Value *other;
  };

  void addConditions(Value *condition, bool holds, llvm::BasicBlockEdge edge,
                     int depth = 0);
  ConstantRange lookUp(const Value *value) const;
  ConstantRange restrict(
      const Value *value,
      llvm::function_ref<bool(llvm::BasicBlockEdge)> isTaken) const;
  ConstantRange compute(Instruction &op) const;

  const llvm::DominatorTree &dominators;
  llvm::DenseMap<const Value *, ConstantRange> ranges;
  llvm::DenseMap<const Value *, llvm::SmallVector<Condition, 2>> conditions;
};

/// Whether every number in `range` is a signed number of `bits` bits.
inline bool fits(const ConstantRange &range, unsigned bits = kWordBits) {
  return range.getMinSignedBits() <= bits;
}

} // namespace mlir::swz::indices

#endif // SWZ_LIB_TARGET_SERIALIZER_INDICES_RANGES_H
