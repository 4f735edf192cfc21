//===- Recorder.cpp - From executed accesses to requests ------------------===//

#include "Conflicts/Interpreter/Recorder.h"

#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

/// LLVM takes an element apart if it has padding or several rows.
static bool movesWhole(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return movesWhole(complex.getElementType());
  if (auto vector = dyn_cast<VectorType>(element))
    return vector.getRank() <= 1 &&
           llvm::isPowerOf2_64(vector.getNumElements()) &&
           packsLikeMemory(vector.getElementType());
  return packsLikeMemory(element) || getElementBytes(element) == 1;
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
  if (!bytes || !movesWhole(element))
    return description;
  auto addRun = [&](int64_t first, int64_t size, int64_t alignment) {
    description.instructions.append(
        splitIntoInstructions({first, size}, alignment));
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
  return request.mask == ~0U &&
         llvm::all_of(getLanes(request.mask), [&](unsigned lane) {
           return request.offsets[lane] / kBankRowBytes ==
                  request.offsets[lane & ~7U] / kBankRowBytes;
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

/// Follows an unknown value back to where it stopped being known.
Doubt Recorder::explainUnknown(Value value) {
  SetVector<Value> unknown;
  unknown.insert(value);
  Doubt doubt = doubts::kLostAddress.blame(getOwner(value));
  bool isOpaque = false;
  for (size_t next = 0; next < unknown.size(); ++next) {
    Operation *op = unknown[next].getDefiningOp();
    if (op && hasEffect<MemoryEffects::Read>(op))
      return doubts::kData;
    ArrayRef<OpOperand *> sources =
        planner.getBuffers().getFlow().getSources(unknown[next]);
    SmallVector<Value> inputs = llvm::map_to_vector(
        sources, [](OpOperand *source) { return source->get(); });
    if (op)
      llvm::append_range(inputs, op->getOperands());
    bool hasKnownInputs = true;
    for (Value input : inputs)
      if (!values.get(input)) {
        unknown.insert(input);
        hasKnownInputs &= !WarpValues::isTracked(input.getType());
      }
    if (!hasKnownInputs || isOpaque)
      continue;
    isOpaque = op && sources.empty();
    doubt = isOpaque ? doubts::kOpaqueAddress.blame(op)
                     : doubts::kLostAddress.blame(getOwner(unknown[next]));
  }
  return doubt;
}

/// Describes the first active lane whose offset is no multiple of `bytes`.
static std::string findMisalignment(const WarpRequest &request, int64_t bytes) {
  for (unsigned lane : getLanes(request.mask))
    if (request.offsets[lane] % bytes)
      return llvm::formatv("misaligned: lane {0} starts at byte {1}, which is "
                           "not a multiple of {2}",
                           lane, request.offsets[lane], bytes);
  return "";
}

int64_t Recorder::record(Site site, uint32_t mask, double weight) {
  AccessTrace &result = trace[site];
  auto *use = dyn_cast<OpOperand *>(site);
  if (!use || describe(*use).instructions.empty())
    result.add(
        (use && describe(*use).access ? doubts::kOddElements : doubts::kNoModel)
            .blame(getOp(site)));
  if (result.doubt.certainty == Certainty::Unknown && result.requests.empty())
    return 0;
  const auto &[access, instructions] = describe(*use);
  mask &= access->lanes;
  if (!mask)
    return 0;

  Certainty certainty = Certainty::Exact;
  auto isKnown = [&](Value operand) {
    certainty = std::max(certainty, values.get(operand).certainty);
    if (certainty == Certainty::Unknown && result.doubt.certainty != certainty)
      result.add(explainUnknown(operand));
    return certainty != Certainty::Unknown;
  };
  if (!isKnown(use->get()))
    return 0;
  const WarpValue &memref = values.get(use->get());
  const Lanes &roots = memref.parts[WarpValue::kRoot];
  int64_t rootNumber = roots[llvm::countr_zero(mask)];
  Value root = values.getRoot(rootNumber);
  if (llvm::any_of(getLanes(mask),
                   [&](unsigned lane) { return roots[lane] != rootNumber; })) {
    result.add(doubts::kTwoBuffers);
    return 0;
  }
  // A generic memref can be in global memory this time.
  if (!memref.parts[WarpValue::kIsShared][llvm::countr_zero(mask)]) {
    if (certainty != Certainty::Exact)
      result.add(doubts::kAddress);
    return 0;
  }
  Lanes offsets = memref.parts[WarpValue::kOffset];
  OperandRange indices = access->indices.getAsOperandRange();
  for (auto [index, stride] :
       llvm::zip(indices, ArrayRef(memref.parts).take_back(indices.size()))) {
    if (!isKnown(index))
      return 0;
    offsets = multiplyAdd(values.get(index).parts[0], stride, offsets);
  }
  if (certainty != Certainty::Exact)
    result.add(doubts::kAddress);
  const Layout &layout = planner.getLayout(root);
  if (!layout.isStatic()) {
    result.add(doubts::kDynamicLayout);
    return 0;
  }

  const WarpValue *enabled = access->mask ? &values.get(access->mask) : nullptr;
  if (enabled && enabled->certainty != Certainty::Exact)
    result.add(doubts::kMask);
  int64_t bytes = getElementBytes(getMemRefType(use->get()).getElementType());
  if (becomesSwapLoop(use->getOwner(), bytes))
    result.add(doubts::kSwapLoop);
  auto copy = dyn_cast<nvgpu::DeviceAsyncCopyOp>(use->getOwner());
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
    // The back end takes a stated alignment at its word, as far as it has a use
    // for it.
    int64_t needed = width;
    if (!first && !access->mask && layout.isIdentity())
      needed = getFirstWidth(access->elements * bytes,
                             std::max(access->alignment, width));
    if (std::string problem = findMisalignment(physical, needed);
        !problem.empty()) {
      if (result.misalignment.empty())
        result.misalignment = problem;
      result.isMisaligned |= certainty == Certainty::Exact &&
                             result.doubt.certainty == Certainty::Exact;
      continue;
    }
    if (isBypassing && !fillsRowsOfBanks(physical))
      result.add(doubts::kBypass);
    if (logical.mask)
      add(*use, {root, logical, physical, weight});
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
