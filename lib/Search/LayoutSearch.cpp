//===- LayoutSearch.cpp - The one search for layouts ----------------------===//

#include "Search/LayoutSearch.h"

#include "Layout/Hardware.h"
#include "Layout/Requests.h"
#include "Layout/Seams.h"
#include "Layout/TimeModel.h"
#include "Search/Solvers.h"
#include "Search/StoredProblem.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <map>

namespace mlir::swz {

/// The patterns on which a proposal is counted, for each one that picks it.
static constexpr size_t kCountedShare = 4;

namespace {

/// The layouts of one order and one chunk.
struct Family {
  Storage storage;
  int64_t chunk;
  /// Whether layouts with longer chunks belong to it too.
  bool isWidest;
  /// The cost of its plainest layout if that had no conflict.
  double bound = 0;
};

class LayoutSearch {
public:
  LayoutSearch(const SearchProblem &problem, const SearchSpace &space,
               LayoutCost cost)
      : problem(samplePatterns(
            problem,
            llvm::SaturatingMultiply(space.samplePatterns, kCountedShare))),
        widest(getWidestChunk(problem)), space(space), cost(cost) {}

  Proposals run();

private:
  /// By their bounds.
  std::multimap<double, Family> listFamilies() const;
  SearchProblem getPatterns(const Family &family, size_t count) const;
  void explore(const Family &family);
  std::optional<SearchResult>
  addSwizzles(const StoredProblem &stored, const QuickCounter &counter,
              bool isWidest, llvm::function_ref<void(const Layout &)> add);
  void propose(const Layout &layout, const SearchProblem &patterns);

