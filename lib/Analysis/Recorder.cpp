//===- Recorder.cpp - From executed accesses to requests ------------------===//

#include "Analysis/Recorder.h"

#include "Analysis/HardwareTile.h"
#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

bool isSharedAccess(OpOperand &use, AccessPlanner &planner) {
  Operation *op = use.getOwner();
  if (!isa<BaseMemRefType>(use.get().getType()))
    return false;
  const BufferAnalysis &buffers = planner.getBuffers();
  if (!isShared(use.get().getType()) &&
      !isShared(buffers.getRoot(use.get()).getType()))
    return false;
  if (auto call = dyn_cast<func::CallOp>(op))
    return cast<func::FuncOp>(call.resolveCallable()).isExternal();
  return !isView(op) && !isa<ViewOp, memref::ViewOp>(op) &&
         !op->hasTrait<OpTrait::IsTerminator>() && !touchesNoElement(use) &&
         !isHardwareUse(use) && !buffers.getFlow().isForwarded(use);
}

const Recorder::Description &Recorder::describe(OpOperand &use) {
  auto [entry, isNew] = descriptions.try_emplace(&use);
  Description &description = entry->second;
  if (isNew)
    description.access = describeAccess(use);
  if (!isNew || !description.access)
    return description;

  const Access &access = *description.access;
  Type element = getMemRefType(use.get()).getElementType();
  int64_t bytes = getElementBytes(element);
  auto addRun = [&](int64_t first, int64_t size, int64_t alignment) {
    for (int64_t done = 0; done < size;) {
      int64_t width = std::min<int64_t>(
          llvm::MinAlign(llvm::MinAlign(alignment, kMaxAccessBytes), done),
          llvm::bit_floor<uint64_t>(size - done));
      description.instructions.push_back({first + done, width});
      done += width;
    }
  };
  if (access.mask) {
    // NVPTX has no masked shared accesses: each element goes by itself.
    for (int64_t index = 0; index < access.elements; ++index)
      addRun(index * bytes, bytes, bytes);
  } else if (access.isSplittable) {
    for (const Piece &piece : planner.plan(use, access).pieces)
      addRun(piece.first * bytes, piece.elements * bytes, piece.alignment);
  } else {
    addRun(0, access.elements * bytes, std::max(access.alignment, bytes));
  }
  return description;
}

static bool fillsRowsOfBanks(const WarpRequest &request) {
  constexpr int64_t kRowBytes = 128;
  return request.mask == ~0U &&
         llvm::all_of(getLanes(request.mask), [&](unsigned lane) {
           return request.offsets[lane] / kRowBytes ==
                  request.offsets[lane & ~7U] / kRowBytes;
         });
}

/// Shared memory has atomics on 32-bit integers, and exchanges of 64 bits too.
static bool becomesSwapLoop(Operation *op, int64_t bytes) {
  auto atomic = dyn_cast<memref::AtomicRMWOp>(op);
  if (!atomic)
    return isa<memref::GenericAtomicRMWOp>(op);
  if (atomic.getKind() == arith::AtomicRMWKind::assign)
    return bytes < 4;
  return !atomic.getType().isInteger(32) ||
         atomic.getKind() == arith::AtomicRMWKind::muli;
}

