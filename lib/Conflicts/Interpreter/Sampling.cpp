//===- Sampling.cpp - Choosing samples within a budget --------------------===//

#include "Conflicts/Interpreter/KernelTrace.h"

#include "Conflicts/Interpreter/Interpreter.h"
#include "Support/Failure.h"

namespace mlir::swz {

static constexpr int64_t kLast = INT32_MAX;

/// The first block of a large problem, then later ones of a small and an odd
/// one. The rest are tried only for accesses that those do not reach: the last
/// tiles of the grid, and loops that leave a remainder.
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

Count AccessTrace::count() const {
  Count total{0, 0, doubt.certainty};
  for (const TracedRequest &request : requests) {
    total.wavefronts += request.weight * request.cost.wavefronts;
    total.ideal += request.weight * request.cost.ideal;
  }
  return total;
}

static std::string describe(const Sample &sample, const Launch &launch) {
  Dim3 grid = launch.grid.value_or(Dim3{sample.grid, sample.grid, sample.grid});
  Dim3 id;
  for (auto [own, wanted, size] : llvm::zip(id, sample.blockId, grid))
    own = std::min(wanted, size - 1);
  return llvm::formatv("block {0:$[,]} of {1:$[x]}, with {2} for integer "
                       "arguments that are not given",
                       llvm::iterator_range(id), llvm::iterator_range(grid),
                       sample.argument);
}

/// A conflict says most about an access, and no request least.
static int getInterest(const AccessTrace &access) {
  if (access.requests.empty())
    return access.isReached;
  return access.count().hasConflict() ? 3 : 2;
}

/// The total is that of one real block: the first of the most interesting. An
/// access that another sample shows better is reported from that one.
static KernelTrace combine(MutableArrayRef<KernelTrace> traces) {
  if (traces.size() > 1) {
    auto interests = llvm::map_to_vector(traces, [&](const KernelTrace &trace) {
      int most = 0;
      for (const auto &[site, access] : trace.accesses)
        most = std::max(most, getInterest(access));
      return most;
    });
    std::swap(traces.front(),
              traces[llvm::max_element(interests) - interests.begin()]);
  }
  KernelTrace &main = traces.front();
  for (auto &[site, access] : main.accesses) {
    for (KernelTrace &other : traces.drop_front()) {
      AccessTrace &rival = other.accesses[site];
      access.add(rival.doubt);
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

llvm::Expected<KernelTrace> traceKernel(const Launch &launch,
                                        ArrayRef<ArgumentValue> arguments,
                                        SiteModels &models,
                                        const BankModel &banks) {
  // Budgets count ops. Each attempt samples loops more thinly. A loop made of
  // branches cannot be sampled, only cut short, so it gets more.
  constexpr int64_t kBudget = 1'000'000, kBranchingBudget = 30'000'000,
                    kLastBudget = 50'000'000;
  KernelFacts facts(launch, arguments, models, banks);
  for (int64_t maxTrips : {4096, 16, 4, 1}) {
    int64_t budget = maxTrips == 1                    ? kLastBudget
                     : facts.sites.hasBranchingLoop() ? kBranchingBudget
                                                      : kBudget;
    std::vector<KernelTrace> traces;
    DenseSet<Site> unreached;
    // The other samples share what is left of this.
    int64_t spare = 2 * kBudget;
    for (auto [number, sample] : llvm::enumerate(kSamples)) {
      if (number &&
          (spare < 0 || (number >= kUsualSamples && unreached.empty())))
        break;
      Interpreter run(facts, sample, maxTrips, number ? kBudget : budget);
      bool isComplete = run.run();
      spare -= run.getWork();
      if (!isComplete && !number)
        break;
      if (!isComplete)
        continue;
      bool usesSample = false;
      for (const auto &[site, access] : run.trace.accesses) {
        usesSample |= access.dependsOnSample;
        if (access.isReached)
          unreached.erase(site);
        else if (!number && access.dependsOnSample)
          unreached.insert(site);
      }
      traces.push_back(std::move(run.trace));
      if (!usesSample && !number)
        break;
      traces.back().sample = describe(sample, launch);
    }
    if (!traces.empty())
      return combine(traces);
  }
  return fail("the kernel is too large to analyse: one pass through it runs "
              "more than {0} ops",
              kLastBudget);
}

} // namespace mlir::swz
