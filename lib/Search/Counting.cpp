//===- Counting.cpp - Counting the wavefronts of patterns -----------------===//

#include "Search/Counting.h"

#include "Layout/Lanes.h"
#include "Layout/Requests.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <map>

namespace mlir::swz {

double countWavefronts(const SearchProblem &problem,
                       llvm::function_ref<int64_t(int64_t)> toPhysical) {
  double total = 0;
  for (const Pattern &pattern : problem.patterns)
    total += pattern.weight *
             problem.model
                 .getCost(getPhysicalRequest(pattern.request,
                                             problem.elementBytes, toPhysical))
                 .wavefronts;
  return total;
}

double countIdealWavefronts(const SearchProblem &problem) {
  double total = 0;
  for (const Pattern &pattern : problem.patterns)
    total += pattern.weight * problem.model.getCost(pattern.request).ideal;
  return total;
}

SearchProblem samplePatterns(SearchProblem problem, size_t count) {
  if (problem.patterns.size() <= count)
    return problem;
  // Half of the draws go by weight. The others go by the wavefronts lost to
  // conflicts, so that a rare request with a bad conflict is seen.
  std::vector<double> losses;
  double weights = 0;
  for (const Pattern &pattern : problem.patterns) {
    RequestCost cost = problem.model.getCost(pattern.request);
    losses.push_back(pattern.weight * (cost.wavefronts - cost.ideal));
    weights += pattern.weight;
  }
  double lost = llvm::sum_of(losses);

  // Stratified sampling: one draw from each equal share. The position within a
  // share varies, or patterns that repeat with its period would hide the
  // others.
  double end = 0, draws = 0;
  std::vector<Pattern> drawn;
  for (auto [pattern, loss] : llvm::zip(problem.patterns, losses)) {
    double byWeight = pattern.weight / weights;
    double expected = static_cast<double>(count) *
                      (byWeight + (lost > 0 ? loss / lost : byWeight)) / 2;
    end += expected;
    double before = draws;
    while (draws + std::fmod(draws * llvm::numbers::phi, 1) < end)
      ++draws;
    // A pattern that is sure to be drawn stands only for itself.
    if (draws > before || expected >= 1)
      drawn.emplace_back(pattern).weight /=
          expected >= 1 ? 1 : expected / (draws - before);
  }
  problem.patterns = std::move(drawn);
  return problem;
}

SearchProblem splitPatterns(SearchProblem problem, int64_t chunk,
                            int64_t step) {
  problem.minChunk = chunk;
  std::vector<Pattern> parts;
  for (const Pattern &pattern : problem.patterns)
    for (const WarpRequest &part :
         splitRequest(pattern.request, chunk * problem.elementBytes, step))
      parts.emplace_back(pattern).request = part;
  problem.patterns = std::move(parts);
  return problem;
}

QuickCounter::QuickCounter(const SearchProblem &problem)
    : elementBytes(problem.elementBytes), banks(problem.model.banks) {
  std::map<std::pair<std::vector<int64_t>, bool>, double> weights;
  for (const Pattern &pattern : problem.patterns) {
    const WarpRequest &request = pattern.request;
    bool isAtomic = request.kind == AccessKind::Atomic;
    for (uint32_t lanes : problem.model.getGroups(request)) {
      std::vector<int64_t> own;
      for (unsigned lane : getLanes(lanes))
        own.push_back(request.offsets[lane] / problem.elementBytes);
      llvm::sort(own);
      if (!isAtomic)
        own.erase(llvm::unique(own), own.end());
      ideal += pattern.weight;
      if (own.size() > 1)
        weights[{own, !isAtomic && request.bytes < kBankBytes}] +=
            pattern.weight;
    }
  }

  std::multimap<double, Group, std::greater<>> byLoss;
  for (const auto &[key, weight] : weights) {
    const auto &[own, sharesWords] = key;
    Group group{offsets.size(), static_cast<unsigned>(own.size()), weight,
                sharesWords};
    llvm::append_range(offsets, own);
    std::array<uint64_t, kWarpLanes> words{};
    for (auto [word, offset] : llvm::zip(words, own))
      word = offset * elementBytes / kBankBytes;
    byLoss.emplace(weight * getWays(group, words), group);
  }
  llvm::append_range(groups, llvm::make_second_range(byLoss));
}

unsigned
QuickCounter::getWays(const Group &group,
                      const std::array<uint64_t, kWarpLanes> &words) const {
  std::array<uint8_t, kMaxBanks> depth{};
  uint8_t ways = 0;
  for (const uint64_t *word = words.data(); word != words.data() + group.size;
       ++word) {
    uint8_t &own = depth[*word & (banks - 1)];
    if (!own || !group.sharesWords ||
        (*word != word[-1] && std::find(words.data(), word, *word) == word))
      ways = std::max(ways, ++own);
  }
  return ways;
}

double QuickCounter::count(const Layout &layout, double limit) const {
  return count([&](size_t lane) { return layout.apply(offsets[lane]); }, limit);
}

} // namespace mlir::swz
