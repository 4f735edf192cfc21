//===- Choice.cpp - The fastest layout for each buffer --------------------===//

#include "AutoLayout/Choice.h"

#include "AutoLayout/Apply.h"
#include "AutoLayout/Inventory.h"
#include "IR/MemRefs.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/FormatVariadic.h"

#define DEBUG_TYPE "swz-auto-swizzle"

namespace mlir::swz {

/// A copy of the module with a layout for each buffer, and its trace.
class ModuleChoice::Trial {
public:
  /// A null layout leaves its buffer as it is.
  Trial(const ModuleChoice &owner, ArrayRef<const Layout *> layouts,
        bool isProbe)
      : copy(owner.top),
        roots(applyLayouts(copy.top, copy.mapping, owner.choices, layouts)),
        traced(copy.top, owner.options.tracing, isProbe), traces(traced) {
    for (auto [original, own] : copy.mapping.getOperationMap())
      originals[own] = original;
  }

  BufferTrace getTrace(size_t buffer) {
    return traces.get(
        llvm::map_to_vector(roots[buffer], [&](Value root) -> Root {
          return traced.getCopy(root);
        }));
  }

  LayoutOption measure(const LayoutChoice &choice, size_t buffer,
                       const Layout &layout) {
    LayoutOption option =
        measureOption(choice, layout, traced, getTrace(buffer));
    for (auto [key, wavefronts] : std::exchange(option.wavefrontsByOp, {})) {
      auto [kernel, op, kind] = key;
      option.wavefrontsByOp[{kernel, originals.lookup(op), kind}] += wavefronts;
    }
    return option;
  }

