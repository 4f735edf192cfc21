//===- Recorder.cpp - From executed accesses to requests ------------------===//

#include "Conflicts/Interpreter/Recorder.h"

#include "IR/MemRefs.h"
#include "Layout/Lanes.h"

namespace mlir::swz {

/// Offsets are masked with this, since a sampled argument or random data can
/// produce any address.
static constexpr int64_t kOffsetBits = (int64_t{1} << 31) - 1;

/// Whether the first lanes of `request` are equally far apart, as they are if
/// the data only move all lanes together.
static bool isRegular(const WarpRequest &request) {
  const auto &offsets = request.offsets;
  return offsets[1] - offsets[0] == offsets[3] - offsets[2] &&
         offsets[2] - offsets[0] == offsets[6] - offsets[4];
}

/// Describes the first active lane whose offset is no multiple of `bytes`.
static std::string findMisalignment(const WarpRequest &request, int64_t bytes) {
  for (unsigned lane : getLanes(request.mask))
    if (request.offsets[lane] & (bytes - 1))
      return llvm::formatv("misaligned: lane {0} starts at byte {1}, which is "
                           "not a multiple of {2}",
                           lane, request.offsets[lane], bytes);
  return "";
}

/// Finds the address of an access in each lane. Empty if the access is not to
/// shared memory this time, or if swz cannot tell where it goes; `result` then
/// has the reason.
std::optional<Recorder::Target> Recorder::locate(OpOperand &use,
                                                 const SiteModel &model,
                                                 uint32_t mask,
                                                 AccessTrace &result) {
  auto giveUp = [&](const InexactReason &reason) {
    result.add(reason);
    return std::nullopt;
  };
  if (isInUnknownSpace(use.get(), models.getPlanner().getBuffers()))
    return giveUp(reasons::kUnknownSpace);
  SmallVector<Value> operands = {use.get()};
  llvm::append_range(operands, model.indices);
  if (auto pitch = dyn_cast_if_present<Value>(model.pitch))
    operands.push_back(pitch);
  for (Value operand : operands)
    if (!values.get(operand))
      return giveUp(result.reason.certainty == Certainty::Unknown
                        ? InexactReason()
                        : explainUnknown(operand));

  const WarpValue &base = values.get(use.get());
  unsigned first = llvm::countr_zero(mask);
  auto isUniform = [&](auto getNumber) {
    return llvm::all_of(getLanes(mask), [&](unsigned lane) {
      return getNumber(lane) == getNumber(first);
    });
  };
  InexactReason elsewhere =
      base.trust == Trust::Exact ? InexactReason() : reasons::kAddress;
  Target target{nullptr, values.getAddress(use.get(), model.indices)};
  Lanes &offsets = target.offset.parts[0];
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(use.get().getType())) {
    // A generic address counts as shared if it is this close to
    // `kSharedWindow`. That covers any 32-bit index times an element size.
    constexpr uint64_t kReach = uint64_t{1} << 40;
    auto isShared = [&](unsigned lane) {
      return pointer.getAddressSpace() != kGenericSpace ||
             offsets[lane] + kReach - kSharedWindow < 2 * kReach;
    };
    if (!isUniform(isShared))
      return giveUp(reasons::kTwoBuffers);
    if (!isShared(first))
      return giveUp(base.trust == Trust::Data ? reasons::kLoadedPointer
                                              : elsewhere);
    // Nsight Compute counts no wavefronts for a lane that reaches another
    // block.
    if (use.getOwner()->hasAttr(kMayBeRemoteAttrName)) {
      if (base.trust == Trust::Data)
        return giveUp(reasons::kRemoteData);
      result.add(elsewhere);
      for (auto [lane, offset] : llvm::enumerate(offsets)) {
        target.lanes ^= static_cast<uint32_t>((offset & kRankBits) != 0)
                        << lane;
        offset &= ~kRankBits;
      }
    }
    const SharedArrays::Array *array =
        arrays.find(offsets[first] & kOffsetBits);
    target.root = array ? array->global.operator->() : nullptr;
    target.base = splat(array ? array->address : 0);
    offsets = multiplyAdd(target.base, splat(-1), offsets);
    return target;
  }

