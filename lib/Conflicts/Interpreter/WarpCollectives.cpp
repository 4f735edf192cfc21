//===- WarpCollectives.cpp - Values that lanes exchange -------------------===//

#include "Conflicts/Interpreter/WarpValues.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::swz {

/// The value that `shfl.sync` gives each lane, and whether its source was in
/// range. `bounds` has the last lane of a segment in its bits 0 to 4, and in
/// bits 8 to 12 the mask of the bits that number a segment.
static std::array<WarpValue, 2> shuffle(NVVM::ShflKind kind, WarpValue value,
                                        const WarpValue &offset,
                                        const WarpValue &bounds) {
  if (!offset || !bounds)
    return {};
  constexpr int64_t kLaneBits = kWarpLanes - 1, kSegmentShift = 8;
  WarpValue isValid = WarpValue::exact(0), before = value;
  for (int64_t lane = 0; lane < kWarpLanes; ++lane) {
    int64_t step = offset.parts[0][lane] & kLaneBits;
    int64_t segment = bounds.parts[0][lane] >> kSegmentShift & kLaneBits;
    int64_t limit =
        (lane & segment) | (bounds.parts[0][lane] & kLaneBits & ~segment);
    int64_t source = kind == NVVM::ShflKind::up     ? lane - step
                     : kind == NVVM::ShflKind::down ? lane + step
                     : kind == NVVM::ShflKind::bfly
                         ? lane ^ step
                         : (lane & segment) | (step & ~segment);
    if (kind == NVVM::ShflKind::up ? source < limit : source > limit)
      continue;
    isValid.parts[0][lane] = -1;
    for (auto [to, from] : llvm::zip(value.parts, before.parts))
      to[lane] = from[source];
  }
  value.decidedLanes = 0;
  value.limitTrust(std::max(offset.trust, bounds.trust));
  isValid.limitTrust(std::max(offset.trust, bounds.trust));
  return {value, isValid};
}

static WarpValue vote(NVVM::VoteSyncKind kind, const WarpValue &condition,
                      const WarpValue &members, uint32_t mask) {
  if (!condition || !members)
    return {};
  WarpValue result = WarpValue::exact(0);
  for (auto [answer, named] : llvm::zip(result.parts[0], members.parts[0])) {
    uint32_t voters = mask & named, yes = voters & condition.getTrueLanes();
    if (kind == NVVM::VoteSyncKind::ballot)
      answer = static_cast<int32_t>(yes);
    else if (kind == NVVM::VoteSyncKind::any)
      answer = yes ? -1 : 0;
    else
      answer =
          yes == voters || (!yes && kind == NVVM::VoteSyncKind::uni) ? -1 : 0;
  }
  result.limitTrust(std::max(condition.trust, members.trust));
  return result;
}

WarpValue WarpValues::evaluateCollective(OpResult result, uint32_t mask) {
  using NVVM::ShflKind;
  return TypeSwitch<Operation *, WarpValue>(result.getOwner())
      .Case([&](gpu::ShuffleOp op) -> WarpValue {
        // `gpu.shuffle` is a `shfl.sync` with one segment: the first `width`
        // lanes.
        static constexpr std::array kKinds = {ShflKind::bfly, ShflKind::down,
                                              ShflKind::up, ShflKind::idx};
        static_assert(static_cast<int>(gpu::ShuffleMode::DOWN) == 1 &&
                      static_cast<int>(gpu::ShuffleMode::UP) == 2);
        ShflKind kind = kKinds[static_cast<size_t>(op.getMode())];
        WarpValue bounds =
            kind == ShflKind::up ? WarpValue::exact(1) : get(op.getWidth());
        computeValue(IntegerOp::Sub, bounds, WarpValue::exact(1));
        return shuffle(kind, get(op.getValue()), get(op.getOffset()),
                       bounds)[result.getResultNumber()];
      })
      .Case([&](NVVM::ShflOp op) -> WarpValue {
        auto [value, isValid] =
            shuffle(op.getKind(), get(op.getVal()), get(op.getOffset()),
                    get(op.getMaskAndClamp()));
        if (op.getReturnValueAndIsValid() && value) {
          value.parts.append(isValid.parts);
          value.exactBits = 0;
        }
        return value;
      })
      .Case([&](gpu::SubgroupBroadcastOp op) -> WarpValue {
        return shuffle(ShflKind::idx, get(op.getSrc()),
                       op.getLane() ? get(op.getLane())
                                    : WarpValue::exact(llvm::countr_zero(mask)),
                       WarpValue::exact(kWarpLanes - 1))[0];
      })
      .Case([&](NVVM::VoteSyncOp op) {
        return vote(op.getKind(), get(op.getPred()), get(op.getMask()), mask);
      })
      .Case([&](NVVM::ElectSyncOp op) -> WarpValue {
        WarpValue members = op->getNumOperands() ? get(op->getOperand(0))
                                                 : WarpValue::exact(-1);
        if (!members)
          return {};
        // The GPU picks the first lane of each set of members.
        WarpValue isChosen = WarpValue::exact(0);
        for (unsigned lane : getLanes(mask))
          if (llvm::countr_zero<uint32_t>(mask & members.parts[0][lane]) ==
              static_cast<int>(lane))
            isChosen.parts[0][lane] = -1;
        isChosen.limitTrust(members.trust);
        return isChosen;
      })
      .Default(WarpValue());
}

} // namespace mlir::swz
