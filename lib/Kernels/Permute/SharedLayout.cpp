//===- SharedLayout.cpp - The layout of a staged tile ---------------------===//

#include "Kernels/Permute/Offsets.h"
#include "Kernels/Permute/Planner.h"
#include "Layout/Hardware.h"
#include "Search/Counting.h"
#include "Search/LayoutSearch.h"

#include <cmath>

namespace mlir::swz::permute {

/// Adds the requests to shared memory that a few warps make for `side`.
static void addRequests(SearchProblem &problem, const BlockTile &tile,
                        const TileSide &side) {
  constexpr int64_t kSampledWarps = 3;
  const PermuteGeometry &g = tile.g;
  bool isInput = &side == &g.in;
  int64_t width = !isInput ? g.getGatherWidth() : g.scatters ? 1 : side.width;
  int64_t units = side.width / (isInput ? width : g.unit);
  // Units that are evenly spaced have the same conflicts under a padding, and
  // nearly so under a swizzle. So fewer of them are enough.
  int64_t sampled = std::min<int64_t>(units, g.isRegular ? 2 : 4);
  int64_t warps = llvm::divideCeilSigned(side.activeThreads, kWarpLanes);
  for (int64_t sample = 0; sample < kSampledWarps && side.steps; ++sample) {
    std::vector<WarpRequest> requests(
        sampled, {isInput ? AccessKind::Store : AccessKind::Load,
                  width * problem.elementBytes});
    int64_t warp = sample * warps / kSampledWarps;
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      ThreadWalk walk(tile, side, warp * kWarpLanes + lane);
      ThreadWalk::Vector vector = walk.get(sample * side.steps / kSampledWarps);
      if (!vector.exists().is(1))
        continue;
      for (auto [index, request] : llvm::enumerate(requests)) {
        int64_t unit = static_cast<int64_t>(index) * (units - 1) /
                       std::max<int64_t>(sampled - 1, 1);
        Int offset = isInput ? vector.sourceOffsets[0] + unit * g.getSpacing()
                             : vector.sourceOffsets[unit];
        request.mask |= 1U << lane;
        request.offsets[lane] =
            offset.getConstant().value_or(0) * problem.elementBytes;
      }
    }
    for (const WarpRequest &request : requests)
      if (request.mask)
        problem.patterns.push_back(
            {request, static_cast<double>(side.steps * units) /
                          static_cast<double>(sampled)});
  }
}

/// The requests of the first block, with a long, odd extent for each dynamic
/// one.
static SearchProblem getRequests(const PermuteGeometry &g) {
  BlockTile tile(g, 0, [](const Size &size) {
    constexpr int64_t kOddExtent = 1001;
    return Int(size.factor) * (size.isStatic() ? 1 : kOddExtent);
  });
  SearchProblem problem{{g.sharedElements}, g.problem->sourceBytes, g.in.width};
  addRequests(problem, tile, g.in);
  addRequests(problem, tile, g.out);
  return problem;
}

static double getRatio(double wavefronts, double ideal) {
  return std::max(wavefronts / std::max(ideal, 1.0), 1.0);
}

static double countPlainConflicts(const SearchProblem &requests) {
  return getRatio(
      countWavefronts(requests, [](int64_t offset) { return offset; }),
      countIdealWavefronts(requests));
}

double countConflicts(const PermuteGeometry &g) {
  if (g.method != PermuteMethod::Staged)
    return 1;
  SearchProblem requests = getRequests(g);
  Layout layout = g.getSharedLayout();
  return getRatio(
      countWavefronts(requests,
                      [&](int64_t offset) { return layout.apply(offset); }),
      countIdealWavefronts(requests));
}

/// Replaces `best` if `settings` are better under some padding.
static void choosePadding(CostedPlan &best, PlanSettings settings) {
  const PermuteProblem &problem = *best.geometry.problem;
  PermuteGeometry g(problem, settings);
  SearchProblem requests = getRequests(g);
  double least = countPlainConflicts(requests);
  if (CostedPlan plan(g, least); plan.cost.total < best.cost.total)
    best = std::move(plan);
  if (least <= 1 || g.in.rows.empty() || g.scatters)
    return;

  // Each vector of padding moves an offset by the same distance, so two sets of
  // requests give those of every padding. That fails only if the padding parts
  // two axes, and so changes which thread takes which vector.
  settings.padding = 1;
  PermuteGeometry wider(problem, settings);
  const SearchProblem plain = requests, padded = getRequests(wider);
  bool isLinear = wider.getPeriod() == g.getPeriod() &&
                  padded.patterns.size() == plain.patterns.size();
  constexpr int64_t kPaddings = 8;
  for (; settings.padding < kPaddings && least > 1; ++settings.padding) {
    if (!isLinear)
      requests = getRequests({problem, settings});
    else
      for (auto [own, from, to] :
           llvm::zip_equal(requests.patterns, plain.patterns, padded.patterns))
        for (unsigned lane = 0; lane < kWarpLanes; ++lane)
          own.request.offsets[lane] +=
              to.request.offsets[lane] - from.request.offsets[lane];
    double conflicts = countPlainConflicts(requests);
    if (conflicts >= least)
      continue;
    least = conflicts;
    CostedPlan plan({problem, settings}, conflicts);
    if (plan.work.sharedBytes <= kMaxStaticSharedBytes &&
        plan.cost.total < best.cost.total)
      best = std::move(plan);
  }
}

/// Replaces `best` if `settings` are better under some swizzle.
static void chooseSwizzle(CostedPlan &best, const PlanSettings &settings,
                          double rival) {
  PermuteGeometry g(*best.geometry.problem, settings);
  g.encoding = XorMap();
  // The search is slow, so it runs only where a layout with no conflicts would
  // make this plan the best.
  if (double least = CostedPlan(g).cost.total;
      g.scatters || least >= best.cost.total || least > rival)
    return;
  SearchSpace space{{{0}}};
  space.toBeat = best.cost.total;
  // Kernels are generated just in time, so the solver gets a small budget.
  space.solverWork = kSolverWork / 32;
  auto apply = [&](const Proposal &proposal) {
    g.encoding = proposal.layout.getXorMap();
    return CostedPlan(g, getRatio(proposal.wavefronts, proposal.ideal));
  };
  Proposals found =
      searchLayouts(getRequests(g), space, [&](const Proposal &proposal) {
        return apply(proposal).cost.total;
      });
  for (const Proposal &proposal : found.layouts)
    if (!proposal.layout.getExtraElements() && proposal.cost < best.cost.total)
      best = apply(proposal);
}

void chooseSharedLayout(CostedPlan &plan, double rival) {
  const PermuteGeometry given = plan.geometry;
  plan.cost.total = INFINITY;

  // With each value of `lanesAlong`, a warp writes whole cache lines, or reads
  // whole sectors.
  const TileSide &side = given.scatters ? given.in : given.out;
  int64_t fewest =
      given.scatters ? kSectorBytes / (side.width * given.problem->sourceBytes)
                     : kLineBytes / (side.width * given.problem->targetBytes);
  SmallVector<PlanSettings, 3> shapes{given};
  for (int64_t lanes = kWarpLanes / 2; lanes >= fewest; lanes /= 2)
    if (lanes < side.vectors && !side.rows.empty())
      shapes.emplace_back(given).lanesAlong = lanes;

  for (const PlanSettings &settings : shapes)
    choosePadding(plan, settings);
  for (const PlanSettings &settings : shapes)
    chooseSwizzle(plan, settings, rival);
}

} // namespace mlir::swz::permute