  if (!isUniform(
          [&](unsigned lane) { return base.parts[WarpValue::kRoot][lane]; }))
    return giveUp(reasons::kTwoBuffers);
  // A generic memref can be in global memory this time.
  if (!base.parts[WarpValue::kIsShared][first])
    return giveUp(elsewhere);
  Value root = values.getRoot(base.parts[WarpValue::kRoot][first]);
  target.root = root;
  target.layout = &models.getPlanner().getLayout(root);
  if (!target.layout->isStatic())
    return giveUp(reasons::kDynamicLayout);
  target.base = base.parts[WarpValue::kBaseByte];
  offsets = multiplyAdd(values.getStart(base), splat(-1), offsets);
  // Wrap offsets that come from random data into the buffer.
  if (auto bytes = static_cast<uint64_t>(getStaticBytes(getMemRefType(root)));
      bytes && target.offset.trust == Trust::Data) {
    for (int64_t &offset : offsets)
      offset = static_cast<int64_t>(offset % bytes);
    if (bytes % (banks.banks * kBankBytes))
      target.offset.exactBits = 0;
  }
  return target;
}

/// Whether the cost of `request` is the same for any sample and any data.
bool Recorder::dependsOnlyOnBanks(const WarpRequest &request,
                                  const Target &target,
                                  const SiteModel &model) const {
  int64_t rowBytes = banks.banks * kBankBytes;
  if (target.offset.exactBits < llvm::Log2_64(rowBytes) ||
      (target.layout && !target.layout->isIdentity()))
    return false;
  // A copy that bypasses L1 takes a wavefront for each row that it writes.
  if (model.copyForm != CopyForm::Cached)
    return target.offset.hasExactSteps;
  // Two lanes in one bank may or may not share a word, depending on the data.
  // So the cost is fixed only if that makes no difference.
  WarpRequest together = request, apart = request;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
    together.offsets[lane] %= rowBytes;
    apart.offsets[lane] = together.offsets[lane] + lane * rowBytes;
  }
  RequestCost cost = banks.getCost(apart);
  return cost.ways <= 1 &&
         cost.wavefronts == banks.getCost(together).wavefronts;
}

/// Where a copy reads. Sources that are not known are taken to be consecutive.
std::shared_ptr<CopySource> Recorder::findSource(const SiteModel &model,
                                                 AccessTrace &result) {
  if (model.source.empty())
    return nullptr;
  auto source =
      std::make_shared<CopySource>(CopySource{model.copyForm, {}, ~0U});
  WarpValue address = values.getAddress(model.source.front(),
                                        ArrayRef(model.source).drop_front());
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    source->addresses[lane] = address ? address.parts[0][lane]
                                      : lane * model.instructions.front().bytes;
  // A copy that bypasses L1 also depends on which lanes read the same line.
  if (!address || address.getExactBits() < llvm::Log2_64(kBankRowBytes) ||
      (model.copyForm != CopyForm::Cached && !address.getHasExactSteps()) ||
      WarpValues::isSumOfPointers(address))
    result.add(reasons::kCopySource);
  if (model.sourceSize) {
    const WarpValue &size = values.get(model.sourceSize);
    source->lanes = size.splitLanes(~0U)[0];
    if (size.trust != Trust::Exact)
      result.add(reasons::kCopySource);
  }
  return source;
}

/// Returns whether each lane of `request` starts at a multiple of `bytes`, and
/// tells `result` if not. `address` says which bits of the offsets are exact.
static bool checkAlignment(const WarpRequest &request, int64_t bytes,
                           const WarpValue &address, AccessTrace &result) {
  std::string problem = findMisalignment(request, bytes);
  if (problem.empty())
    return true;
  if (result.misalignment.empty())
    result.misalignment = problem;
  if (address.getExactBits() < llvm::Log2_64(bytes))
    result.add(reasons::kMisalignedSample);
  result.isMisaligned |= result.reason.certainty == Certainty::Exact;
  return false;
}

