//===- ModuleCost.cpp - The kernels' times under the buffers' layouts -----===//

#include "AutoLayout/ModuleCost.h"

#include <cmath>
#include <map>

namespace mlir::swz {

/// The bytes that a change adds to a kernel's shared memory.
static int64_t getGrowth(const LayoutChoice &choice, const LayoutOption &from,
                         const LayoutOption &to) {
  auto align = [](int64_t bytes) {
    return static_cast<int64_t>(llvm::alignTo(bytes, kMaxAccessBytes));
  };
  return choice.allocations * (align(to.extraBytes) - align(from.extraBytes));
}

double getSaving(const LayoutChoice &choice, const LayoutOption &from,
                 const LayoutOption &to) {
  // Luck is no reason to change a buffer. But of two new layouts, the one that
  // did better on the sample is more likely to be the faster.
  double ignored = &from == &choice.options.front() ? 1 : 0.75;
  return from.work.wavefronts - to.work.wavefronts -
         ignored * std::clamp(from.randomWavefronts - to.randomWavefronts, 0.0,
                              choice.noise);
}

void ModuleCost::change(const LayoutChoice &choice, const LayoutOption &from,
                        const LayoutOption &to) {
  for (auto [index, share] : choice.kernels)
    kernels[index].work += (to.work - from.work) * share;
  for (size_t index : choice.holders)
    kernels[index].budget.usedBytes += getGrowth(choice, from, to);
}

int64_t ModuleCost::getOccupancy(const KernelCost &kernel,
                                 int64_t moreBytes) const {
  return gpu->countResidentBlocks(kernel.threads,
                                  kernel.budget.getResidentBytes() + moreBytes,
                                  std::lround(estimateRegisters(kernel.work)));
}

/// The warps of `kernel` on a multiprocessor if it does `work` with
/// `moreBytes`. Registers are only estimated, so their limit is not rounded to
/// whole blocks.
static double countResidentWarps(const Gpu &gpu, const KernelCost &kernel,
                                 const Work &work, int64_t moreBytes) {
  auto warps =
      static_cast<double>(llvm::divideCeil(kernel.threads, kWarpLanes));
  auto blocks = static_cast<double>(gpu.countResidentBlocks(
      kernel.threads, kernel.budget.getResidentBytes() + moreBytes));
  return std::clamp(static_cast<double>(gpu.registers) / kWarpLanes /
                        estimateRegisters(work),
                    warps, blocks * warps);
}

double ModuleCost::getTime(size_t kernel) const {
  const KernelCost &own = kernels[kernel];
  return estimateTime(own.work, countResidentWarps(*gpu, own, own.work, 0));
}

double ModuleCost::compare(const LayoutChoice &choice, const LayoutOption &from,
                           const LayoutOption &to) const {
  Work change = to.work - from.work;
  change.wavefronts = -getSaving(choice, from, to);
  // Registers are estimated too roughly for fewer to be a reason to change.
  change.liveWords = std::max(change.liveWords, 0.0);
  double before = 0, after = 0;
  for (auto [index, share] : choice.kernels) {
    const KernelCost &kernel = kernels[index];
    Work changed = addCautiously(kernel.work, change * share);
    before += getTime(index);
    after +=
        estimateTime(changed, countResidentWarps(*gpu, kernel, changed,
                                                 getGrowth(choice, from, to)));
  }
  // Wavefronts are counted well. What `ptxas` makes of the instructions is not
  // known, so a change that saves only those has to gain more.
  bool savesWavefronts =
      -change.wavefronts > kModelError * from.work.wavefronts;
  return after / before + (savesWavefronts ? 0 : kModelError);
}

bool ModuleCost::fits(const LayoutChoice &choice, const LayoutOption &from,
                      const LayoutOption &to) const {
  return to.extraBytes <= from.extraBytes ||
         (choice.allocations && llvm::all_of(choice.holders, [&](size_t index) {
            const SharedMemoryBudget &budget = kernels[index].budget;
            return budget.usedBytes + getGrowth(choice, from, to) <=
                   budget.limit;
          }));
}

namespace {

/// An option, and the result of `ModuleCost::compare` for it.
struct Pick {
  size_t option;
  double time = 1;
};

} // namespace

static bool isReordered(const LayoutOption &option) {
  return !getStoredDimensions(option.layout).empty();
}

/// Whether `option` has both an XOR and another order, although `other` does as
/// well with its dimensions as they are.
static bool isNeedlesslyReordered(const LayoutOption &option,
                                  const LayoutOption &other) {
  return isReordered(option) && option.layout.getSharedParams()->maxPhase > 1 &&
         !isReordered(other) &&
         other.work.wavefronts <= option.work.wavefronts &&
         other.work.requests <= option.work.requests;
}

/// The best option of `choice` for which `isAllowed` holds, or `from` if none
/// beats that. None adds wavefronts to the buffer as it is. Among those that
/// the model cannot tell from the fastest, the counts that are certain decide:
/// fewer wavefronts. A simpler form wins a near tie.
static Pick findFastest(const ModuleCost &cost, const LayoutChoice &choice,
                        size_t from,
                        function_ref<bool(const LayoutOption &)> isAllowed) {
  SmallVector<Pick> winners;
  for (auto [index, option] : llvm::enumerate(choice.options))
    if (index != from && isAllowed(option) &&
        getSaving(choice, choice.options.front(), option) >= 0)
      winners.push_back(
          {index, cost.compare(choice, choice.options[from], option)});
  llvm::erase_if(winners, [](Pick pick) { return pick.time >= 1; });
  llvm::erase_if(winners, [&, all = winners](Pick pick) {
    return llvm::any_of(all, [&](Pick other) {
      constexpr double kNearlyAsFast = 1.1;
      return other.time < kNearlyAsFast * pick.time &&
             isNeedlesslyReordered(choice.options[pick.option],
                                   choice.options[other.option]);
    });
  });
  double least = 1;
  for (Pick pick : winners)
    least = std::min(least, pick.time);
  llvm::erase_if(winners, [&](Pick pick) {
    return pick.time > least * (1 + kModelError);
  });
  auto getRank = [&](Pick pick) {
    const LayoutOption &option = choice.options[pick.option];
    int oddities = isReordered(option) + option.layout.getXorMap().has_value();
    constexpr double kOddityCost = kModelError / 5;
    return std::tuple(
        -std::round(getSaving(choice, choice.options[from], option)),
        pick.time + kOddityCost * oddities, option.extraBytes);
  };
  return winners.empty() ? Pick{from}
                         : *llvm::min_element(winners, [&](Pick a, Pick b) {
                             return getRank(a) < getRank(b);
                           });
}

void ModuleCost::pick(MutableArrayRef<LayoutChoice> choices,
                      int64_t maxPaddingBytes, bool tracedOnly) const {
  ModuleCost now = *this;
  auto setBest = [&](LayoutChoice &choice, size_t option) {
    now.change(choice, choice.options[choice.best], choice.options[option]);
    choice.best = option;
  };
  // Advice for a buffer that the pass cannot change is never traced.
  auto isKnown = [&](const LayoutChoice &choice, const LayoutOption &option) {
    return option.isTraced || !tracedOnly || !choice.canChange();
  };
  auto findWithin = [&](const LayoutChoice &choice, int64_t maxBytes) {
    const LayoutOption &from = choice.options[choice.best];
    return findFastest(now, choice, choice.best, [&](const LayoutOption &to) {
      return isKnown(choice, to) &&
             (maxBytes
                  ? from.extraBytes < to.extraBytes && to.extraBytes <= maxBytes
                  : to.extraBytes <= from.extraBytes) &&
             now.fits(choice, from, to);
    });
  };
  auto counted = llvm::make_filter_range(
      choices, [](LayoutChoice &choice) { return !choice.options.empty(); });

  // Each pick changes what a wavefront is worth to the other buffers of its
  // kernel, so all are picked twice. The buffers that gain most get bytes
  // first.
  auto pickAll = [&](int64_t maxBytes,
                     function_ref<size_t(LayoutChoice &)> getStart) {
    for (int pass = 0; pass < 2; ++pass) {
      std::multimap<double, LayoutChoice *> byGain;
      for (LayoutChoice &choice : counted) {
        size_t last = choice.best;
        setBest(choice, getStart(choice));
        byGain.emplace(findWithin(choice, maxBytes).time, &choice);
        setBest(choice, last);
      }
      for (LayoutChoice *choice : llvm::make_second_range(byGain)) {
        setBest(*choice, getStart(*choice));
        setBest(*choice, findWithin(*choice, maxBytes).option);
      }
    }
  };
  for (LayoutChoice &choice : counted)
    choice.best = 0;
  pickAll(/*maxBytes=*/0, [](LayoutChoice &) { return 0; });
  // Bytes are taken only for a clear gain over the best layout without them.
  for (LayoutChoice &choice : counted)
    choice.unpadded = choice.best;
  if (maxPaddingBytes)
    pickAll(maxPaddingBytes,
            [](LayoutChoice &choice) { return choice.unpadded; });

  for (LayoutChoice &choice : counted) {
    const LayoutOption &best = choice.options[choice.best];
    auto findDenied = [&](bool mustFit) {
      return findFastest(
                 now, choice, choice.best,
                 [&](const LayoutOption &to) {
                   bool doesFit = now.fits(choice, best, to);
                   return isKnown(choice, to) &&
                          (doesFit
                               ? to.extraBytes >
                                     std::max(maxPaddingBytes, best.extraBytes)
                               : !mustFit && best.work.wavefronts > best.ideal);
                 })
          .option;
    };
    size_t denied = findDenied(/*mustFit=*/true);
    choice.deniedFits = denied != choice.best;
    if (!choice.deniedFits)
      denied = findDenied(/*mustFit=*/false);
    choice.denied =
        denied == choice.best ? std::nullopt : std::optional(denied);
  }
}

} // namespace mlir::swz