  SearchProblem problem;
  int64_t widest;
  const SearchSpace &space;
  LayoutCost cost;
  Proposals found;
  /// The least cost so far with no extra elements, and with gaps that
  /// `space.extraElements` allows. The latter leaves a margin, so that gaps of
  /// about equal cost are found however many elements are allowed.
  double leastUnpadded = space.toBeat, leastPadded = space.toBeat;
};

} // namespace

/// The orders of a buffer's dimensions: first `given`, and then those that move
/// one or two dimensions to the front of it. That is all of them up to rank 3.
static std::vector<llvm::SmallVector<int64_t, 4>>
listOrders(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> given) {
  std::vector<llvm::SmallVector<int64_t, 4>> orders = {
      llvm::to_vector<4>(given)};
  for (int64_t fastest : given)
    for (int64_t second : given) {
      if (fastest == second || shape[fastest] == 1 || shape[second] == 1)
        continue;
      llvm::SmallVector<int64_t, 4> order = {fastest, second};
      for (int64_t dim : given)
        if (dim != fastest && dim != second)
          order.push_back(dim);
      if (!llvm::is_contained(orders, order))
        orders.push_back(order);
    }
  return orders;
}

int64_t getWidestChunk(const SearchProblem &problem) {
  int64_t widest = problem.minChunk;
  for (const Pattern &pattern : problem.patterns)
    widest = std::max(widest, pattern.request.bytes / problem.elementBytes);
  return widest;
}

/// At most `count` of the patterns, as layouts of `family` split them.
SearchProblem LayoutSearch::getPatterns(const Family &family,
                                        size_t count) const {
  return samplePatterns(splitPatterns(samplePatterns(problem, count),
                                      family.chunk,
                                      space.storage.getStep(problem.shape)),
                        count);
}

std::multimap<double, Family> LayoutSearch::listFamilies() const {
  std::multimap<double, Family> families;
  const Storage &given = space.storage;
  for (int64_t chunk = widest; chunk >= problem.minChunk; chunk /= 2) {
    Family family{given, chunk, chunk == widest};
    SearchProblem patterns = getPatterns(family, space.samplePatterns);
    Proposal ideal{given.getLayout(problem.shape), chunk};
    ideal.wavefronts = ideal.ideal = countIdealWavefronts(patterns);
    for (const Pattern &pattern : patterns.patterns)
      ideal.requests += pattern.weight;
    ideal.isBound = true;
    family.bound = cost(ideal);
    for (const auto &order : listOrders(problem.shape, given.order)) {
      family.storage.order = order;
      bool keepsFastest = order.empty() || order.front() == given.order.front();
      // In another order, a vector that runs over the end of a row falls apart.
      bool keepsRows =
          order == given.order ||
          (problem.shape[order.front()] + given.rowPadding) % chunk == 0;
      if (keepsFastest ? keepsRows : space.changesFastest && chunk == 1)
        families.emplace(family.bound, family);
    }
  }
  return families;
}

/// Counts `patterns` under `layout`, and keeps it if the buffer can have it.
void LayoutSearch::propose(const Layout &layout,
                           const SearchProblem &patterns) {
  if (llvm::any_of(found.layouts, [&](const Proposal &known) {
        return known.layout.isEquivalentTo(layout);
      }))
    return;
  Proposal proposal{layout, patterns.minChunk};
  for (const Pattern &pattern : patterns.patterns) {
    RequestCost own = patterns.model.getCost(getPhysicalRequest(
        pattern.request, patterns.elementBytes,
        [&](int64_t offset) { return layout.apply(offset); }));
    proposal.requests += pattern.weight;
    proposal.wavefronts += pattern.weight * own.wavefronts;
    proposal.ideal += pattern.weight * own.ideal;
    if (pattern.isRandom)
      proposal.randomWavefronts += pattern.weight * own.wavefronts;
  }
  proposal.cost = cost(proposal);
  if (std::isinf(proposal.cost))
    return;
  auto getRank = [](const Proposal &each) {
    return std::pair(each.cost, each.layout.getExtraElements());
  };
  found.layouts.insert(llvm::partition_point(found.layouts,
                                             [&](const Proposal &known) {
                                               return getRank(known) <=
                                                      getRank(proposal);
                                             }),
                       proposal);
  if (int64_t extra = layout.getExtraElements();
      !space.isExhaustive && extra <= space.extraElements) {
    if (extra)
      leastPadded = std::min(leastPadded, proposal.cost * (1 + kModelError));
    else
      leastUnpadded = std::min(leastUnpadded, proposal.cost);
  }
}

/// Hands the best swizzles of `stored` to `add`. Returns the best simple one.
std::optional<SearchResult>
LayoutSearch::addSwizzles(const StoredProblem &stored,
                          const QuickCounter &counter, bool isWidest,
                          llvm::function_ref<void(const Layout &)> add) {
  std::vector<SearchResult> best = findSwizzles(
      stored, counter, space.swizzles, stored.isPlain(),
      [&](const Layout &layout) {
        return (isWidest || layout.getChunk() == stored.minChunk) &&
               layout.getExtraElements() <= space.extraElements;
      });
  double fewest = std::numeric_limits<double>::infinity();
  for (const SearchResult &result : best) {
    add(result.layout);
    if (!result.layout.getExtraElements())
      fewest = std::min(fewest, result.wavefronts);
  }
  llvm::for_each(findPanels(stored, counter), add);
  auto simple = best.empty() ? std::nullopt : std::optional(best.front());
  if (fewest <= counter.getIdeal() || !stored.isPlain())
    return simple;

  int64_t work = space.solverWork;
  for (const SearchResult &start : best) {
    if (fewest <= counter.getIdeal() || !Seams(start.layout).isLinear)
      continue;
    if (SearchResult improved = improveXorMap(stored, counter, start, work);
        improved.wavefronts < fewest) {
      add(improved.layout);
      fewest = improved.wavefronts;
    }
  }

  // The solver avoids maps that could move an element out of the shape. Whole
  // rows of banks give it more freedom, and its map may fit all the same.
  SearchProblem rounded = stored;
  rounded.shape = {static_cast<int64_t>(llvm::alignTo(
      llvm::product_of(stored.shape), kBankRowBytes / stored.elementBytes))};
  for (const SearchProblem *each :
       {&std::as_const(rounded), static_cast<const SearchProblem *>(&stored)}) {
    XorSolution solved = solveXorMap(*each, space.solverWork);
    found.isCutShort |= solved.isCutShort;
    auto layout =
        llvm::expectedToOptional(Layout::get(stored.shape, solved.map));
    if (layout)
      add(*layout);
    if (layout && !layout->getExtraElements())
      break;
  }
  return simple;
}

void LayoutSearch::explore(const Family &family) {
  StoredProblem stored(getPatterns(family, space.samplePatterns),
                       family.storage);
  SearchProblem counted = getPatterns(
      family, llvm::SaturatingMultiply(space.samplePatterns, kCountedShare));
  QuickCounter counter(stored);
  auto add = [&](const Layout &layout) {
    if (std::optional<Layout> original = stored.getOriginal(layout))
      propose(*original, counted);
  };
  // Splitting an access is no choice of its own: only a layout does it.
  auto addIfOwn = [&](const Layout &layout) {
    bool keepsFastest = family.storage.order.empty() ||
                        family.storage.order[0] == space.storage.order[0];
    if (family.isWidest || !keepsFastest || layout.getChunk() <= family.chunk)
      add(layout);
  };
  Layout plain = Layout::getIdentity(stored.shape);
  addIfOwn(plain);
  if (counter.count(plain) <= counter.getIdeal())
    return;

  std::optional<SearchResult> swizzle;
  std::optional<int64_t> row = stored.getPaddedRow();
  if (space.hasSwizzles && !row && family.bound < leastUnpadded)
    swizzle = addSwizzles(stored, counter, family.isWidest, addIfOwn);
  if (!space.maxGaps || family.bound >= leastPadded)
    return;

  llvm::SmallVector<int64_t> intervals(space.intervals);
  if (intervals.empty())
    intervals = listIntervals(stored);
  llvm::erase_if(intervals,
                 [&](int64_t interval) { return row && interval % *row; });
  // Returns whether a layout needs more elements than the space allows.
  auto addGaps = [&](const Layout &start, GapLimits limits) {
    bool exceeds = false;
    for (const SearchResult &result :
         findGaps(stored, counter, start, limits)) {
      addIfOwn(result.layout);
      exceeds |= result.layout.getExtraElements() > space.extraElements;
    }
    return exceeds;
  };
  if (addGaps(plain, {intervals, space.maxGaps, INT64_MAX}) &&
      space.extraElements)
    addGaps(plain, {intervals, space.maxGaps, space.extraElements});
  if (space.padsSwizzles && swizzle && swizzle->wavefronts > counter.getIdeal())
    addGaps(swizzle->layout, {intervals, 1, INT64_MAX});
}

Proposals LayoutSearch::run() {
  for (const auto &[bound, family] : listFamilies())
    if (bound < leastUnpadded || (space.maxGaps && bound < leastPadded))
      explore(family);
  return std::move(found);
}

Proposals searchLayouts(const SearchProblem &problem, const SearchSpace &space,
                        LayoutCost cost) {
  return LayoutSearch(problem, space, cost).run();
}

} // namespace mlir::swz