  ScratchCopy copy;
  SmallVector<SmallVector<Value>> roots;
  TracedModule traced;

private:
  BufferTraces traces;
  DenseMap<Operation *, Operation *> originals;
};

/// Searches `buffer`, a trace of `choice` under `storage`.
void ModuleChoice::propose(LayoutChoice &choice, const Storage &storage,
                           TracedModule &traced, const BufferTrace &buffer) {
  auto getCost = [&](const LayoutOption &option) {
    return cost.compare(choice, choice.options.front(), option);
  };
  SearchSpace space{storage};
  space.isExhaustive = options.isExhaustive;
  // The other dimensions get probes of their own, unless there are too many.
  space.changesFastest = !choice.canChange();
  space.extraElements = options.maxPaddingBytes / choice.elementBytes;
  if (options.maxPaddingBytes || options.findsDenied) {
    space.maxGaps = 3;
    space.padsSwizzles = true;
  }
  // An option that loses narrowly now may win once the kernel's other buffers
  // have changed. A tuner also wants those that the model would never pick.
  constexpr double kSlack = 2 * kModelError, kTunerSlack = 0.5;
  double least = 1;
  for (const LayoutOption &option : ArrayRef(choice.options).drop_front())
    if (!option.extraBytes)
      least = std::min(least, getCost(option));
  space.toBeat = options.isExhaustive ? 1 + kTunerSlack : least + kSlack;
  proposeOptions(choice, space, traced, buffer, getCost);
}

void ModuleChoice::listOptions(TracedModule &traced,
                               const BufferTraces &traces) {
  std::vector<SmallVector<Storage>> storages(choices.size());
  size_t probes = 0;
  for (auto [choice, own] : llvm::zip(choices, storages)) {
    if (choice.options.empty() || !choice.isWanted ||
        !(choice.canChange() || choice.isAdvised))
      continue;
    const Layout &layout = choice.options.front().layout;
    BufferTrace buffer = traces.get(choice.tracedRoots);
    propose(choice, Storage::get(layout), traced, buffer);
    if (choice.canChange() && buffer.canSplit(traced.getModels()))
      own = listStorages(getMemRefType(choice.roots.front()),
                         options.maxPaddingBytes || options.findsDenied);
    // The copies were planned around the conflicts of the plain layout.
    if (choice.canChange() &&
        llvm::any_of(buffer.uses, std::mem_fn(&BufferTrace::Use::copy)))
      own.insert(own.begin(), Storage::get(layout));
    probes = std::max(probes, own.size());
  }

  for (size_t probe = 0; probe < probes; ++probe) {
    std::deque<Layout> kept;
    SmallVector<const Layout *> layouts;
    for (auto [choice, own] : llvm::zip(choices, storages))
      layouts.push_back(probe < own.size()
                            ? &kept.emplace_back(own[probe].getLayout(
                                  choice.options.front().layout.getShape()))
                            : nullptr);
    Trial trial(*this, layouts, /*isProbe=*/true);
    for (auto [index, choice] : llvm::enumerate(choices))
      if (layouts[index])
        propose(choice, storages[index][probe], trial.traced,
                trial.getTrace(index));
  }
}

ModuleCost ModuleChoice::getCost(ArrayRef<size_t> picks) const {
  ModuleCost changed = cost;
  for (auto [choice, pick] : llvm::zip(choices, picks))
    if (pick)
      changed.change(choice, choice.options.front(), choice.options[pick]);
  return changed;
}

/// Whether two options are likely to be mispredicted alike.
static bool areAlike(const LayoutOption &a, const LayoutOption &b) {
  return a.chunk == b.chunk && a.layout.hasSwizzle() == b.layout.hasSwizzle() &&
         a.layout.getGaps().empty() == b.layout.getGaps().empty() &&
         getStoredDimensions(a.layout) == getStoredDimensions(b.layout);
}

void ModuleChoice::trace(ArrayRef<size_t> picks) {
  SmallVector<const Layout *> layouts;
  for (auto [choice, pick] : llvm::zip(choices, picks))
    layouts.push_back(choice.canChange() && !choice.options[pick].isTraced
                          ? &choice.options[pick].layout
                          : nullptr);
  if (llvm::count(layouts, nullptr) == static_cast<int64_t>(layouts.size()))
    return;
  Trial trial(*this, layouts, /*isProbe=*/false);
  for (auto [index, choice] : llvm::enumerate(choices)) {
    if (!layouts[index])
      continue;
    LayoutOption &option = choice.options[picks[index]];
    LayoutOption traced = trial.measure(choice, index, option.layout);
    traced.chunk = option.chunk;
    Work error = traced.work - option.work;
    LDBG() << llvm::formatv("traced {0}: {1:F1} wavefronts and {2:F1} "
                            "instructions more than predicted",
                            option.layout.str(), error.wavefronts,
                            error.instructions);
    option = std::move(traced);
    for (LayoutOption &other : choice.options)
      if (!other.isTraced && areAlike(other, option))
        other.work += error;
  }
}

void ModuleChoice::confirm() {
  constexpr int kMaxTraces = 4;
  for (int round = 0; round < kMaxTraces; ++round) {
    cost.pick(choices, options.maxPaddingBytes, /*tracedOnly=*/false);
    bool stands = true;
    auto picks = llvm::map_to_vector(choices, [&](const LayoutChoice &choice) {
      size_t denied = options.findsDenied ? choice.denied.value_or(0) : 0;
      for (size_t option : {choice.unpadded, choice.best, denied})
        if (choice.canChange() && !choice.options[option].isTraced) {
          stands = false;
          return option;
        }
      return size_t{0};
    });
    if (stands)
      return;
    trace(picks);
  }
  cost.pick(choices, options.maxPaddingBytes, /*tracedOnly=*/true);
}

ModuleChoice::ModuleChoice(Operation *top, TracedModule &traced,
                           const ChoiceOptions &options)
    : top(top), options(options) {
  BufferTraces traces(traced);
  Inventory inventory = takeInventory(top, traced, traces, options);
  choices = std::move(inventory.choices);
  cost = ModuleCost(std::move(inventory.kernels),
                    *llvm::cantFail(Arch::get(options.tracing.arch)).gpu);
  listOptions(traced, traces);
  confirm();
  for (const LayoutChoice &choice : choices) {
    LDBG() << "the buffer at " << choice.loc << " has these options:";
    for (auto [index, option] : llvm::enumerate(choice.options))
      LDBG() << llvm::formatv(
          "{0} {1}: time {2:F3} from {3:F1} wavefronts, {4:F1} instructions "
          "and {5} extra bytes",
          index == choice.best ? '*' : ' ', option.layout.str(),
          index ? cost.compare(choice, choice.options.front(), option) : 1,
          option.work.wavefronts, option.work.instructions, option.extraBytes);
  }
}

} // namespace mlir::swz

#undef DEBUG_TYPE
