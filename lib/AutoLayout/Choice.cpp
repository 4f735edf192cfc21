//===- Choice.cpp - The fastest layout for each buffer --------------------===//

#include "AutoLayout/Choice.h"

#include "Analysis/MatrixUses.h"
#include "AutoLayout/Apply.h"
#include "AutoLayout/Shortlist.h"
#include "IR/MemRefs.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

const Option &Choice::getPlain() const {
  return *llvm::find_if(
      options, [](const Option &option) { return option.layout.isIdentity(); });
}

namespace {

/// What a trace says of one buffer.
struct Tally {
  double wavefronts = 0, ideal = 0;
  /// The first of the worst doubts about its accesses.
  Doubt doubt;
  Surroundings kernel;

  Tally(TracedModule &traced, ArrayRef<Value> roots);
  bool isExact() const { return doubt.certainty == Certainty::Exact; }
};

} // namespace

Tally::Tally(TracedModule &traced, ArrayRef<Value> roots) {
  const BufferAnalysis &buffers = traced.getPlanner().getBuffers();
  for (const TracedKernel &each : traced.getKernels()) {
    double others = 0, before = wavefronts;
    for (const auto &[site, access] : each.trace.accesses) {
      for (const TracedRequest &request : access.requests) {
        bool isOwn =
            llvm::is_contained(roots, dyn_cast_if_present<Value>(request.root));
        (isOwn ? wavefronts : others) +=
            request.weight * request.cost.wavefronts;
        ideal += isOwn ? request.weight * request.cost.ideal : 0;
      }
      auto *use = dyn_cast<OpOperand *>(site);
      if (use && isa<BaseMemRefType>(use->get().getType()) &&
          llvm::is_contained(roots, buffers.getRoot(use->get())))
        for (const Doubt &own :
             {access.doubt, traced.getModels().get(*use).doubt})
          doubt = own.certainty > doubt.certainty ? own : doubt;
    }
    if (wavefronts <= before)
      continue;
    kernel.otherWavefronts += others;
    kernel.threads =
        llvm::product_of(each.launch.block.value_or(Dim3{1, 1, 1}));
  }
}

static SmallVector<Value> getCopies(TracedModule &traced,
                                    ArrayRef<Value> roots) {
  return llvm::map_to_vector(roots,
                             [&](Value root) { return traced.getCopy(root); });
}

/// Says which of `uses` any layout would narrow, if there is one.
static std::string findNarrowed(ArrayRef<OpOperand *> uses, int64_t chunk,
                                TracedModule &traced) {
  for (OpOperand *use : uses) {
    std::optional<Access> access = describeAccess(*use);
    Operation *original = TracedModule::getOriginal(use->getOwner()->getLoc());
    if (!access || access->mask || isa<memref::CopyOp>(original) ||
        traced.getModels().get(*use).ownBytes)
      continue;
    auto pieces = static_cast<int64_t>(
        traced.getPlanner().plan(*use, *access, chunk).pieces.size());
    if (pieces > (access->isSplittable
                      ? llvm::divideCeilSigned(access->elements, chunk)
                      : 1))
      return llvm::formatv(
          "a swizzle would split '{0}', which is not known to "
          "start at a multiple of its width; if it does, state its alignment",
          original->getName());
  }
  return "";
}

/// Among equals, fewer bytes win, and then the simpler form.
static void rank(Choice &choice) {
  for (Option &option : choice.options)
    option.time = estimateTime(option, choice.kernel);
  llvm::sort(choice.options, [](const Option &a, const Option &b) {
    return std::tie(a.time, a.extraBytes, a.number) <
           std::tie(b.time, b.extraBytes, b.number);
  });
}

