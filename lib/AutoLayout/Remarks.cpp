//===- Remarks.cpp - Why a buffer has the layout that it has --------------===//

#include "AutoLayout/Remarks.h"

#include "Conflicts/Format.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

static std::string describeIdeal(const LayoutChoice &choice) {
  const LayoutOption &best = choice.options[choice.best];
  bool isExact = best.isExact && choice.options.front().isExact;
  return llvm::formatv("(ideal {0}{1})", formatCount(best.ideal),
                       isExact ? "" : ", estimated");
}

/// What `option` costs that its fewer wavefronts do not make up for.
static std::string describePrice(const LayoutChoice &choice,
                                 const LayoutOption &option,
                                 const ModuleCost &cost) {
  for (auto [index, share] : choice.kernels) {
    const KernelCost &kernel = cost.getKernels()[index];
    if (cost.getOccupancy(kernel, option.extraBytes * choice.allocations) <
        cost.getOccupancy(kernel))
      return "does not pay for fewer blocks on a multiprocessor";
  }
  Work more = option.work - choice.options.front().work;
  if (more.instructions < 1)
    return "is within the error of the estimate";
  return llvm::formatv(
      "does not pay for {0} more instructions{1}",
      formatCount(more.instructions),
      more.serialInstructions > 0 ? ", on a chain of dependent loads" : "");
}

/// The fastest option that saves wavefronts to speak of, or null.
static const LayoutOption *findNearestMiss(const LayoutChoice &choice,
                                           const ModuleCost &cost) {
  const LayoutOption &plain = choice.options.front();
  const LayoutOption *next = nullptr;
  for (const LayoutOption &option : choice.options)
    if (getSaving(choice, plain, option) >
            kModelError * plain.work.wavefronts &&
        (!next || cost.compare(choice, plain, option) <
                      cost.compare(choice, plain, *next)))
      next = &option;
  return next;
}

/// How to get `option` although the model declines it.
static std::string describeOverride(const LayoutChoice &choice,
                                    const LayoutOption &option) {
  if (!choice.canChange())
    return "; to be sure, time the kernel with it";
  std::string text = "; to have it all the same, set it with --layout, or time "
                     "it with swz tune";
  if (option.extraBytes)
    text += llvm::formatv(" --max-padding-bytes={0}", option.extraBytes);
  return text;
}

std::string explainNoChange(const LayoutChoice &choice,
                            const ModuleCost &cost) {
  if (choice.options.empty() || !(choice.canChange() || choice.isAdvised))
    return choice.obstacle;
  const LayoutOption &plain = choice.options.front();
  std::string before = formatCount(plain.work.wavefronts);
  if (plain.work.wavefronts <= plain.ideal)
    return llvm::formatv("it has no {0}conflicts ({1} wavefronts{2})",
                         choice.uncounted.empty() ? "" : "known ", before,
                         plain.isExact ? "" : ", estimated");
  std::string ideal = describeIdeal(choice);
  const LayoutOption *next = findNearestMiss(choice, cost);
  if (!choice.needsPitch.empty() && (choice.denied || !next))
    return llvm::formatv(
        "'{0}' cannot follow a swizzle{1}, so it keeps its {2} "
        "wavefronts {3}",
        choice.needsPitch, choice.denied ? "" : " or a padding that would help",
        before, ideal);
  if (choice.denied)
    return llvm::formatv("no swizzle pays off on its {0} wavefronts {1}",
                         before, ideal);

  if (next)
    return llvm::formatv(
        "{0} would reduce its {1} wavefronts to {2} {3}, which {4}{5}",
        next->layout.str(), before, formatCount(next->work.wavefronts), ideal,
        describePrice(choice, *next, cost), describeOverride(choice, *next));
  if (plain.randomWavefronts > 0)
    return llvm::formatv(
        "its addresses depend on data, and on random data no layout beats its "
        "{0} wavefronts {1} by more than chance; a copy of the buffer for each "
        "lane would",
        before, ideal);
  return llvm::formatv("no layout that swz tried beats its {0} wavefronts {1} "
                       "by 1%; change which lane takes which element",
                       before, ideal);
}

static std::string describeDenied(const LayoutChoice &choice,
                                  const LayoutOption &denied,
                                  const ModuleCost &cost) {
  const LayoutOption &best = choice.options[choice.best];
  std::string gain =
      llvm::formatv("; {0} would take {1} wavefronts{2}", denied.layout.str(),
                    formatCount(denied.work.wavefronts),
                    denied.work.wavefronts < best.work.wavefronts
                        ? ""
                        : " and fewer instructions");
  if (choice.deniedFits)
    return llvm::formatv("{0}, with max-padding-bytes={1}", gain,
                         denied.extraBytes);
  if (llvm::any_of(choice.holders, [&](size_t index) {
        return !cost.getKernels()[index].budget.dynamicBytes;
      }))
    return gain + ", but the size of the kernel's dynamic shared memory is not "
                  "known; give it in the kernel's launch";
  return llvm::formatv("{0}, but {1} cannot hold {2} more bytes; {3}", gain,
                       choice.allocations ? "shared memory" : "its pool",
                       denied.extraBytes,
                       choice.allocations ? "shrink another buffer"
                                          : "give it an allocation of its own");
}

std::string describeChoice(const LayoutChoice &choice, const ModuleCost &cost) {
  if (!choice.canChange())
    return "left alone: " + choice.obstacle;
  const LayoutOption &best = choice.options[choice.best];
  std::string remark = "left alone: " + explainNoChange(choice, cost);
  if (choice.best)
    remark = llvm::formatv(
        "chose {0}: {1} wavefronts before, {2} after {3}", best.layout.str(),
        formatCount(choice.options.front().work.wavefronts),
        formatCount(best.work.wavefronts), describeIdeal(choice));
  if (const Work &plain = choice.options.front().work;
      choice.best && best.work.wavefronts >= plain.wavefronts)
    remark += llvm::formatv(", in {0} instructions instead of {1}",
                            formatCount(best.work.instructions),
                            formatCount(plain.instructions));
  if (best.extraBytes)
    remark += llvm::formatv(", for {0} more bytes", best.extraBytes);
  if (!choice.uncounted.empty())
    remark += "; not every access could be counted: " + choice.uncounted;
  if (choice.denied)
    remark += describeDenied(choice, choice.options[*choice.denied], cost);
  if (!choice.unaligned.empty())
    remark += llvm::formatv(
        "; '{0}' moves single elements, since it is not known to start at a "
        "multiple of its width; if it does, state its alignment",
        choice.unaligned);
  if (choice.isCutShort && choice.best && best.layout.getGaps().empty() &&
      best.work.wavefronts > best.ideal && best.randomWavefronts == 0)
    remark += "; the search stopped early, so a better XOR may exist";
  return remark;
}

} // namespace mlir::swz
