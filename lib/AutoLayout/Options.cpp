//===- Options.cpp - The layouts that one buffer can have -----------------===//

#include "AutoLayout/Options.h"

#include "AutoLayout/AddressWork.h"
#include "IR/MemRefs.h"
#include "Layout/Requests.h"
#include "llvm/ADT/StringMap.h"

#include <cmath>

namespace mlir::swz {

SmallVector<Storage> listStorages(MemRefType type, bool canPad) {
  // Each takes a trace of the module.
  constexpr size_t kMaxStorages = 4;
  int64_t line = kMaxAccessBytes / getElementBytes(type.getElementType());
  SmallVector<int64_t, 4> rowMajor = getRowMajorOrder(type.getRank());
  SmallVector<Storage> storages;
  for (int64_t fastest : rowMajor) {
    int64_t row = type.getDimSize(fastest);
    if (row == 1 || row == type.getNumElements())
      continue;
    Storage storage{{fastest}};
    llvm::copy_if(rowMajor, std::back_inserter(storage.order),
                  [&](int64_t dim) { return dim != fastest; });
    if (storage.order != rowMajor)
      storages.push_back(storage);
    int64_t unit = std::min<int64_t>(line, llvm::PowerOf2Ceil(row));
    storage.rowPadding = llvm::mod(-row, unit);
    if (canPad && storage.rowPadding)
      storages.push_back(storage);
  }
  storages.truncate(std::min(storages.size(), kMaxStorages));
  return storages;
}

/// The kind of instruction that `request` is, as the report's rows have it.
static AccessKind getKind(const BufferTrace::Use &use, TracedModule &traced) {
  return traced.getModels().get(*use.operand).kind.value_or(AccessKind::Load);
}

/// Under another order, merging may unroll more loops, which folds their
/// indices. LLVM does the same under the present layout, so that is no gain.
/// Returns the instructions that it takes off the trace of `choice` under
/// `layout`.
static Work countFoldedWork(const LayoutChoice &choice, const Layout &layout,
                            AddressCounter &addresses) {
  Work folded;
  if (choice.canChange() && !getStoredDimensions(layout).empty())
    folded.instructions = folded.integerInstructions = std::max(
        choice.addressInstructions -
            addresses.count(choice.options.front().layout).instructions,
        0.0);
  return folded;
}

LayoutOption measureOption(const LayoutChoice &choice, const Layout &layout,
                           TracedModule &traced, const BufferTrace &buffer) {
  AddressCounter addresses(traced, buffer);
  LayoutOption option{layout, layout.getChunk(),
                      layout.getExtraElements() * choice.elementBytes,
                      addresses.count(layout) +
                          countFoldedWork(choice, layout, addresses) +
                          buffer.countCopies()};
  option.work.liveWords += buffer.countLoadedWords();
  option.isTraced = true;
  option.isExact = buffer.reason.certainty == Certainty::Exact;
  for (const BufferTrace::Use &use : buffer.uses) {
    double &ofOp = option.wavefrontsByOp[{
        use.kernel - traced.getKernels().data(),
        TracedModule::getOriginal(use.operand->getOwner()->getLoc()),
        getKind(use, traced)}];
    for (const TracedRequest *request : use.requests) {
      double wavefronts = request->weight * request->cost.wavefronts;
      ofOp += wavefronts;
      option.work.wavefronts += wavefronts;
      option.work.instructions += request->weight;
      option.work.requests += request->weight;
      option.ideal += request->weight * request->cost.ideal;
      option.randomWavefronts += request->isRandom ? wavefronts : 0;
    }
  }
  return option;
}

void findLimits(LayoutChoice &choice, TracedModule &traced,
                const BufferTrace &buffer) {
  choice.certainty = buffer.reason.certainty;
  if (choice.certainty == Certainty::Unknown)
    choice.uncounted = buffer.reason.describe();
  double variance = 0;
  for (const BufferTrace::Use &use : buffer.uses) {
    Operation *op = TracedModule::getSource(use.operand->getOwner());
    if (use.access->pitchBytes)
      choice.needsPitch = getDisplayName(op);
    if (std::optional<Access> access = describeAccess(*use.operand);
        access && !access->mask &&
        traced.getPlanner()
            .plan(*use.operand, *access, kAnyAlignment)
            .hasUnknownStart)
      choice.unaligned = getDisplayName(op);
    for (const TracedRequest *request : use.requests)
      if (request->isRandom)
        variance += request->weight * request->weight * request->cost.ideal;
  }
  // Under another layout, each group of random lanes takes about one wavefront
  // more or less. The luckiest of a thousand layouts gains about three times
  // the standard deviation of the sum.
  constexpr double kDeviations = 4;
  choice.noise = kDeviations * std::sqrt(variance);
}

/// The wavefronts that the bank model misses under `layout`, which async copies
/// and compare-and-swaps add by rules of their own.
static double countSpecialWavefronts(ArrayRef<const TracedRequest *> requests,
                                     const SearchProblem &problem,
                                     const Layout &layout) {
  constexpr size_t kSamples = 61;
  size_t step = llvm::divideCeil(requests.size(), kSamples) | 1;
  double more = 0, seen = 0, all = 0;
  for (auto [index, request] : llvm::enumerate(requests)) {
    all += request->weight;
    if (index % step)
      continue;
    WarpRequest physical = getPhysicalRequest(
        request->logical, problem.elementBytes,
        [&](int64_t offset) { return layout.apply(offset); });
    seen += request->weight;
    more += request->weight *
            (static_cast<double>(
                 request->getCost(problem.model, physical).wavefronts) -
             problem.model.getCost(physical).wavefronts);
  }
  return seen > 0 ? more * all / seen : 0;
}

void proposeOptions(LayoutChoice &choice, SearchSpace space,
                    TracedModule &traced, const BufferTrace &buffer,
                    function_ref<double(const LayoutOption &)> cost) {
  SearchProblem problem{
      llvm::to_vector<4>(choice.options.front().layout.getShape()),
      choice.elementBytes};
  problem.model = traced.getBankModel();
  buffer.addPatterns(problem, traced.getModels());
  SmallVector<const TracedRequest *> special;
  for (const BufferTrace::Use &use : buffer.uses)
    for (const TracedRequest *request : use.requests)
      if (request->source || request->atomicForm == AtomicForm::Swaps ||
          request->atomicForm == AtomicForm::Loops)
        special.push_back(request);
  space.hasSwizzles = choice.needsPitch.empty();
  space.swizzles = 6;
  space.samplePatterns = 96;
  space.solverWork = kSolverWork / 4;

  AddressCounter addresses(traced, buffer);
  Work common = buffer.countCopies() +
                countFoldedWork(choice, space.storage.getLayout(problem.shape),
                                addresses);
  double loadedWords = buffer.countLoadedWords();
  int64_t widest = getWidestChunk(problem);
  auto predict = [&](const Proposal &proposal) {
    const Layout &layout = proposal.layout;
    LayoutOption option{layout,
                        proposal.chunk,
                        layout.getExtraElements() * choice.elementBytes,
                        addresses.count(layout) + common,
                        proposal.ideal,
                        proposal.randomWavefronts};
    option.work.instructions += proposal.requests;
    option.work.requests = proposal.requests;
    option.work.wavefronts = proposal.wavefronts;
    // Narrower loads hold fewer words.
    option.work.liveWords += loadedWords * static_cast<double>(proposal.chunk) /
                             static_cast<double>(widest);
    if (!proposal.isBound)
      option.work.wavefronts +=
          countSpecialWavefronts(special, problem, layout);
    return option;
  };
  llvm::StringMap<LayoutOption> predicted;
  Proposals found =
      searchLayouts(problem, space, [&](const Proposal &proposal) {
        if (!proposal.isBound && !addresses.canLower(proposal.layout))
          return std::numeric_limits<double>::infinity();
        LayoutOption option = predict(proposal);
        if (proposal.isBound)
          option.randomWavefronts = choice.options.front().randomWavefronts;
        else
          predicted[option.layout.str()] = option;
        return cost(option);
      });
  choice.isCutShort |= found.isCutShort;
  for (const Proposal &proposal : found.layouts)
    if (llvm::none_of(choice.options, [&](const LayoutOption &known) {
          return known.layout.isEquivalentTo(proposal.layout);
        }))
      choice.options.push_back(predicted.at(proposal.layout.str()));
}

} // namespace mlir::swz
