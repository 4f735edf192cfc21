//===- Lanes.h - Sets of a warp's lanes -------------------------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_LANES_H
#define SWZ_LIB_LAYOUT_LANES_H

#include "swz/Layout/BankModel.h"
#include "llvm/ADT/bit.h"

namespace mlir::swz {

/// The lanes whose bit is set in `mask`, in order.
inline llvm::SmallVector<unsigned, kWarpLanes> getLanes(uint32_t mask) {
  llvm::SmallVector<unsigned, kWarpLanes> lanes;
  for (; mask; mask &= mask - 1)
    lanes.push_back(llvm::countr_zero(mask));
  return lanes;
}

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_LANES_H
