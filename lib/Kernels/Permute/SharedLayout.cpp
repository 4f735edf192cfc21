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
  int64_t units = isInput ? 1 : side.width / g.unit;
  // If `isRegular`, all units of a vector have the same conflicts under a
  // padding, and nearly so under a swizzle. So two of them are enough.
  int64_t sampled = g.isRegular ? std::min<int64_t>(units, 2) : units;
  int64_t warps = llvm::divideCeilSigned(side.activeThreads, kWarpLanes);
  for (int64_t sample = 0; sample < kSampledWarps && side.steps; ++sample) {
    std::vector<WarpRequest> requests(
        sampled,
        {isInput ? AccessKind::Store : AccessKind::Load,
         (isInput ? side.width : g.getGatherWidth()) * problem.elementBytes});
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      ThreadWalk walk(tile, side, sample % warps * kWarpLanes + lane);
      ThreadWalk::Vector vector = walk.get(sample % side.steps);
      if (!vector.exists().is(1))
        continue;
      for (auto [index, request] : llvm::enumerate(requests)) {
        request.mask |= 1U << lane;
        request.offsets[lane] =
            vector
                .sourceOffsets[index * (units - 1) /
                               std::max<int64_t>(sampled - 1, 1)]
                .getConstant()
                .value_or(0) *
            problem.elementBytes;
      }
    }
    for (const WarpRequest &request : requests)
      if (request.mask)
        problem.patterns.push_back(
            {request, static_cast<double>(side.steps * units) /
                          static_cast<double>(sampled)});
  }
}

/// The requests of the first block, with a typical extent for each dynamic one.
static SearchProblem getRequests(const PermuteGeometry &g) {
  BlockTile tile(g, 0, [](const Size &size) {
    constexpr int64_t kTypicalExtent = 1024;
    return Int(size.factor) * (size.isStatic() ? 1 : kTypicalExtent);
  });
  SearchProblem problem{{g.sharedElements}, g.problem->sourceBytes, g.in.width};
  addRequests(problem, tile, g.in);
  addRequests(problem, tile, g.out);
  return problem;
}

void chooseSharedLayout(CostedPlan &plan, double rival) {
  const PermuteProblem &problem = *plan.geometry.problem;
  const PermuteGeometry given = plan.geometry;
  plan.cost.total = INFINITY;
  auto isBetter = [&](const PermuteCost &cost) {
    return cost.total < plan.cost.total;
  };
  auto estimateWith = [](const PermuteGeometry &g, double wavefronts,
                         double ideal) {
    return estimate(g, std::max(wavefronts / std::max(ideal, 1.0), 1.0));
  };

  // With each of these values of `lanesAlong`, a warp writes whole cache lines.
  int64_t line = kBankRowBytes / (given.storeWidth * problem.targetBytes);
  SmallVector<PlanSettings, 3> shapes;
  for (int64_t lanes : {int64_t{0}, 2 * line, line})
    if (!lanes || (lanes < std::min<int64_t>(given.out.vectors, kWarpLanes) &&
                   !given.out.rows.empty()))
      shapes.emplace_back(given).lanesAlong = lanes;

  constexpr int64_t kPaddings = 4;
  for (PlanSettings settings : shapes)
    for (; settings.padding < (given.in.rows.empty() ? 1 : kPaddings);
         ++settings.padding) {
      PermuteGeometry g(problem, settings);
      if (g.padding &&
          g.sharedElements * problem.sourceBytes > kMaxStaticSharedBytes)
        break;
      SearchProblem requests = getRequests(g);
      double ideal = countIdealWavefronts(requests);
      double wavefronts =
          countWavefronts(requests, [](int64_t offset) { return offset; });
      if (PermuteCost cost = estimateWith(g, wavefronts, ideal); isBetter(cost))
        plan = {g, cost};
      if (wavefronts <= ideal)
        break;
    }

  // The search for a swizzle is slow, so it runs only where a conflict-free
  // layout would make this plan the best.
  for (const PlanSettings &settings : shapes) {
    PermuteGeometry g(problem, settings);
    g.encoding = XorMap();
    if (PermuteCost least = estimate(g);
        !isBetter(least) || least.total > rival)
      continue;
    SearchProblem requests = getRequests(g);
    SearchSpace space{{{0}}};
    space.toBeat = plan.cost.total;
    // Kernels are generated just in time, so the solver gets a small budget.
    space.solverWork = kSolverWork / 32;
    Proposals found =
        searchLayouts(requests, space, [&](const Proposal &proposal) {
          g.encoding = proposal.layout.getXorMap();
          return estimateWith(g, proposal.wavefronts, proposal.ideal).total;
        });
    for (const Proposal &proposal : found.layouts)
      if (!proposal.layout.getExtraElements() &&
          proposal.cost < plan.cost.total) {
        g.encoding = proposal.layout.getXorMap();
        plan = {g, estimateWith(g, proposal.wavefronts, proposal.ideal)};
        break;
      }
  }
}

} // namespace mlir::swz::permute
