//===- WarpIds.cpp - Where each lane of a warp is in its launch -----------===//

#include "Conflicts/Interpreter/WarpValues.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

namespace mlir::swz {

using Kind = LaunchQuery::Kind;

WarpValue WarpValues::getLaunchValue(LaunchQuery query) const {
  auto [kind, dim] = query;
  if (kind == Kind::BlockSize)
    return WarpValue::exact(block[dim]);
  int64_t grid = launch.grid ? (*launch.grid)[dim] : sample.grid;
  if (kind == Kind::GridSize)
    return {{splat(grid)}, launch.grid ? Trust::Exact : Trust::Sampled};
  if (kind == Kind::BlockId)
    return {{splat(std::min(sample.blockId[dim], grid - 1))},
            launch.grid && grid == 1 ? Trust::Exact : Trust::Sampled};
  Lanes ids;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    ids[lane] = getThreadId(warp * kWarpLanes + lane, block, dim);
  return {{ids}, Trust::Exact};
}

void WarpValues::startWarp(int64_t index) {
  warp = index;
  auto site = dyn_cast<gpu::LaunchOp>(launch.kernel);
  if (!site)
    return;
  for (auto [kind, ids] : {std::pair{Kind::ThreadId, site.getThreadIds()},
                           std::pair{Kind::BlockId, site.getBlockIds()},
                           std::pair{Kind::BlockSize, site.getBlockSize()},
                           std::pair{Kind::GridSize, site.getGridSize()}})
    for (auto [dim, id] : llvm::enumerate(std::array{ids.x, ids.y, ids.z}))
      set(id, getLaunchValue({kind, static_cast<unsigned>(dim)}));
}

WarpValue WarpValues::evaluateId(Operation *op) {
  if (std::optional<LaunchQuery> query = getLaunchQuery(op))
    return getLaunchValue(*query);
  return TypeSwitch<Operation *, WarpValue>(op)
      .Case([&](gpu::GlobalIdOp id) {
        auto dim = static_cast<unsigned>(id.getDimension());
        WarpValue result = getLaunchValue({Kind::BlockId, dim});
        result.parts[0] =
            multiplyAdd(result.parts[0], splat(block[dim]),
                        getLaunchValue({Kind::ThreadId, dim}).parts[0]);
        return result;
      })
      .Case<gpu::LaneIdOp, NVVM::LaneIdOp>([&](auto) {
        WarpValue result = WarpValue::exact(0);
        std::iota(result.parts[0].begin(), result.parts[0].end(), 0);
        return result;
      })
      .Case<gpu::SubgroupIdOp, NVVM::WarpIdOp>(
          [&](auto) { return WarpValue::exact(warp); })
      .Case<gpu::SubgroupSizeOp, NVVM::WarpSizeOp>(
          [](auto) { return WarpValue::exact(kWarpLanes); })
      .Case([&](gpu::NumSubgroupsOp) {
        return WarpValue::exact(llvm::divideCeilSigned(llvm::product_of(block),
                                                       int64_t{kWarpLanes}));
      })
      .Case([&](LLVM::AddressOfOp address) {
        const SharedArrays::Array *array =
            arrays.find(address.getGlobalNameAttr().getAttr());
        return array ? WarpValue::exact(array->address)
                     : getUndefined(address.getResult());
      })
      .Default(WarpValue());
}

} // namespace mlir::swz