/// Fills in the options of a buffer, or says why it has none.
static std::string listOptions(Choice &choice, ArrayRef<Value> roots,
                               int64_t maxBytes, TracedModule &traced) {
  for (const TracedKernel &kernel : traced.getKernels())
    if (!kernel.problem.empty() && llvm::any_of(roots, [&](Value root) {
          return kernel.launch.kernel->isAncestor(getOwner(root));
        }))
      return kernel.problem;
  Tally before(traced, roots);
  if (before.doubt.certainty == Certainty::Unknown)
    choice.uncounted = before.doubt.describe();
  if (before.wavefronts <= 0)
    return choice.uncounted.empty()
               ? "no kernel reaches an access to it"
               : "none of its accesses can be counted: " + choice.uncounted;
  choice.ideal = before.ideal;
  choice.kernel = before.kernel;
  choice.kernel.sharedBytes =
      choice.room.usedBytes + choice.room.dynamicBytes.value_or(0);
  choice.kernel.allocations = choice.room.allocations;

  MemRefType type = getMemRefType(roots.front());
  int64_t bytes = getElementBytes(type.getElementType());
  InstructionCounter counter(traced, roots);
  auto makeOption = [&](const Layout &layout, double wavefronts) {
    return Option{
        {wavefronts, counter.count(layout), layout.getExtraElements() * bytes},
        layout,
        choice.options.size()};
  };
  Option plain =
      makeOption(Layout::getIdentity(type.getShape()), before.wavefronts);
  plain.isTraced = true;
  plain.isExact = before.isExact();
  choice.options = {plain};
  if (before.wavefronts <= before.ideal)
    return "";

  AccessPlanner &planner = traced.getPlanner();
  SmallVector<OpOperand *> uses;
  for (Value root : roots)
    if (const Buffer &buffer = planner.getBuffers().getBuffer(root);
        buffer.roots.front() == root)
      llvm::append_range(uses, buffer.uses);
  int64_t chunk = traced.getProblem(roots, /*mergedBytes=*/1).minChunk;
  if (std::string narrowed = findNarrowed(uses, chunk, traced);
      !narrowed.empty()) {
    choice.options.clear();
    return narrowed;
  }
  llvm::erase_if(uses, [](OpOperand *use) { return !isMatrixUse(*use); });
  if (!uses.empty()) {
    choice.needsPitch = uses.front()->getOwner()->getName().getStringRef();
    chunk = kMaxAccessBytes / bytes;
  }

  Shortlist list =
      makeShortlist(traced, roots, chunk, maxBytes / bytes, uses.empty());
  choice.isCutShort = list.isCutShort;
  for (const auto &[layout, wavefronts] : list.layouts) {
    if (wavefronts >= before.wavefronts ||
        llvm::any_of(uses, [&, &layout = layout](OpOperand *use) {
          return llvm::errorToBool(
              describeMatrixUse(*use, layout, planner).takeError());
        }))
      continue;
    Option option = makeOption(layout, wavefronts);
    option.time = estimateTime(option, choice.kernel);
    if (option.extraBytes <= maxBytes)
      choice.options.push_back(option);
    else if (!choice.denied ||
             std::tie(option.time, option.extraBytes) <
                 std::tie(choice.denied->time, choice.denied->extraBytes))
      choice.denied = option;
  }
  rank(choice);
  return "";
}

/// Replaces the foreseen counts of `picks` by those of a trace in which each
/// buffer has its pick, if it has one.
static void trace(ArrayRef<Option *> picks, Operation *top,
                  const ConflictOptions &options) {
  if (llvm::all_of(picks, [](const Option *pick) {
        return !pick || pick->layout.isIdentity();
      }))
    return;
  ScratchCopy copy(top);
  SmallVector<SmallVector<Value>> roots =
      applyLayouts(copy.top, llvm::map_to_vector(picks, [](const Option *pick) {
                     return pick ? &pick->layout : nullptr;
                   }));
  TracedModule traced(copy.top, options);
  for (auto [pick, own] : llvm::zip(picks, roots)) {
    if (!pick)
      continue;
    Tally after(traced, getCopies(traced, own));
    pick->wavefronts = after.wavefronts;
    pick->isTraced = true;
    pick->isExact = after.isExact();
  }
}

