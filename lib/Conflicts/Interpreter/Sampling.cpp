//===- Sampling.cpp - Choosing samples within a budget --------------------===//

#include "Conflicts/Interpreter/KernelTrace.h"

#include "Conflicts/Interpreter/Interpreter.h"
#include "Support/Failure.h"

namespace mlir::swz {

/// The excess wavefronts of `access`, then all of them.
static std::pair<double, double> getBadness(const AccessTrace &access,
                                            const BankModel &model) {
  double total = 0, ideal = 0;
  for (const TracedRequest &request : access.requests) {
    RequestCost cost = model.getCost(request.physical);
    total += request.weight * cost.wavefronts;
    ideal += request.weight * cost.ideal;
  }
  return {total - ideal, total};
}

llvm::Expected<KernelTrace> traceKernel(const Launch &launch, Dim3 block,
                                        AccessPlanner &planner,
                                        const BankModel &model) {
  // The first block of a large problem, then later ones of a small and an odd
  // one.
  static constexpr std::array<Sample, 3> kSamples = {
      {{0, 1024}, {1, 32}, {6, 3}}};
  // The budget counts ops. Each attempt samples loops more thinly.
  constexpr int64_t kBudget = 1'000'000, kLastBudget = 50'000'000;
  for (int64_t maxTrips : {4096, 16, 4, 1}) {
    int64_t budget = maxTrips == 1 ? kLastBudget : kBudget;
    Interpreter first(launch, block, kSamples[0], planner, maxTrips, budget);
    if (!first.run())
      continue;

    // Where samples differ, report each access at its worst.
    for (Sample sample : ArrayRef(kSamples).drop_front()) {
      if (!first.usesSample() || budget - first.getBudget() > kBudget / 2)
        break;
      Interpreter other(launch, block, sample, planner, maxTrips, kBudget / 2);
      if (!other.run())
        continue;
      for (auto &[site, access] : first.trace) {
        AccessTrace &rival = other.trace[site];
        access.add(rival.doubt);
        access.isMisaligned |= rival.isMisaligned;
        access.mergedBytes = std::min(access.mergedBytes, rival.mergedBytes);
        if (getBadness(rival, model) > getBadness(access, model))
          access.requests = std::move(rival.requests);
      }
    }
    for (auto &[site, access] : first.trace)
      if (access.doubt.certainty == Certainty::Sampled &&
          access.requests.empty())
        access.add(doubts::kUnreached);
    return std::move(first.trace);
  }
  return fail("the kernel is too large to analyse: one pass through it runs "
              "more than {0} ops",
              kLastBudget);
}

} // namespace mlir::swz