void Recorder::recordFixed(Operation *op, uint32_t mask, double weight,
                           AccessTrace &result) {
  FixedCost cost =
      getFixedCost(op).value_or(FixedCost{0, reasons::kNoModel.blame(op)});
  WarpRequest one{AccessKind::Load, kBankBytes, 1};
  if (cost.wavefronts > 0)
    add(result, {nullptr, one, weight * cost.wavefronts}, one);
  if (auto needed = op->getAttrOfType<DenseI64ArrayAttr>(kAlignmentsAttrName))
    for (auto [operand, bytes] :
         llvm::zip(op->getOperands(), needed.asArrayRef())) {
      // Random data says nothing about a program's alignment.
      const WarpValue &address = values.get(operand);
      if (!address.decides() && address.getExactBits() < llvm::Log2_64(bytes))
        continue;
      checkAlignment({AccessKind::AsyncCopy, bytes, mask, address.parts[0]},
                     bytes, address, result);
    }
  result.add(cost.reason);
}

int64_t Recorder::record(Site site, uint32_t mask, double weight) {
  AccessTrace &result = trace.accesses[site];
  result.isReached = true;
  auto *use = dyn_cast<OpOperand *>(site);
  if (!use) {
    recordFixed(getOp(site), mask, weight, result);
    return 0;
  }
  const SiteModel &model = models.get(*use);
  // Only a reason that makes the count unknown is recorded here. The report
  // adds the others later, so that more specific reasons come first.
  if (model.reason.certainty == Certainty::Unknown)
    result.add(model.reason);
  std::optional<Target> target =
      model.instructions.empty() ||
              (result.reason.certainty == Certainty::Unknown &&
               result.requests.empty())
          ? std::nullopt
          : locate(*use, model, mask, result);
  if (!target)
    return 0;

  const WarpValue *enabled = model.mask ? &values.get(model.mask) : nullptr;
  if (enabled && enabled->trust != Trust::Exact)
    result.add(reasons::kMask);
  WarpValue pitch = model.pitch ? values.get(model.pitch) : WarpValue::exact(0);
  target->offset.limitTrust(pitch.trust);
  Trust trust = target->offset.trust;
  Repeat repeat{use, &result, mask, values.getClock()};
  bool hasLayout = target->layout && !target->layout->isIdentity();
  for (const auto &instruction : model.instructions) {
    WarpRequest logical{instruction.kind, instruction.bytes,
                        mask & instruction.lanes & target->lanes};
    if (enabled && enabled->decides())
      logical.mask &=
          enabled->getTrueLanes(instruction.first / model.elementBytes);
    if (!logical.mask)
      continue;
    Lanes offsets = target->offset.parts[0], addresses;
    if (const LanePattern *pattern = instruction.pattern.get())
      offsets = multiplyAdd(
          pattern->rows,
          multiplyAdd(pitch.parts[0], splat(model.pitchBytes), splat(0)),
          multiplyAdd(pattern->bytes, splat(1), offsets));
    int64_t needed =
        std::max(instruction.bytes, instruction.first ? 1 : model.alignment);
    WarpRequest physical = logical;
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      int64_t offset = (offsets[lane] & kOffsetBits) + instruction.first;
      auto getAddress = [&] {
        int64_t unit = model.elementBytes;
        int64_t stored =
            hasLayout
                ? target->layout->apply(offset / unit) * unit + offset % unit
                : offset;
        return (target->base[lane] + stored) & kOffsetBits;
      };
      offset &= kOffsetBits;
      addresses[lane] = getAddress();
      // Random data may break the alignment that the program promises.
      if (trust == Trust::Data && addresses[lane] & (needed - 1)) {
        offset &= -needed;
        addresses[lane] = getAddress();
      }
      if (logical.mask >> lane & 1) {
        logical.offsets[lane] = offset;
        physical.offsets[lane] = addresses[lane];
      }
    }
    if (trust != Trust::Exact && !dependsOnlyOnBanks(physical, *target, model))
      result.add(trust == Trust::Data ? reasons::kData : reasons::kAddress);
    if (!checkAlignment(physical, needed, target->offset, result))
      continue;
    if (hasErraticCost(banks, physical))
      result.add(reasons::kErratic);
    TracedRequest request{target->root, logical, weight,
                          findSource(model, result), model.atomicForm};
    request.isRandom = trust == Trust::Data && !isRegular(logical);
    if (request.atomicForm == AtomicForm::Serialized &&
        physical.kind == AccessKind::Atomic && llvm::popcount(mask) > 1 &&
        llvm::all_equal(addresses)) {
      result.add(reasons::kOneWord);
      if (model.combinesLanes)
        request.logical.mask = physical.mask = mask & -mask;
    }
    if (model.isPlain && (!model.pitch || repeat.runs.empty())) {
      // Arrays that are accessed through pointers share one address space, so
      // their runs are not keyed by a root.
      repeat.runs.append(Neighbours::getRuns(
          target->layout ? target->root.getOpaqueValue() : nullptr,
          physical.mask, addresses));
      repeat.writes = physical.kind == AccessKind::Store ||
                      physical.kind == AccessKind::StMatrix;
    }
    result.pitchBytes =
        (pitch.parts[0][llvm::countr_zero(mask)] & kOffsetBits) *
        model.pitchBytes;
    repeat.requests.push_back(add(result, request, physical));
  }
  neighbours.add(*use, repeat.writes, repeat.runs);
  // Prepare for fast repeats only if the access runs more than once in a warp.
  // Most accesses of a long kernel do not.
  if (result.runs++ > values.getWarp() && getOp(site)->use_empty() &&
      model.source.empty()) {
    for (Value operand : getOp(site)->getOperands())
      if (operand == use->get() || model.dependsOn(operand))
        repeat.inputs.push_back(&values.getLastChange(operand));
    repeats[getOp(site)] = std::move(repeat);
  }
  return static_cast<int64_t>(model.instructions.size());
}

