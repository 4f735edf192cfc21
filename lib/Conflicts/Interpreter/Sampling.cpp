//===- Sampling.cpp - Choosing samples within a budget --------------------===//

#include "Conflicts/Interpreter/KernelTrace.h"

#include "Conflicts/Interpreter/Interpreter.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "swz/Layout/Failure.h"

namespace mlir::swz {

/// Budgets count interpreted ops. `kTrialBudget` lasts some hundredths of a
/// second.
static constexpr int64_t kTrialBudget = 400'000, kBudget = 1'000'000,
                         kLastBudget = 50'000'000;

/// The iterations that a loop runs before it is sampled, and the lower limits
/// that are tried if that exceeds the budget.
static constexpr int64_t kMostIterations = 4096;
static constexpr std::array<int64_t, 2> kFewIterations = {16, 4},
                                        kSmallArguments = {128, 32};

static constexpr int64_t kLast = INT32_MAX;

/// The usual samples are the first block of a large problem, and later blocks
/// of a small problem and of an odd-sized one. The rest are tried only for
/// accesses that those do not reach, such as the last tiles of the grid, and
/// loops that leave a remainder.
static constexpr size_t kUsualSamples = 3;
static constexpr std::array<Sample, 8> kSamples = {
    {{{0, 0, 0}, 1, 1024},
     {{1, 1, 1}, 32, 32},
     {{6, 6, 6}, 7, 3},
     {{kLast, kLast, kLast}, 32, 1000},
     {{kLast, 0, 0}, 8, 1000},
     {{0, kLast, 0}, 16, 1000},
     {{0, 0, 0}, 1, 1023},
     {{0, 0, 0}, 1, 1}}};

/// Equal arguments skip a loop from one of them to another. These samples are
/// tried only if all others miss the kernel's main loop.
static constexpr std::array<Sample, 2> kUnequalSamples = {
    {{{0, 0, 0}, 1, 32, 32}, {{0, 0, 0}, 1, 1024, -32}}};

Count AccessTrace::count() const {
  Count total{0, 0, reason.certainty};
  for (const TracedRequest &request : requests) {
    total.wavefronts += request.weight * request.cost.wavefronts;
    total.ideal += request.weight * request.cost.ideal;
  }
  return total;
}

static std::string describe(const Sample &sample, const Launch &launch,
                            bool usesArgument) {
  Dim3 grid = sample.getGrid(launch);
  Dim3 id;
  for (auto [own, wanted, size] : llvm::zip(id, sample.blockId, grid))
    own = std::min(wanted, size - 1);
  std::string text =
      llvm::formatv("block {0:$[,]} of {1:$[x]}", llvm::iterator_range(id),
                    llvm::iterator_range(grid));
  if (usesArgument && sample.step)
    text += llvm::formatv(", with {0} {1} {2} * INDEX for integer arguments "
                          "that are not given",
                          sample.argument, sample.step < 0 ? '-' : '+',
                          std::abs(sample.step));
  else if (usesArgument)
    text += llvm::formatv(", with {0} for integer arguments that are not given",
                          sample.argument);
  return text;
}

/// Whether the accesses in loops that `run` skips far outnumber those in loops
/// that it runs. The copies that unrolling makes of an access count as one.
static bool missesMainLoop(const Interpreter &run) {
  if (!run.usesArgument() ||
      llvm::all_of(run.trace.accesses,
                   [](const auto &entry) { return entry.second.isReached; }))
    return false;
  DenseMap<Block *, bool> isInCycle;
  DenseSet<Location> reached, reachedInLoops, skippedInLoops;
  for (const auto &[site, access] : run.trace.accesses) {
    Operation *op = getOp(site);
    auto [entry, isNew] = isInCycle.try_emplace(op->getBlock());
    if (isNew)
      entry->second = op->getBlock()->isReachable(op->getBlock());
    Location location = op->getLoc();
    if (access.isReached)
      reached.insert(location);
    if (!entry->second && !op->getParentOfType<LoopLikeOpInterface>())
      continue;
    if (access.isReached)
      reachedInLoops.insert(location);
    else if (access.dependsOnSample)
      skippedInLoops.insert(location);
  }
  size_t skipped = llvm::count_if(skippedInLoops, [&](Location location) {
    return !reached.contains(location);
  });
  // A few skipped accesses beside many that ran are a loop for the remainder.
  constexpr size_t kFew = 4;
  return skipped > size_t{2} * reachedInLoops.size() &&
         kFew * skipped >= reached.size();
}

/// Ranks a sample's trace of `access`: highest with a conflict, and lowest with
/// no request.
static int getInterest(const AccessTrace &access) {
  if (access.requests.empty())
    return access.isReached;
  return access.count().hasConflict() ? 3 : 2;
}

/// Combines the traces of all samples. The total comes from one real block: the
/// first sample that `getInterest` ranks highest, among those that run the main
/// loop. An access that another sample shows better is reported from that one.
static KernelTrace combine(MutableArrayRef<KernelTrace> traces) {
  if (traces.size() > 1) {
    auto interests = llvm::map_to_vector(traces, [&](const KernelTrace &trace) {
      int most = 0;
      for (const auto &[site, access] : trace.accesses)
        most = std::max(most, getInterest(access));
      return std::pair(!trace.missesMainLoop, most);
    });
    std::swap(traces.front(),
              traces[llvm::max_element(interests) - interests.begin()]);
  }
  KernelTrace &main = traces.front();
  for (auto &[site, access] : main.accesses) {
    for (KernelTrace &other : traces.drop_front()) {
      AccessTrace &rival = other.accesses[site];
      access.add(rival.reason);
      if (!access.isMisaligned &&
          (rival.isMisaligned || access.misalignment.empty()))
        access.misalignment = rival.misalignment;
      access.isMisaligned |= rival.isMisaligned;
      if (getInterest(rival) <= getInterest(access))
        continue;
      if (access.otherSample.empty())
        access.share = access.count();
      access.otherSample = rival.requests.empty() ? "" : other.sample;
      access.isReached = true;
      access.pitchBytes = rival.pitchBytes;
      access.requests = std::move(rival.requests);
      for (TracedRequest &request : access.requests)
        request.isFromOtherSample = true;
    }
  }
  return std::move(main);
}

/// Whether `site` costs nothing, and is traced only because it can fault.
static bool isFree(Site site) {
  std::optional<FixedCost> cost = getFixedCost(getOp(site));
  return cost && cost->wavefronts == 0 &&
         cost->reason.certainty == Certainty::Exact;
}

/// Leaves out the free sites that did not fault.
static KernelTrace dropFreeSites(KernelTrace trace) {
  trace.accesses.remove_if([](const auto &entry) {
    return isFree(entry.first) && entry.second.misalignment.empty();
  });
  return trace;
}

/// Runs the first sample, on as large a problem and as many iterations as a
/// budget allows, and updates `sample` and `maxIterations` to match.
static std::unique_ptr<Interpreter> runFirst(KernelFacts &facts, Sample &sample,
                                             int64_t &maxIterations) {
  auto attempt = [&](int64_t budget) {
    auto run =
        std::make_unique<Interpreter>(facts, sample, maxIterations, budget);
    run->wasHurried |= !run->run();
    return run;
  };
  // Add enough budget for every warp to run through the whole kernel, however
  // long that is.
  int64_t once = 2 * facts.sites.countOps() *
                 llvm::divideCeilSigned(llvm::product_of(facts.block),
                                        int64_t{kWarpLanes});
  int64_t usual = std::min(kBudget + once, kLastBudget);
  // A loop made of branches cannot be sampled, only cut short. If the problem's
  // size comes from the sample, try a smaller problem first.
  if (facts.sites.hasBranchingLoop()) {
    for (int64_t argument :
         {sample.argument, kSmallArguments[0], kSmallArguments[1]}) {
      sample.argument = argument;
      std::unique_ptr<Interpreter> run =
          attempt(std::min(kTrialBudget + once, kLastBudget));
      if (!run->wasHurried)
        return run;
      if (!run->usesArgument())
        break;
    }
    if (std::unique_ptr<Interpreter> run = attempt(kLastBudget);
        run->getWork() <= kLastBudget)
      return run;
  }
  for (int64_t iterations :
       {maxIterations, kFewIterations[0], kFewIterations[1], int64_t{1}}) {
    maxIterations = iterations;
    int64_t budget = iterations == 1 ? kLastBudget : usual;
    if (std::unique_ptr<Interpreter> run = attempt(budget);
        run->getWork() <= budget)
      return run;
  }
  return nullptr;
}

llvm::Expected<KernelTrace> traceKernel(const Launch &launch,
                                        ArrayRef<ArgumentValue> arguments,
                                        SiteModels &models,
                                        const BankModel &banks) {
  KernelFacts facts(launch, arguments, models, banks);
  Sample first = kSamples.front();
  int64_t maxIterations = kMostIterations;
  std::unique_ptr<Interpreter> run = runFirst(facts, first, maxIterations);
  if (!run)
    return fail("the kernel is too large to analyse: one pass through it runs "
                "more than {0} ops",
                kLastBudget);
  bool usesArgument = run->usesArgument(), usesSample = false;
  DenseSet<Site> unreached;
  for (const auto &[site, access] : run->trace.accesses) {
    if (isFree(site) && access.misalignment.empty())
      continue;
    usesSample |= access.dependsOnSample;
    if (access.dependsOnSample && !access.isReached)
      unreached.insert(site);
  }
  std::vector<KernelTrace> traces;
  run->trace.missesMainLoop = missesMainLoop(*run);
  traces.push_back(std::move(run->trace));
  if (!usesSample || (!usesArgument && launch.grid == Dim3{1, 1, 1}))
    return dropFreeSites(std::move(traces.front()));
  traces.front().sample = describe(first, launch, usesArgument);

  int64_t spare = 2 * kBudget - run->getWork();
  auto addSample = [&](const Sample &sample) {
    run = std::make_unique<Interpreter>(facts, sample, maxIterations, kBudget);
    bool isComplete = run->run() && !run->wasHurried;
    spare -= run->getWork();
    if (!isComplete)
      return;
    for (const auto &[site, access] : run->trace.accesses)
      if (access.isReached)
        unreached.erase(site);
    run->trace.missesMainLoop = missesMainLoop(*run);
    traces.push_back(std::move(run->trace));
    traces.back().sample = describe(sample, launch, usesArgument);
  };
  for (size_t number = 1; number < kSamples.size() && spare > 0 &&
                          (number < kUsualSamples || !unreached.empty());
       ++number) {
    Sample sample = kSamples[number];
    // If the first sample had to shrink, shrink the larger ones with it.
    if (sample.argument > first.argument)
      sample.argument = first.argument - 1;
    addSample(sample);
  }
  for (const Sample &sample : kUnequalSamples)
    if (llvm::all_of(traces, std::mem_fn(&KernelTrace::missesMainLoop)))
      addSample(sample);
  bool isClean =
      usesArgument &&
      llvm::all_of(traces.front().accesses, [](const auto &entry) {
        return !entry.second.count().hasConflict() &&
               (entry.second.isReached || !entry.second.dependsOnSample);
      });
  KernelTrace combined = dropFreeSites(combine(traces));
  combined.conflictsOnlyInOddSample = isClean;
  return combined;
}

} // namespace mlir::swz
