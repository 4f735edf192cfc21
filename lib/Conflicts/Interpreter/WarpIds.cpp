//===- WarpIds.cpp - Where each lane of a warp is in its launch -----------===//

#include "Conflicts/Interpreter/WarpValues.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

namespace mlir::swz {

using Kind = LaunchQuery::Kind;

/// The blocks in each dimension of a cluster, if `kernel` states them.
static std::optional<Dim3> getStatedCluster(Operation *kernel) {
  for (StringRef name : {"nvvm.cluster_dim", "known_cluster_size"})
    if (auto stated = kernel->getAttrOfType<DenseI32ArrayAttr>(name)) {
      Dim3 sizes{1, 1, 1};
      for (auto [size, given] : llvm::zip(sizes, stated.asArrayRef()))
        size = std::max(given, 1);
      return sizes;
    }
  return std::nullopt;
}

Dim3 Sample::getGrid(const Launch &launch) const {
  Dim3 sizes = getStatedCluster(launch.kernel).value_or(Dim3{1, 1, 1});
  for (int64_t &size : sizes)
    size *= llvm::divideCeilSigned(grid, size);
  return launch.grid.value_or(sizes);
}

WarpValue WarpValues::getLaunchValue(LaunchQuery query, Value value) {
  auto [kind, dim] = query;
  int64_t grid = sample.getGrid(launch)[dim];
  WarpValue blockId = WarpValue::uniform(
      std::min(sample.blockId[dim], grid - 1),
      launch.grid && grid == 1 ? Trust::Exact : Trust::Sampled);
  auto countFrom = [](int64_t first) {
    WarpValue numbers = WarpValue::exact(0);
    std::iota(numbers.parts[0].begin(), numbers.parts[0].end(), first);
    return numbers;
  };
  switch (kind) {
  case Kind::ThreadId: {
    WarpValue ids = countFrom(warp * kWarpLanes);
    for (int64_t &id : ids.parts[0])
      id = getThreadId(id, block, dim);
    return ids;
  }
  case Kind::BlockId:
    return blockId;
  case Kind::BlockSize:
    return WarpValue::exact(block[dim]);
  case Kind::GridSize:
    return WarpValue::uniform(grid,
                              launch.grid ? Trust::Exact : Trust::Sampled);
  case Kind::GlobalId:
    computeValue(IntegerOp::Mul, blockId, WarpValue::exact(block[dim]));
    computeValue(IntegerOp::Add, blockId,
                 getLaunchValue({Kind::ThreadId, dim}, value));
    return blockId;
  case Kind::LinearThreadId:
    return countFrom(warp * kWarpLanes);
  case Kind::LaneId:
    return countFrom(0);
  case Kind::WarpId:
    return WarpValue::exact(warp);
  case Kind::WarpSize:
    return WarpValue::exact(kWarpLanes);
  case Kind::NumWarps:
    return WarpValue::exact(llvm::divideCeilSigned(
        block[0] * block[1] * block[2], int64_t{kWarpLanes}));
  case Kind::Argument:
    return getUndefined(value);
  }
  llvm_unreachable("unknown query");
}

/// Moves the guessed numbers of `value` into the range that its op states.
static void keepInStatedRange(Value value, WarpValue &numbers) {
  if (!numbers || numbers.trust == Trust::Exact || !isNumber(value.getType()))
    return;
  llvm::ConstantRange range = getStatedRange(value);
  for (int64_t &number : numbers.parts[0]) {
    int64_t inside = std::clamp(number, range.getSignedMin().getSExtValue(),
                                range.getSignedMax().getSExtValue());
    if (inside != std::exchange(number, inside))
      numbers.exactBits = 0;
  }
}

/// `value` if it is an id or a hint, and otherwise unknown.
WarpValue WarpValues::evaluateStated(Value value) {
  WarpValue result;
  if (std::optional<LaunchQuery> query = describeId(value)) {
    result = getLaunchValue(*query, value);
    // Do not clamp a global id: that could make it equal in all lanes.
    if (query->kind != Kind::GlobalId)
      keepInStatedRange(value, result);
    if (result && value.getType().isInteger())
      computeNumbers(IntegerOp::CastS, result.parts[0], result.parts[0], 64,
                     getIntegerWidth(value.getType()));
  } else if (std::optional<Hint> hint = describeHint(value)) {
    result = get(hint->source);
    // Random data is far outside most ranges, and would be clamped to their
    // ends in every lane.
    if (result.trust == Trust::Sampled && llvm::all_equal(result.parts[0]))
      keepInStatedRange(value, result);
    if (result.trust != Trust::Exact && hint->divisor > 0)
      computeValue(IntegerOp::And, result,
                   WarpValue::exact(-(hint->divisor & -hint->divisor)),
                   getIntegerWidth(value.getType()),
                   getIntegerWidth(value.getType()));
  }
  return result;
}

void WarpValues::startWarp(int64_t index) {
  warp = index;
  for (Value argument : launch.kernel->getRegion(0).getArguments())
    if (describeId(argument))
      set(argument, evaluateStated(argument));
}

/// Where the block is among clusters, if `op` asks for that. A launch can set
/// the size of a cluster that the kernel does not state. swz then picks 1.
WarpValue WarpValues::evaluateClusterId(Operation *op) {
  using namespace NVVM;
  auto combine = [](IntegerOp kind, WarpValue lhs, const WarpValue &rhs) {
    computeValue(kind, lhs, rhs);
    return lhs;
  };
  auto getSize = [&](unsigned dim) {
    if (std::optional<Dim3> stated = getStatedCluster(launch.kernel))
      return WarpValue::exact((*stated)[dim]);
    bool isOne = launch.grid && (*launch.grid)[dim] == 1;
    return WarpValue::uniform(1, isOne ? Trust::Exact : Trust::Sampled);
  };
  auto divide = [&](IntegerOp kind, Kind query, unsigned dim) {
    return combine(kind, getLaunchValue({query, dim}, {}), getSize(dim));
  };
  auto getIdInCluster = [&](unsigned dim) {
    WarpValue size = getSize(dim);
    return size.trust == Trust::Exact && size.parts[0][0] == 1
               ? WarpValue::exact(0)
               : divide(IntegerOp::RemU, Kind::BlockId, dim);
  };
  if (isa<ClusterId, ClusterDim>(op)) {
    bool isRank = isa<ClusterId>(op);
    WarpValue number = WarpValue::exact(!isRank);
    for (unsigned dim : {2, 1, 0}) {
      number = combine(IntegerOp::Mul, number, getSize(dim));
      if (isRank)
        number = combine(IntegerOp::Add, number, getIdInCluster(dim));
    }
    return number;
  }
  // NVVM has an op for each dimension, named `....x` to `....z`.
  auto getDim = [&] {
    if (auto stated = op->getAttrOfType<gpu::DimensionAttr>("dimension"))
      return static_cast<unsigned>(stated.getValue());
    return static_cast<unsigned>(op->getName().getStringRef().back() - 'x');
  };
  if (isa<gpu::ClusterIdOp, ClusterIdXOp, ClusterIdYOp, ClusterIdZOp>(op))
    return divide(IntegerOp::DivU, Kind::BlockId, getDim());
  if (isa<gpu::ClusterDimOp, ClusterDimXOp, ClusterDimYOp, ClusterDimZOp>(op))
    return divide(IntegerOp::CeilDivU, Kind::GridSize, getDim());
  if (isa<gpu::ClusterBlockIdOp, BlockInClusterIdXOp, BlockInClusterIdYOp,
          BlockInClusterIdZOp>(op))
    return getIdInCluster(getDim());
  if (isa<gpu::ClusterDimBlocksOp, ClusterDimBlocksXOp, ClusterDimBlocksYOp,
          ClusterDimBlocksZOp>(op))
    return getSize(getDim());
  return {};
}

WarpValue WarpValues::evaluateId(OpResult result) {
  if (WarpValue stated = evaluateStated(result))
    return stated;
  return TypeSwitch<Operation *, WarpValue>(result.getOwner())
      // This is the warp's slot in its multiprocessor, which need not be its
      // number in the block.
      .Case([&](NVVM::WarpIdOp) {
        return WarpValue::uniform(warp, Trust::Sampled);
      })
      .Case([&](LLVM::AddressOfOp address) {
        const SharedArrays::Array *array =
            arrays.find(address.getGlobalNameAttr().getAttr());
        return array ? WarpValue::exact(array->address)
                     : getUndefined(address.getResult());
      })
      .Default([&](Operation *op) { return evaluateClusterId(op); });
}

} // namespace mlir::swz