bool Recorder::repeat(Operation *op, uint32_t mask, double weight) {
  auto found = repeats.find(op);
  if (found == repeats.end())
    return false;
  const Repeat &last = found->second;
  if (last.mask != mask ||
      llvm::any_of(last.inputs,
                   [&](const uint64_t *change) { return *change > last.time; }))
    return false;
  for (size_t index : last.requests)
    last.access->requests[index].weight += weight;
  neighbours.add(*last.use, last.writes, last.runs);
  return true;
}

void Recorder::endWarp() {
  repeats.clear();
  passBarrier();
}

/// Returns the index of the request in its access's list.
size_t Recorder::add(AccessTrace &result, TracedRequest request,
                     const WarpRequest &physical) {
  const WarpRequest &made = request.logical;
  request.cost = request.getCost(banks, physical);
  auto [entry, isNew] = requestIndices.try_emplace(
      {&result,
       llvm::hash_combine(made.mask, made.bytes, request.cost.wavefronts,
                          llvm::hash_combine_range(made.offsets))},
      result.requests.size());
  if (!isNew) {
    TracedRequest &old = result.requests[entry->second];
    if (old.root == request.root && old.logical.mask == made.mask &&
        old.logical.bytes == made.bytes &&
        old.logical.offsets == made.offsets &&
        old.cost.wavefronts == request.cost.wavefronts &&
        old.cost.ideal == request.cost.ideal) {
      old.weight += request.weight;
      return entry->second;
    }
    entry->second = result.requests.size();
  }
  result.requests.push_back(std::move(request));
  return entry->second;
}

} // namespace mlir::swz
