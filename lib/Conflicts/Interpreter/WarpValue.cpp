//===- WarpValue.cpp - One value in each lane of a warp -------------------===//

#include "Conflicts/Interpreter/WarpValue.h"

#include "Layout/Lanes.h"

namespace mlir::swz {

void WarpValue::blend(const WarpValue &other, uint32_t mask) {
  if (!mask)
    return;
  certainty = std::max(certainty, other.certainty);
  sizeCertainty = std::max(sizeCertainty, other.sizeCertainty);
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

Lanes multiplyAdd(const Lanes &a, const Lanes &b, const Lanes &sum) {
  Lanes result;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    result[lane] = static_cast<int64_t>(
        static_cast<uint64_t>(a[lane]) * b[lane] + sum[lane]);
  return result;
}

} // namespace mlir::swz
