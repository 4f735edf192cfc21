//===- Variants.cpp - A module under its best layouts ---------------------===//

#include "swz/Transforms/Variants.h"

#include "Analysis/Legality.h"
#include "AutoLayout/Apply.h"
#include "AutoLayout/Interleaving.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"

#include <map>

namespace mlir::swz {

/// The index of an option for each buffer.
using Picks = SmallVector<size_t>;

/// The picks that differ from `best` in one buffer. A layout's kind is its
/// chunk, its order and its number of gaps. The time model is most reliable
/// within one kind, so the best of each kind comes before the second of any.
static SmallVector<Picks> listNeighbours(const ModuleChoice &chosen,
                                         const Picks &best, int64_t maxBytes) {
  ModuleCost cost = chosen.getCost(best);
  SmallVector<std::tuple<int, double, size_t, size_t>> ranked;
  for (auto [buffer, choice] : llvm::enumerate(chosen.getChoices())) {
    std::multimap<double, size_t> byTime;
    for (auto [number, option] : llvm::enumerate(choice.options))
      if (const LayoutOption &from = choice.options[best[buffer]];
          choice.canChange() && option.extraBytes <= maxBytes &&
          cost.fits(choice, from, option))
        byTime.emplace(
            number == best[buffer] ? 0 : cost.compare(choice, from, option),
            number);
    std::map<std::tuple<int64_t, SmallVector<int64_t, 4>, size_t>, int> seen;
    for (auto [time, number] : byTime) {
      const LayoutOption &option = choice.options[number];
      ranked.emplace_back(
          seen[{option.chunk, getStoredDimensions(option.layout),
                option.layout.getGaps().size()}]++,
          time, buffer, number);
    }
  }
  llvm::sort(ranked);
  SmallVector<Picks> list;
  for (auto [rankInKind, time, buffer, number] : ranked)
    list.emplace_back(best)[buffer] = number;
  return list;
}

static LayoutVariant makeVariant(ModuleOp module, ModuleChoice &chosen,
                                 const Picks &picks) {
  chosen.trace(picks);
  IRMapping mapping;
  LayoutVariant variant{cast<ModuleOp>(module->clone(mapping))};
  SmallVector<const Layout *> layouts;
  for (auto [choice, pick] : llvm::zip(chosen.getChoices(), picks)) {
    layouts.push_back(pick ? &choice.options[pick].layout : nullptr);
    if (choice.options.size() > 1)
      variant.layouts.push_back(choice.options[pick].layout.str());
  }
  applyLayouts(*variant.module, mapping, chosen.getChoices(), layouts);

  ModuleCost cost = chosen.getCost(picks);
  Work work;
  for (const KernelCost &kernel : cost.getKernels())
    work += kernel.work;
  variant.wavefronts = work.wavefronts;
  variant.instructions = work.instructions;
  for (auto [name, field] : Work::getFields())
    variant.counts.emplace_back(name, work.*field);
  for (const KernelCost &kernel : cost.getKernels().take_front()) {
    variant.blocks = cost.getOccupancy(kernel);
    variant.counts.emplace_back("shared_bytes",
                                kernel.budget.getResidentBytes());
  }
  return variant;
}

static std::vector<LayoutVariant> listVariants(ModuleOp module,
                                               const ChoiceOptions &choosing,
                                               size_t count,
                                               bool isInterleaved) {
  TracedModule traced(module.getOperation(), choosing.tracing);
  ModuleChoice chosen(module, traced, choosing);

  ArrayRef<LayoutChoice> choices = chosen.getChoices();
  Picks best = llvm::map_to_vector(choices, std::mem_fn(&LayoutChoice::best));
  SmallVector<Picks> list = {
      Picks(choices.size()), best,
      llvm::map_to_vector(choices, std::mem_fn(&LayoutChoice::unpadded))};
  if (isInterleaved)
    list.erase(list.begin());
  list.append(listNeighbours(chosen, best, choosing.maxPaddingBytes));

  std::vector<LayoutVariant> variants;
  for (auto [index, picks] : llvm::enumerate(list))
    if (variants.size() < count &&
        !llvm::is_contained(ArrayRef(list).take_front(index), picks))
      variants.push_back(makeVariant(module, chosen, picks));

  std::vector<Interleaving> interleavings;
  if (!isInterleaved && count > 1)
    interleavings = chooseInterleavings(module, traced, chosen, choosing);
  if (interleavings.empty())
    return variants;
  // Half of the variants have the buffers interleaved, and the pass's is
  // second.
  IRMapping mapping;
  OwningOpRef<ModuleOp> copy = cast<ModuleOp>(module->clone(mapping));
  interleave(interleavings, mapping);
  std::vector<LayoutVariant> more =
      listVariants(*copy, choosing, count / 2, /*isInterleaved=*/true);
  for (LayoutVariant &variant : more)
    variant.layouts.insert(variant.layouts.begin(), "interleaved");
  variants.resize(std::min(variants.size(), count - more.size()));
  variants.insert(variants.begin() + 1, std::make_move_iterator(more.begin()),
                  std::make_move_iterator(more.end()));
  return variants;
}

FailureOr<std::vector<LayoutVariant>>
listLayoutVariants(ModuleOp module, const VariantOptions &options) {
  loadCreatedDialects(module.getContext());
  if (failed(report(checkEncodingsFit(module), module.getLoc())) ||
      failed(report(Arch::get(options.arch).takeError(), module.getLoc())))
    return failure();
  ChoiceOptions choosing{options.maxPaddingBytes};
  choosing.tracing.arch = options.arch;
  llvm::append_range(choosing.tracing.blockSize, options.blockSize);
  choosing.isExhaustive = true;
  return listVariants(module, choosing, std::max(options.count, 1U),
                      /*isInterleaved=*/false);
}

} // namespace mlir::swz
