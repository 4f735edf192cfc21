//===- SharedLayout.cpp - The layout of a staged tile ---------------------===//

#include "Kernels/Permute/Places.h"
#include "Kernels/Permute/Planner.h"
#include "Layout/Hardware.h"
#include "Search/Cost.h"

namespace mlir::swz {

/// Adds the requests to shared memory that a few warps make for `side`.
static void addRequests(SearchProblem &problem, const TilePlace &place,
                        const TileSide &side) {
  constexpr int64_t kSampledWarps = 3;
  const PermuteGeometry &g = place.g;
  bool isInput = &side == &g.in;
  int64_t units = isInput ? 1 : side.width / g.unit;
  // Regular units conflict alike under a padding, and nearly so under a
  // swizzle.
  int64_t sampled = g.isRegular ? std::min<int64_t>(units, 2) : units;
  int64_t warps = llvm::divideCeilSigned(side.activeThreads, kWarpLanes);
  for (int64_t sample = 0; sample < kSampledWarps && side.steps; ++sample) {
    std::vector<WarpRequest> requests(
        sampled, {isInput ? AccessKind::Store : AccessKind::Load,
                  (isInput ? side.width : g.unit) * problem.elementBytes});
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      Walk walk(place, side, sample % warps * kWarpLanes + lane);
      Walk::Vector vector = walk.get(sample % side.steps);
      if (!vector.exists.is(1))
        continue;
      SmallVector<Int> offsets =
          isInput ? SmallVector<Int>{vector.row + vector.position}
                  : walk.getSources(vector);
      for (auto [index, request] : llvm::enumerate(requests)) {
        request.mask |= 1U << lane;
        request.offsets[lane] =
            offsets[index * (units - 1) / std::max<int64_t>(sampled - 1, 1)]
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
  TilePlace place(g, 0, [](const Size &size) {
    constexpr int64_t kTypicalExtent = 1024;
    return Int(size.factor) * (size.isStatic() ? 1 : kTypicalExtent);
  });
  SearchProblem problem{{g.sharedElements}, g.problem->sourceBytes, g.in.width};
  addRequests(problem, place, g.in);
  addRequests(problem, place, g.out);
  return problem;
}

void chooseSharedLayout(CostedPlan &plan) {
  const PermuteProblem &problem = *plan.geometry.problem;
  PermuteChoice choice = plan.geometry;
  if (!choice.isStaged)
    return;
  int64_t vectors = plan.geometry.out.vectors;
  int64_t line = kBankRowBytes / (choice.storeWidth * problem.targetBytes);
  constexpr int64_t kPaddings = 4;
  int64_t paddings = plan.geometry.in.rows.empty() ? 1 : kPaddings;
  std::optional<CostedPlan> best;
  auto consider = [&](const PermuteGeometry &g, double conflicts) {
    PermuteCost cost = estimate(g, conflicts);
    // Conflicts that instructions seem to hide still break a tie.
    auto rank = [](const PermuteCost &own) {
      return std::pair(own.getTotal(), own.wavefronts);
    };
    if (!best || rank(cost) < rank(best->cost))
      best = {g, cost};
  };
  // A warp still writes whole cache lines.
  for (int64_t lanes : {int64_t{0}, line, 2 * line}) {
    if (lanes && (lanes >= vectors || lanes >= kWarpLanes ||
                  plan.geometry.out.rows.empty()))
      continue;
    choice.lanesAlong = lanes;
    for (choice.padding = 0; choice.padding < paddings; ++choice.padding) {
      choice.encoding.reset();
      PermuteGeometry g(problem, choice);
      if (choice.padding &&
          g.sharedElements * problem.sourceBytes > kMaxStaticSharedBytes)
        break;
      SearchProblem requests = getRequests(g);
      double ideal = std::max(countIdealWavefronts(requests), 1.0);
      double plain =
          countWavefronts(requests, Layout::getIdentity(requests.shape));
      consider(g, std::max(plain / ideal, 1.0));
      if (plain <= ideal)
        break;
      if (choice.padding)
        continue;
      if (std::optional<SearchResult> found =
              llvm::expectedToOptional(findBestLayout(requests))) {
        g.encoding = found->layout.getEncoding();
        consider(g, found->wavefronts / ideal);
      }
    }
  }
  if (best)
    plan = *best;
}

} // namespace mlir::swz
