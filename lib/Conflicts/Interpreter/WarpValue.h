//===- WarpValue.h - One value in each lane of a warp -----------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUE_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUE_H

#include "swz/Layout/BankModel.h"

namespace mlir::swz {

using Lanes = std::array<int64_t, kWarpLanes>;

inline Lanes splat(int64_t value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

/// Lane by lane, wrapping on overflow.
Lanes multiplyAdd(const Lanes &a, const Lanes &b, const Lanes &sum);

/// Where a value's numbers come from; later is worse.
enum class Trust {
  Exact,
  /// From a block id or an argument that swz has picked.
  Sampled,
  /// From memory, which swz fills with random numbers. They serve for
  /// addresses, but seldom say which way a branch would go on real data.
  Data,
  Unknown
};

/// A number, a vector or struct of them, or a memref's metadata, in every lane.
struct WarpValue {
  /// The parts of a memref. Its sizes follow, then its strides.
  enum { kRoot, kIsShared, kBaseByte, kOffset, kSizes };

  /// Empty if the value is unknown. Integers are sign-extended.
  llvm::SmallVector<Lanes, 1> parts;
  Trust trust = Trust::Unknown;
  /// The trust in a memref's sizes, which can be lower than that in its
  /// addresses.
  Trust sizeTrust = Trust::Exact;
  /// For a number that is not exact: how many of its low bits still are.
  unsigned exactBits = 0;
  /// For a condition on loaded data: the lanes in which its value is followed,
  /// instead of taking both sides of a branch.
  uint32_t decidedLanes = 0;
  /// For a number that is not exact: whether the differences between its lanes
  /// still are, as in a pointer plus the thread's id.
  bool hasExactSteps = false;

  static WarpValue exact(int64_t number) {
    return {{splat(number)}, Trust::Exact};
  }

  /// A number that is the same in every lane, whatever its `trust`.
  static WarpValue uniform(int64_t number, Trust trust) {
    WarpValue value{{splat(number)}, trust};
    value.hasExactSteps = true;
    return value;
  }

  explicit operator bool() const { return trust != Trust::Unknown; }
  bool decides() const { return trust <= Trust::Sampled; }
  unsigned getExactBits() const {
    return trust == Trust::Exact ? 64 : exactBits;
  }
  bool getHasExactSteps() const {
    return trust == Trust::Exact || hasExactSteps;
  }
  uint32_t getDecidedLanes() const { return decides() ? ~0U : decidedLanes; }

  /// Lowers the trust in the value, and in each of its bits, to `atBest`.
  void limitTrust(Trust atBest);

  /// Takes the lanes in `mask` from `other`.
  void blend(const WarpValue &other, uint32_t mask);

  /// A bit for each lane in which part `part` is not zero.
  uint32_t getTrueLanes(size_t part = 0) const;

  /// The lanes of `mask` in which this condition may hold, and those in which
  /// it may not.
  std::array<uint32_t, 2> splitLanes(uint32_t mask) const;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUE_H