static void confirmWinners(MutableArrayRef<Choice> choices, Operation *top,
                           const ConflictOptions &options) {
  auto traceWinners = [&] {
    trace(llvm::map_to_vector(choices,
                              [](Choice &choice) {
                                return choice.options.empty()
                                           ? nullptr
                                           : &choice.options.front();
                              }),
          top, options);
  };
  // Each round costs a trace. After these, only traced options can win.
  constexpr int kOpenRounds = 3;
  for (int round = 0; round < kOpenRounds; ++round) {
    traceWinners();
    bool stands = true;
    for (Choice &choice : choices)
      if (!choice.options.empty()) {
        size_t winner = choice.options.front().number;
        rank(choice);
        stands &= choice.options.front().number == winner;
      }
    if (stands)
      return;
  }
  for (Choice &choice : choices)
    if (auto traced =
            llvm::find_if(choice.options, std::mem_fn(&Option::isTraced));
        traced != choice.options.end())
      std::rotate(choice.options.begin(), traced, std::next(traced));
  traceWinners();
}

/// Keeps only the denied options that a trace shows to be worth a word.
static void confirmDenied(MutableArrayRef<Choice> choices, Operation *top,
                          const ConflictOptions &options) {
  auto filter = [](Choice &choice) -> Option * {
    if (!choice.denied)
      return nullptr;
    constexpr double kWorthwhile = 0.98;
    const Option &best = choice.options.front();
    if (estimateTime(*choice.denied, choice.kernel) > kWorthwhile * best.time ||
        (best.wavefronts <= choice.ideal &&
         choice.denied->extraBytes > choice.room.getFreeBytes()))
      choice.denied.reset();
    return choice.denied ? &*choice.denied : nullptr;
  };
  trace(llvm::map_to_vector(choices, filter), top, options);
  llvm::for_each(choices, filter);
}

std::vector<Choice> chooseLayouts(Operation *top,
                                  const ChoiceOptions &options) {
  BufferAnalysis buffers(top);
  SmallVector<Candidate> candidates = findCandidates(buffers);
  if (candidates.empty())
    return {};
  ConflictOptions tracing;
  llvm::append_range(tracing.blockSize, options.blockSize);
  TracedModule traced(top, tracing);

  SmallVector<Launch> launches = findLaunches(top);
  std::vector<Choice> choices;
  // The bytes that earlier buffers of each kernel may take.
  DenseMap<Operation *, int64_t> grown;
  for (const Candidate &candidate : candidates) {
    Choice &choice = choices.emplace_back(
        Choice{candidate.roots.front().getLoc(), candidate.obstacle});
    if (!choice.obstacle.empty())
      continue;
    Operation *kernel = candidate.roots.size() > 1
                            ? nullptr
                            : getKernel(candidate.roots.front());
    choice.room = findRoom(candidate, launches, buffers);
    for (auto [other, bytes] : grown)
      choice.room.usedBytes += !kernel || !other || other == kernel ? bytes : 0;
    choice.obstacle = listOptions(
        choice, getCopies(traced, candidate.roots),
        std::min(options.maxPaddingBytes, choice.room.getFreeBytes()), traced);
    if (choice.options.empty())
      continue;
    // A later round or a tuner may take another option, so none of those may
    // need more room than is kept here.
    int64_t kept = choice.options.front().extraBytes;
    int64_t share =
        choice.room.getFreeBytes() / static_cast<int64_t>(candidates.size());
    llvm::erase_if(choice.options, [&](const Option &option) {
      return option.extraBytes > std::max(kept, share);
    });
    for (const Option &option : choice.options)
      kept = std::max(kept, option.extraBytes);
    grown[kernel] += choice.room.allocations *
                     static_cast<int64_t>(llvm::alignTo(kept, kMaxAccessBytes));
  }

  confirmWinners(choices, top, tracing);
  if (options.findsDenied)
    confirmDenied(choices, top, tracing);
  return choices;
}

} // namespace mlir::swz
