//===- WarpValue.cpp - One value in each lane of a warp -------------------===//

#include "Conflicts/Interpreter/WarpValue.h"

#include "Layout/Lanes.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::swz {

void WarpValue::limitTrust(Trust atBest) {
  if (atBest == Trust::Exact)
    return;
  trust = std::max(trust, atBest);
  exactBits = decidedLanes = 0;
  hasExactSteps = false;
  if (!*this)
    parts.clear();
}

void WarpValue::blend(const WarpValue &other, uint32_t mask) {
  if (!mask)
    return;
  hasExactSteps = mask == ~0U && other.getHasExactSteps();
  exactBits = std::min(getExactBits(), other.getExactBits());
  decidedLanes = (getDecidedLanes() & ~mask) | (other.getDecidedLanes() & mask);
  trust = std::max(trust, other.trust);
  sizeTrust = std::max(sizeTrust, other.sizeTrust);
  if (!*this || parts.size() != other.parts.size()) {
    *this = {};
    return;
  }
  for (auto [mine, theirs] : llvm::zip(parts, other.parts))
    for (unsigned lane : getLanes(mask))
      mine[lane] = theirs[lane];
}

uint32_t WarpValue::getTrueLanes(size_t part) const {
  uint32_t mask = 0;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    mask |= static_cast<uint32_t>(parts[part][lane] != 0) << lane;
  return mask;
}

std::array<uint32_t, 2> WarpValue::splitLanes(uint32_t mask) const {
  if (!*this)
    return {mask, mask};
  uint32_t holds = getTrueLanes(), undecided = ~getDecidedLanes();
  return {mask & (holds | undecided), mask & (~holds | undecided)};
}

Lanes multiplyAdd(const Lanes &a, const Lanes &b, const Lanes &sum) {
  Lanes result;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    result[lane] = static_cast<int64_t>(
        static_cast<uint64_t>(a[lane]) * b[lane] + sum[lane]);
  return result;
}

} // namespace mlir::swz
