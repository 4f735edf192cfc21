//===- WrittenElements.cpp - Which threads are sure to see a write --------===//

#include "AutoLayout/WrittenElements.h"

#include "Analysis/Accesses.h"
#include "Analysis/MatrixUses.h"
#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

namespace {

/// The elements that each active lane of an access reads or overwrites.
struct TouchedRows {
  ValueRange indices;
  bool isWrite;
  int64_t width, rows = 1, lead = 0;
  uint32_t lanes = ~0U;
  /// A vector with an `i1` for each element of the row, or null.
  Value mask = {};
};

} // namespace

static std::optional<TouchedRows> describeRows(OpOperand &use) {
  Operation *op = use.getOwner();
  if (std::optional<Access> access = describeAccess(use)) {
    auto copy = dyn_cast<nvgpu::DeviceAsyncCopyOp>(op);
    // To read an element while a copy to it is under way is a race, so the copy
    // can count as a write from its start.
    TouchedRows rows{access->indices.getAsOperandRange(),
                     access->kind == AccessKind::Store ||
                         access->kind == AccessKind::StMatrix ||
                         (copy && &use == &copy.getDstMutable()),
                     access->elements};
    rows.lanes = access->lanes;
    rows.mask = access->mask;
    return rows;
  }
  if (!isMatrixUse(use))
    return std::nullopt;
  auto describe = [&](auto wmma, Type matrix, bool isWrite) {
    ArrayRef<int64_t> shape = cast<gpu::MMAMatrixType>(matrix).getShape();
    bool isTransposed = wmma.getTranspose().value_or(false);
    // All lanes give the same indices.
    return TouchedRows{wmma.getIndices(),
                       isWrite,
                       shape[!isTransposed],
                       shape[isTransposed],
                       wmma.getLeadDimension().getSExtValue(),
                       /*lanes=*/1};
  };
  auto load = dyn_cast<gpu::SubgroupMmaLoadMatrixOp>(op);
  auto store = dyn_cast<gpu::SubgroupMmaStoreMatrixOp>(op);
  Type matrix = load ? load.getType() : store.getSrc().getType();
  MemRefType type = getMemRefType(use.get());
  if (getMatrixIndices(use).size() != type.getRank() ||
      getElementBytes(cast<gpu::MMAMatrixType>(matrix).getElementType()) !=
          getElementBytes(type.getElementType()))
    return std::nullopt;
  return load ? describe(load, matrix, /*isWrite=*/false)
              : describe(store, matrix, /*isWrite=*/true);
}

static bool isExact(const WarpValue &value) {
  return value.trust == Trust::Exact;
}

std::string WrittenElements::access(OpOperand &use, WarpValues &values,
                                    uint32_t mask) {
  OperationName name = use.getOwner()->getName();
  int64_t warp = values.getWarp();
  std::optional<TouchedRows> rows = describeRows(use);
  WarpValue address =
      rows ? values.getAddress(use.get(), rows->indices) : WarpValue();
  WarpValue enabled = rows && rows->mask ? values.get(rows->mask) : WarpValue();
  if (rows && rows->isWrite &&
      (!isExact(address) || (rows->mask && !isExact(enabled))))
    return "";
  if (!isExact(address))
    return llvm::formatv(
        "'{0}' reads at an unknown address before all of "
        "the view is certain to be written; fill all of it first",
        name);

  const WarpValue &memref = values.get(use.get());
  Lanes starts = WarpValues::getStart(memref);
  int64_t bytes = getElementBytes(type.getElementType());
  for (unsigned lane : getLanes(mask & rows->lanes)) {
    int64_t thread = warp * kWarpLanes + lane;
    int64_t start = memref.parts[WarpValue::kBaseByte][lane];
    // Unsigned, because the indices of a wrong program may overflow.
    uint64_t first =
        (static_cast<uint64_t>(address.parts[0][lane]) - starts[lane]) / bytes;
    stepsLeft -= rows->rows * rows->width;
    for (int64_t i = 0; i < rows->rows * rows->width && stepsLeft >= 0; ++i) {
      if (isExact(enabled) && !enabled.parts[i][lane])
        continue;
      auto offset = static_cast<int64_t>(
          first + static_cast<uint64_t>(i / rows->width) * rows->lead +
          i % rows->width);
      auto isSeenBy = [&](int64_t scope) {
        return written.contains({scope, start, offset});
      };
      if (rows->isWrite) {
        if (offset >= 0 && offset < type.getNumElements() && !isSeenBy(kBlock))
          written.insert(
              {isMatrixUse(use) ? getWarpScope(warp) : thread, start, offset});
      } else if (!isSeenBy(kBlock) && !isSeenBy(getWarpScope(warp)) &&
                 !isSeenBy(thread)) {
        return llvm::formatv(
            "'{0}' in thread {1} may read element {2} "
            "before a write of it and a barrier; write it through the view "
            "that reads it, or give the views separate bytes",
            name, thread, offset);
      }
    }
  }
  return "";
}

/// Lets `widen(scope)` see each recent write that `scope` sees.
void WrittenElements::publish(function_ref<int64_t(int64_t)> widen) {
  stepsLeft -= static_cast<int64_t>(written.size() - state.published);
  for (size_t i = state.published, end = written.size(); i < end; ++i) {
    auto [scope, start, offset] = written[i];
    scope = widen(scope);
    if (written.insert({scope, start, offset}) && scope == kBlock)
      ++state.blockWide;
  }
}

void WrittenElements::passBlockBarrier() {
  publish([](int64_t) { return kBlock; });
  state.published = written.size();
}

void WrittenElements::passWarpBarrier(function_ref<bool(int64_t)> passes) {
  publish([&](int64_t scope) {
    return scope >= 0 && passes(scope / kWarpLanes)
               ? getWarpScope(scope / kWarpLanes)
               : scope;
  });
}

void WrittenElements::restore(const State &earlier) {
  while (written.size() > earlier.size)
    written.pop_back();
  state = earlier;
}

} // namespace mlir::swz
