//===- Paddings.cpp - The gaps with the fewest wavefronts -----------------===//

#include "Layout/Lanes.h"
#include "Search/Solvers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

namespace mlir::swz {

llvm::SmallVector<int64_t> listIntervals(const SearchProblem &problem) {
  llvm::SmallSetVector<int64_t, 16> intervals;
  int64_t stride = 1;
  for (size_t dim = problem.shape.size(); dim-- > 1;)
    intervals.insert(stride *= problem.shape[dim]);
  llvm::SmallVector<int64_t> strides(intervals.getArrayRef());

  constexpr size_t kMaxGuesses = 6;
  constexpr int64_t kShortestBytes = 32;
  size_t most = intervals.size() + kMaxGuesses;
  for (const Pattern &pattern : problem.patterns) {
    RequestCost cost = problem.model.getCost(pattern.request);
    const auto &offsets = pattern.request.offsets;
    for (uint32_t lanes : {pattern.request.mask, cost.lanes}) {
      int64_t distance = 0;
      for (unsigned lane : getLanes(cost.ways > 1 ? lanes : 0))
        distance = std::gcd(distance,
                            offsets[lane] - offsets[llvm::countr_zero(lanes)]);
      if (distance >= kShortestBytes && intervals.size() < most)
        intervals.insert(distance / problem.elementBytes);
    }
  }
  int64_t span = problem.model.banks * kBankBytes / problem.elementBytes;
  intervals.insert(span);
  for (int64_t factor : {2, 4, 8, 16})
    intervals.insert(factor * (strides.empty() ? span : strides.front()));
  int64_t elements = llvm::product_of(problem.shape);
  return llvm::to_vector(
      llvm::make_filter_range(intervals, [&](int64_t interval) {
        return interval < elements && interval % problem.minChunk == 0;
      }));
}

namespace {

/// Tries gaps on the offsets that one layout without gaps gives the lanes.
class GapFinder {
public:
  struct Found {
    llvm::SmallVector<Gap, 2> gaps;
    double wavefronts;
  };

  GapFinder(const SearchProblem &problem, const QuickCounter &counter,
            const Layout &start, int64_t extraElements)
      : problem(problem), counter(counter), extraElements(extraElements),
        last(llvm::product_of(problem.shape) + start.getExtraElements() - 1),
        offsets(llvm::map_to_vector(counter.getOffsets(), [&](int64_t offset) {
          return start.apply(offset);
        })) {}

  /// `found` with the best gap at `interval`, in place of any that it has
  /// there. Of equally good gaps the shortest wins, and none is shorter still.
  Found setGap(Found found, int64_t interval) const;

private:
  const SearchProblem &problem;
  const QuickCounter &counter;
  int64_t extraElements;
  /// The last physical offset before gaps are put in.
  int64_t last;
  llvm::SmallVector<int64_t> offsets;
};

} // namespace

GapFinder::Found GapFinder::setGap(Found found, int64_t interval) const {
  llvm::SmallVector<Gap, 2> others = found.gaps;
  llvm::erase_if(others, [&](Gap gap) { return gap.interval == interval; });
  llvm::SmallVector<int64_t> padded = offsets, steps = offsets;
  int64_t spare = extraElements;
  for (Gap gap : others) {
    spare -= last / gap.interval * gap.padding;
    for (auto [own, offset] : llvm::zip(padded, offsets))
      own += offset / gap.interval * gap.padding;
  }
  for (int64_t &step : steps)
    step /= interval;

  int64_t end = problem.model.banks * kBankBytes / problem.elementBytes;
  int64_t most = std::min(
      {end - 1, interval, spare / std::max<int64_t>(last / interval, 1)});
  // Whole words come first. Less moves only some elements to other banks.
  int64_t word = std::max(problem.minChunk, kBankBytes / problem.elementBytes);
  for (int64_t step = word; step >= problem.minChunk; step /= 2)
    for (int64_t padding = step;
         padding <= most && found.wavefronts > counter.getIdeal();
         padding += step == word ? step : 2 * step) {
      double count = counter.count(
          [&](size_t lane) { return padded[lane] + steps[lane] * padding; },
          found.wavefronts);
      if (count >= found.wavefronts)
        continue;
      found = {others, count};
      found.gaps.push_back({interval, padding});
    }
  return found;
}

std::vector<SearchResult> findGaps(const SearchProblem &problem,
                                   const QuickCounter &counter,
                                   const Layout &start, GapLimits limits) {
  using Found = GapFinder::Found;
  GapFinder finder(problem, counter, start, limits.extraElements);
  std::vector<SearchResult> results;
  std::vector<Found> beam = {{{}, counter.count(start)}};
  for (unsigned gaps = 1; gaps <= limits.maxGaps; ++gaps) {
    std::vector<Found> longer;
    for (const Found &known : beam)
      for (int64_t interval : limits.intervals) {
        Found found = finder.setGap(known, interval);
        if (found.gaps.size() < gaps)
          continue;
        // The new gap may suit other lengths of the earlier ones better.
        for (Gap gap : known.gaps)
          found = finder.setGap(found, gap.interval);
        llvm::sort(found.gaps,
                   [](Gap a, Gap b) { return a.interval < b.interval; });
        longer.insert(llvm::partition_point(longer,
                                            [&](const Found &other) {
                                              return other.wavefronts <=
                                                     found.wavefronts;
                                            }),
                      found);
      }
    constexpr size_t kKept = 6, kBeam = 2;
    for (const Found &found : llvm::ArrayRef(longer).take_front(kKept))
      if (auto layout = llvm::expectedToOptional(start.withGaps(found.gaps)))
        results.push_back({*layout, found.wavefronts});
    if (longer.empty() || longer.front().wavefronts <= counter.getIdeal())
      break;
    beam = llvm::ArrayRef(longer).take_front(kBeam).vec();
  }
  return results;
}

} // namespace mlir::swz
