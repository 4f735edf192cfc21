//===- WarpValue.h - One value in each lane of a warp -----------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUE_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUE_H

#include "swz/Conflicts/Report.h"

namespace mlir::swz {

using Lanes = std::array<int64_t, kWarpLanes>;

inline Lanes splat(int64_t value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

/// Lane by lane, wrapping on overflow.
Lanes multiplyAdd(const Lanes &a, const Lanes &b, const Lanes &sum);

/// An integer, a vector of them, or a memref's metadata, in every lane.
struct WarpValue {
  /// The parts of a memref. Its sizes follow, then its strides.
  enum { kRoot, kIsShared, kBaseByte, kOffset, kSizes };

  /// Empty if the value is unknown. Integers are sign-extended.
  SmallVector<Lanes, 1> parts;
  Certainty certainty = Certainty::Unknown;
  /// For a memref whose addresses are better known than its sizes.
  Certainty sizeCertainty = Certainty::Exact;

  static WarpValue exact(int64_t number) {
    return {{splat(number)}, Certainty::Exact};
  }

  explicit operator bool() const { return certainty != Certainty::Unknown; }

  /// Takes the lanes in `mask` from `other`.
  void blend(const WarpValue &other, uint32_t mask);

  /// A bit for each lane in which part `part` is not zero.
  uint32_t getTrueLanes(size_t part = 0) const;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUE_H
