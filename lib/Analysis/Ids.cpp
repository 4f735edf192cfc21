//===- Ids.cpp - Ids, and what ops promise about integers -----------------===//

#include "Analysis/Ids.h"

#include "Analysis/Arithmetic/IntegerOps.h"
#include "Analysis/Buffers.h"
#include "Analysis/Launch.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "swz/Layout/BankModel.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::swz {

using llvm::ConstantRange;
using IdKind = LaunchQuery::Kind;

static std::optional<LaunchQuery> describeArgument(gpu::LaunchOp launch,
                                                   Value value) {
  for (auto [kind, ids] : {std::pair{IdKind::ThreadId, launch.getThreadIds()},
                           std::pair{IdKind::BlockId, launch.getBlockIds()},
                           std::pair{IdKind::BlockSize, launch.getBlockSize()},
                           std::pair{IdKind::GridSize, launch.getGridSize()}})
    for (auto [dim, id] : llvm::enumerate(std::array{ids.x, ids.y, ids.z}))
      if (id == value)
        return LaunchQuery{kind, static_cast<unsigned>(dim)};
  return std::nullopt;
}

std::optional<LaunchQuery> describeId(Value value) {
  using namespace NVVM;
  auto is = [](IdKind kind) { return [=](auto) { return LaunchQuery{kind}; }; };
  // NVVM has an op for each dimension, named `....x` to `....z`.
  auto fromName = [](IdKind kind) {
    return [kind](Operation *reg) {
      char axis = reg->getName().getStringRef().back();
      return LaunchQuery{kind, static_cast<unsigned>(axis - 'x')};
    };
  };
  auto fromAttribute = [](IdKind kind) {
    return [kind](auto id) {
      return LaunchQuery{kind, static_cast<unsigned>(id.getDimension())};
    };
  };
  std::optional<LaunchQuery> query =
      TypeSwitch<Operation *, std::optional<LaunchQuery>>(getOwner(value))
          .Case([&](IdOpInterface op) { return op.describeId(value); })
          .Case([&](gpu::LaunchOp op) { return describeArgument(op, value); })
          .Case<gpu::ThreadIdOp>(fromAttribute(IdKind::ThreadId))
          .Case<gpu::BlockIdOp>(fromAttribute(IdKind::BlockId))
          .Case<gpu::BlockDimOp>(fromAttribute(IdKind::BlockSize))
          .Case<gpu::GridDimOp>(fromAttribute(IdKind::GridSize))
          .Case<gpu::GlobalIdOp>(fromAttribute(IdKind::GlobalId))
          .Case<ThreadIdXOp, ThreadIdYOp, ThreadIdZOp>(
              fromName(IdKind::ThreadId))
          .Case<BlockIdXOp, BlockIdYOp, BlockIdZOp>(fromName(IdKind::BlockId))
          .Case<BlockDimXOp, BlockDimYOp, BlockDimZOp>(
              fromName(IdKind::BlockSize))
          .Case<GridDimXOp, GridDimYOp, GridDimZOp>(fromName(IdKind::GridSize))
          .Case<gpu::LaneIdOp, LaneIdOp>(is(IdKind::LaneId))
          .Case<gpu::SubgroupIdOp>(is(IdKind::WarpId))
          .Case<gpu::SubgroupSizeOp, WarpSizeOp>(is(IdKind::WarpSize))
          .Case<gpu::NumSubgroupsOp>(is(IdKind::NumWarps))
          .Default([](Operation *) { return std::nullopt; });
  if (!query || query->dim >= Dim3().size() ||
      (query->kind != IdKind::Argument && !isNumber(value.getType())))
    return std::nullopt;
  return query;
}

std::optional<Hint> describeHint(Value value) {
  auto op = value.getDefiningOp<HintOpInterface>();
  if (!op || !isNumber(value.getType()))
    return std::nullopt;
  std::optional<Hint> hint = op.describeHint(cast<OpResult>(value));
  if (!hint || !hint->source || hint->source.getType() != value.getType())
    return std::nullopt;
  return hint;
}

/// The least and the largest value of `query` inside the op `user`, if the
/// hardware or the block size limits it.
static std::optional<std::pair<int64_t, int64_t>> getLimits(LaunchQuery query,
                                                            Operation *user) {
  switch (query.kind) {
  case IdKind::ThreadId:
    return {{0, getBlockBound(user)[query.dim] - 1}};
  case IdKind::LinearThreadId: {
    auto [x, y, z] = getBlockBound(user);
    return {{0, std::min(x * y * z, kMaxBlockThreads) - 1}};
  }
  case IdKind::LaneId:
    return {{0, kWarpLanes - 1}};
  case IdKind::WarpId:
    return {{0, kMaxBlockThreads / kWarpLanes - 1}};
  default:
    return std::nullopt;
  }
}

/// The range that the op of `result` infers when nothing is known of its
/// operands.
static ConstantRange inferRange(OpResult result) {
  unsigned width = getIntegerWidth(result.getType());
  ConstantRange range = ConstantRange::getFull(width);
  auto op = dyn_cast<InferIntRangeInterface>(result.getOwner());
  if (!op)
    return range;
  SmallVector<ConstantIntRanges> operands;
  for (Type type : op->getOperandTypes())
    operands.push_back(ConstantIntRanges::maxRange(
        ConstantIntRanges::getStorageBitwidth(type)));
  op.inferResultRanges(operands, [&](Value value, const ConstantIntRanges &is) {
    if (value != result || is.umin().getBitWidth() != width)
      return;
    if (is.umin().ule(is.umax()))
      range = ConstantRange::getNonEmpty(is.umin(), is.umax() + 1);
    if (is.smin().sle(is.smax()))
      range = range.intersectWith(
          ConstantRange::getNonEmpty(is.smin(), is.smax() + 1),
          ConstantRange::Signed);
  });
  return range;
}

ConstantRange getStatedRange(Value value) {
  unsigned width = getIntegerWidth(value.getType());
  ConstantRange range = ConstantRange::getFull(width);
  std::optional<LaunchQuery> query = describeId(value);
  if (!query && !describeHint(value))
    return range;
  if (auto limits = query ? getLimits(*query, getOwner(value)) : std::nullopt)
    range =
        ConstantRange(APInt(64, limits->first), APInt(64, limits->second + 1))
            .zextOrTrunc(width);
  auto result = dyn_cast<OpResult>(value);
  ConstantRange both =
      result ? range.intersectWith(inferRange(result), ConstantRange::Signed)
             : range;
  return both.isEmptySet() ? range : both;
}

std::optional<int64_t> getStatedBound(Value value) {
  auto op = value.getDefiningOp<affine::AffineLinearizeIndexOp>();
  if (!op || !op.getDisjoint() || op->getNumOperands() != 1 ||
      !op.hasOuterBound() || op.getStaticBasis().front() < 1)
    return std::nullopt;
  return op.getStaticBasis().front();
}

} // namespace mlir::swz