int64_t Recorder::record(OpOperand &use, uint32_t mask, double weight) {
  AccessTrace &result = trace[&use];
  const auto &[access, instructions] = describe(use);
  if (!access || instructions.empty()) {
    result.degrade(Certainty::Unknown, "swz has no model of this op");
    return 0;
  }
  mask &= access->lanes;
  if (!mask)
    return 0;

  auto isKnown = [&](const WarpValue &value) {
    result.degrade(value.certainty,
                   value ? "the address depends on a block id or an argument"
                         : "the address depends on data");
    return static_cast<bool>(value);
  };
  const WarpValue &memref = values.get(use.get());
  if (!isKnown(memref))
    return 0;
  Lanes offsets = memref.parts[WarpValue::kOffset];
  OperandRange indices = access->indices.getAsOperandRange();
  for (auto [index, stride] :
       llvm::zip(indices, ArrayRef(memref.parts).take_back(indices.size()))) {
    if (!isKnown(values.get(index)))
      return 0;
    offsets = multiplyAdd(values.get(index).parts[0], stride, offsets);
  }

  const Lanes &roots = memref.parts[WarpValue::kRoot];
  int64_t rootNumber = roots[llvm::countr_zero(mask)];
  Value root = values.getRoot(rootNumber);
  const Layout &layout = planner.getLayout(root);
  if (!layout.isStatic() || llvm::any_of(getLanes(mask), [&](unsigned lane) {
        return roots[lane] != rootNumber;
      })) {
    result.degrade(Certainty::Unknown, layout.isStatic()
                                           ? "lanes use different buffers"
                                           : "the layout has a dynamic extent");
    return 0;
  }

  const WarpValue *enabled = access->mask ? &values.get(access->mask) : nullptr;
  if (enabled && enabled->certainty != Certainty::Exact)
    result.degrade(Certainty::Sampled, "the mask is not constant");
  int64_t bytes = getElementBytes(getMemRefType(use.get()).getElementType());
  if (becomesSwapLoop(use.getOwner(), bytes))
    result.degrade(Certainty::Sampled,
                   "an estimate: this atomic becomes a compare-and-swap loop, "
                   "which costs more");
  auto copy = dyn_cast<nvgpu::DeviceAsyncCopyOp>(use.getOwner());
  bool isBypassing = copy && copy.getBypassL1();
  for (auto [first, width] : instructions) {
    WarpRequest logical{access->kind, width, mask};
    if (enabled && *enabled)
      logical.mask &= enabled->getTrueLanes(first / bytes);
    WarpRequest physical = logical;
    for (unsigned lane : getLanes(logical.mask)) {
      // A sampled argument can lead anywhere; keep the arithmetic in range.
      constexpr int64_t kRange = (int64_t{1} << 31) - 1;
      int64_t element = ((offsets[lane] & kRange) + first / bytes) & kRange;
      logical.offsets[lane] = element * bytes + first % bytes;
      physical.offsets[lane] =
          (memref.parts[WarpValue::kBaseByte][lane] & kRange) +
          layout.apply(element) * bytes + first % bytes;
    }
    if (isBypassing && !fillsRowsOfBanks(physical))
      result.degrade(Certainty::Sampled,
                     "an estimate: copies that bypass L1 cost more unless each "
                     "8 lanes fill an aligned 128 bytes");
    if (logical.mask)
      add(use, {root, logical, physical, weight});
  }
  return static_cast<int64_t>(instructions.size());
}

void Recorder::add(OpOperand &use, TracedRequest request) {
  std::vector<TracedRequest> &requests = trace[&use].requests;
  const WarpRequest &physical = request.physical;
  auto [entry, isNew] =
      places.try_emplace({&use, request.root.getAsOpaquePointer(),
                          physical.bytes, physical.mask, physical.offsets},
                         requests.size());
  if (isNew)
    requests.push_back(request);
  else
    requests[entry->second].weight += request.weight;
  stretch.emplace_back(&use, entry->second);
}

void Recorder::endStretch() {
  // Requests merge into one of `width` bytes if, in every lane, together they
  // fill an aligned run. For each run, note which bytes the stretch touches.
  llvm::sort(stretch);
  stretch.erase(llvm::unique(stretch), stretch.end());
  for (int64_t width = 2; width <= kMaxAccessBytes; width *= 2) {
    std::map<std::tuple<void *, AccessKind, uint32_t, Lanes>, uint32_t> runs;
    SmallVector<std::pair<AccessTrace *, const uint32_t *>> members;
    for (auto [use, place] : stretch) {
      AccessTrace &access = trace[use];
      const TracedRequest &traced = access.requests[place];
      WarpRequest request = traced.logical;
      if (request.bytes >= width || access.mergedBytes < width)
        continue;
      int64_t inner = request.offsets[llvm::countr_zero(request.mask)] % width;
      bool merges =
          !describe(*use).access->mask && (request.kind == AccessKind::Load ||
                                           request.kind == AccessKind::Store);
      for (unsigned lane : getLanes(request.mask)) {
        merges &= request.offsets[lane] % width == inner;
        request.offsets[lane] -= inner;
      }
      if (!merges) {
        access.mergedBytes = width / 2;
        continue;
      }
      uint32_t &touched = runs[{traced.root.getAsOpaquePointer(), request.kind,
                                request.mask, request.offsets}];
      touched |= llvm::maskTrailingOnes<uint32_t>(request.bytes) << inner;
      members.emplace_back(&access, &touched);
    }
    for (auto [access, touched] : members)
      if (*touched != llvm::maskTrailingOnes<uint32_t>(width))
        access->mergedBytes = width / 2;
  }
  stretch.clear();
}

} // namespace mlir::swz
