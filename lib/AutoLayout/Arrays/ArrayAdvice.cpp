//===- ArrayAdvice.cpp - One recommendation for each array ----------------===//

#include "AutoLayout/Arrays/ArrayAdvice.h"

#include "AutoLayout/Arrays/Wording.h"
#include "AutoLayout/KernelWork.h"
#include "Conflicts/Format.h"
#include "Conflicts/Import/Import.h"
#include "Conflicts/Import/Profile.h"
#include "Layout/Hardware.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-advice"

namespace mlir::swz {

/// Advice saves at least this share of its array's wavefronts, and all advice
/// together this share of the kernel's.
static constexpr double kLeastSaving = 0.05;

/// The share of the kernel's time that a layout has to gain if it adds
/// instructions, if every index goes through a formula, and if it does both. It
/// also has to gain a part of the share of resident blocks that it loses. The
/// margins add up.
static constexpr double kInstructionMargin = 0.01, kFormulaMargin = 0.02,
                        kNewFormulaMargin = 0.03, kOccupancyMargin = 0.15;

ArrayAdviser::ArrayAdviser(TracedModule &traced, const TracedKernel &kernel,
                           const ConflictOptions &options, bool searches)
    : traced(traced), kernel(kernel), options(options) {
  SmallVector<OpOperand *> ambiguous;
  auto isStruct = [&](const SharedRegion &array) {
    ArrayAdvice whole{array};
    countRegion(whole);
    std::optional<ArrayDeclaration> declaration =
        searches && whole.count.hasConflict() ? readDeclaration(array)
                                              : std::nullopt;
    return declaration && declaration->extents.empty();
  };
  for (SharedRegion &region : findRegions(traced, kernel, isStruct)) {
    for (OpOperand *use : region.uses)
      regionIndices.try_emplace(use, all.size());
    for (OpOperand *use : region.unseen)
      if (!regionIndices.try_emplace(use, all.size()).second)
        ambiguous.push_back(use);
    countRegion(all.emplace_back(ArrayAdvice{std::move(region)}));
  }
  for (OpOperand *use : ambiguous)
    regionIndices.erase(use);
  if (all.empty())
    return;
  countKernel();
  // An array that grows moves those after it.
  int64_t shift = 0;
  for (ArrayAdvice &advice : all) {
    const SharedArrays::Array &array = advice.region.array;
    if (!advice.region.isInPool()) {
      if (!advice.region.begin)
        shift =
            llvm::divideCeilSigned(shift, array.alignment) * array.alignment;
      advice.region.shift = shift;
    }
    if (!advice.count.hasConflict())
      continue;
    if (searches)
      advise(advice);
    else
      advice.reason = "the file has too many kernels to search them all; name "
                      "this one with --kernel";
    shift += advice.getExtraBytes();
  }
  dropIfSlight();
}

void ArrayAdviser::countRegion(ArrayAdvice &advice) const {
  Count &count = advice.count;
  for (OpOperand *use : advice.region.uses) {
    const AccessTrace &access = kernel.trace.accesses.find(use)->second;
    count.certainty = std::max({count.certainty, access.reason.certainty,
                                traced.getModels().get(*use).reason.certainty});
    if (!access.otherSample.empty()) {
      count.wavefronts += access.share.wavefronts;
      count.ideal += access.share.ideal;
      continue;
    }
    for (const TracedRequest &request : access.requests)
      if (advice.region.holds(request)) {
        count.wavefronts += request.weight * request.cost.wavefronts;
        count.ideal += request.weight * request.cost.ideal;
      }
  }
}

void ArrayAdviser::countKernel() {
  if (traced.getModels().getBackEnd() == BackEnd::Ptxas) {
    for (auto [block, runs] : kernel.trace.blockRuns)
      work += getProfiledWork(block) * runs;
    work.liveWords =
        getProfiledWork(&kernel.launch.kernel->getRegion(0).front()).liveWords;
  } else {
    work = countKernelWork(kernel, traced);
  }
  for (const AccessTrace &access :
       llvm::make_second_range(kernel.trace.accesses)) {
    bool isInTotal = access.otherSample.empty();
    totalWavefronts += (isInTotal ? access.count() : access.share).wavefronts;
    for (const TracedRequest &request : access.requests) {
      work.requests += isInTotal ? request.weight : 0;
      work.instructions += isInTotal ? request.weight : 0;
    }
  }
  work.wavefronts = totalWavefronts;
  poolBytes = countPoolBytes();
  for (const ArrayAdvice &advice : all) {
    const SharedRegion &region = advice.region;
    staticBytes =
        std::max(staticBytes, region.array.address + region.array.bytes -
                                  kFirstSharedAddress);
  }
}

/// The dynamic shared memory that the layouts chosen so far need. A region that
/// grows moves what follows it by whole rows of banks.
int64_t ArrayAdviser::countPoolBytes() const {
  int64_t used = 0, needed = 0;
  for (const ArrayAdvice &advice : all) {
    if (!advice.region.isInPool())
      continue;
    int64_t end =
        advice.region.end + std::max<int64_t>(advice.getExtraBytes(), 0);
    for (const ArrayAdvice &other : all)
      if (other.region.isInPool() && other.region.begin < advice.region.begin &&
          other.region.end < advice.region.end)
        end += other.getDisplacement();
    used = std::max(used, advice.region.end);
    needed = std::max(needed, end);
  }
  // The launch may allocate bytes that the trace does not touch.
  return needed +
         std::max<int64_t>(options.dynamicSharedBytes.value_or(0) - used, 0);
}

Recounter &ArrayAdviser::getRecounter() {
  return recounter ? *recounter : recounter.emplace(traced, kernel, options);
}

std::optional<ArrayDeclaration>
ArrayAdviser::readDeclaration(const SharedRegion &region) {
  auto name =
      kernel.launch.kernel->getAttrOfType<StringAttr>(kKernelSymbolAttrName);
  return findDeclaration(sources, region.arrayName, region.array.bytes,
                         llvm::map_to_vector(region.uses,
                                             [](OpOperand *use) {
                                               return use->getOwner()->getLoc();
                                             }),
                         name ? demangle(name) : "");
}

void ArrayAdviser::readSource(ArrayAdvice &advice) {
  const SharedRegion &region = advice.region;
  if (isTritonPool(region))
    advice.tile = findGluonTile(sources, region);
  else
    advice.declaration = readDeclaration(region);
  advice.limits = findArrayLimits(
      region, advice.declaration ? &*advice.declaration : nullptr,
      getRecounter());
}

/// Why the region cannot grow by `moreBytes`, or empty.
std::string ArrayAdviser::findSizeProblem(const ArrayAdvice &advice,
                                          int64_t moreBytes) {
  const SharedRegion &region = advice.region;
  if (staticBytes + poolBytes + moreBytes >
          llvm::cantFail(Arch::get(options.arch)).gpu->getMaxSharedBytes() ||
      (!region.isInPool() && staticBytes + moreBytes > kMaxStaticSharedBytes))
    return llvm::formatv("there is no shared memory for {0} more bytes",
                         moreBytes);
  // An array of floats is often read as float4, and is aligned only by luck.
  for (const ArrayAdvice &other : all)
    if (other.region.getAddress() - other.region.shift >
        region.getAddress() - region.shift)
      for (OpOperand *use : llvm::concat<OpOperand *const>(other.region.uses,
                                                           other.region.unseen))
        for (const Instruction &each :
             traced.getModels().get(*use).instructions)
          if (each.bytes > (other.region.begin
                                ? kBankBytes
                                : other.region.array.alignment) &&
              !(region.isInPool() && other.region.isInPool()) &&
              moreBytes % each.bytes)
            return llvm::formatv("it would misalign '{0}'; give that "
                                 "__align__({1})",
                                 other.region.arrayName, kMaxAccessBytes);
  return "";
}

ArrayOption ArrayAdviser::weigh(const ArrayAdvice &advice,
                                const ArrayLayout &layout) {
  const RegionCount &present = advice.present;
  ArrayOption option{layout, getRecounter().count(advice.region, layout)};
  Work change = option.count.work - present.work;
  option.saving =
      -change.wavefronts -
      std::clamp(present.randomWavefronts - option.count.randomWavefronts,
                 -present.noise, present.noise);
  change.wavefronts = -option.saving;
  int64_t moreBytes =
      layout.getExtraBytes(advice.region.end - advice.region.begin);
  option.drawback = findSizeProblem(advice, moreBytes);
  bool isFormula = !layout.isPitch && !layout.held;
  if (!option.drawback.empty())
    return option;

  // Later arrays with the same indices get the formula for nothing.
  for (const ArrayAdvice &other :
       ArrayRef(all).drop_front(&advice - all.data() + 1))
    if (isFormula && other.region.obstacle.empty() &&
        other.count.hasConflict() &&
        getRecounter().haveSameIndices(advice.region, other.region))
      change.wavefronts -= option.saving;

  option.time = estimateKernelTime(addCautiously(work, change), moreBytes) /
                estimateKernelTime(work, 0);
  option.drawback = "the kernel's time hardly depends on them";
  if (change.instructions >= 1) {
    option.time += kInstructionMargin + (isFormula ? kNewFormulaMargin : 0);
    option.drawback =
        llvm::formatv("that does not pay for {0} more instructions",
                      formatCount(change.instructions));
  }
  if (isFormula)
    option.time += kFormulaMargin;
  if (double kept = static_cast<double>(countResidentBlocks(moreBytes)) /
                    static_cast<double>(countResidentBlocks(0));
      kept < 1) {
    option.time += kOccupancyMargin * (1 - kept);
    option.drawback = "that does not pay for fewer blocks on a multiprocessor";
  }
  if (!isFormula || option.time >= 1)
    return option;
  if (!registerProblem)
    registerProblem = findRegisterProblem();
  if (!registerProblem->empty())
    std::tie(option.drawback, option.time) = std::pair(*registerProblem, 1);
  return option;
}

void ArrayAdviser::choose(ArrayAdvice &advice) {
  const SharedRegion &region = advice.region;
  const BankModel &banks = traced.getBankModel();
  advice.present = getRecounter().count(region, {});
  std::optional<ArrayOption> best;
  // Of two layouts that the model cannot tell apart, the smaller change wins.
  // Shorter rows rely on the trace, so a static array gets them only if longer
  // ones cost more. In a pool they leave the launch as it is.
  auto getRank = [&](const ArrayOption &option) {
    constexpr double kGrowthCost = 1e-3;
    const ArrayLayout &layout = option.layout;
    double growth = layout.row ? static_cast<double>(layout.extra) /
                                     static_cast<double>(layout.row)
                               : 0;
    return option.time +
           kGrowthCost * (growth < 0 && !region.isInPool() ? 1 : growth);
  };
  for (const ArrayLayout &layout :
       advice.tile ? proposeGluonLayouts(*advice.tile, advice.limits,
                                         advice.present, banks)
                   : proposeArrayLayouts(region, advice.limits, advice.present,
                                         getRecounter(), banks)) {
    ArrayOption option = weigh(advice, layout);
    LDBG() << llvm::formatv("{0}: {1} saves {2:F0} of {3:F0} wavefronts, adds "
                            "{4:F0} instructions, and takes {5:F3} of the time",
                            region.arrayName, describeBriefly(layout),
                            option.saving, advice.present.work.wavefronts,
                            option.count.work.instructions -
                                advice.present.work.instructions,
                            option.time);
    bool savesEnough =
        option.saving > kLeastSaving * advice.present.work.wavefronts;
    auto getOrder = [&](const ArrayOption &each) {
      return std::pair(each.time >= 1, getRank(each));
    };
    if (savesEnough && (!best || getOrder(option) < getOrder(*best)))
      best = std::move(option);
  }
  if (!best || best->time >= 1 ||
      best->saving < kModelError * totalWavefronts) {
    if (best && best->time < 1)
      best->drawback = "that is under 1% of the kernel's wavefronts";
    advice.reason = explainNoAdvice(advice, best ? &*best : nullptr);
    return;
  }
  Work change = best->count.work - advice.present.work;
  change.liveWords = 0;
  work += change;
  getRecounter().adopt(region, best->layout);
  advice.chosen = std::move(best);
  staticBytes += region.isInPool() ? 0 : advice.getExtraBytes();
  poolBytes = countPoolBytes();
}

void ArrayAdviser::advise(ArrayAdvice &advice) {
  const SharedRegion &region = advice.region;
  readSource(advice);
  const std::optional<GluonTile> &tile = advice.tile;
  if (isTritonPool(region) && !tile)
    advice.reason = explainTritonRegion(sources, region, getRecounter());
  else if (!region.obstacle.empty() && (!tile || tile->isForHardware))
    advice.reason = region.obstacle;
  else if (tile && !tile->layout)
    advice.reason =
        "its shape and layout are not constants of its file, so swz "
        "cannot tell where its elements are; paste them into swz "
        "layout";
  else if (kernel.trace.conflictsOnlyInOddSample)
    advice.reason = "its conflicts appear only with an argument that swz made "
                    "up; give the real one with --arg";
  else if (region.end - region.begin > kMaxSharedBytes)
    advice.reason = "it is larger than the shared memory of any GPU";
  else
    choose(advice);
}

void ArrayAdviser::dropIfSlight() {
  double saving = 0;
  for (const ArrayAdvice &advice : all)
    saving += advice.chosen ? advice.chosen->saving : 0;
  for (ArrayAdvice &advice : all)
    if (advice.chosen && saving < kLeastSaving * totalWavefronts) {
      advice.chosen->drawback = "that is under 5% of the kernel's wavefronts";
      advice.reason = explainNoAdvice(advice, &*advice.chosen);
      advice.chosen.reset();
    }
}

} // namespace mlir::swz

#undef DEBUG_TYPE
