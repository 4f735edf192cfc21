//===- Planner.cpp - The cheapest way to permute --------------------------===//

#include "Kernels/Permute/Planner.h"

#include "Kernels/Transpose/Methods.h"
#include "Layout/Hardware.h"
#include "Support/Failure.h"

#include <cmath>
#include <numeric>
#include <set>

using llvm::Error;

namespace mlir::swz {

using Tile = SmallVector<int64_t>;

/// Steps are unrolled, and each holds its vector in registers.
static constexpr int64_t kMaxSteps = 32, kMaxLoadedBytes = 80;

/// Makes `tile` span about `wanted` elements along the axes of `order`.
static void grow(Tile &tile, const PermuteProblem &problem,
                 ArrayRef<unsigned> order, int64_t wanted, int64_t bytes) {
  int64_t inner = 1;
  for (unsigned axis : order) {
    const Size &extent = problem.axes[axis].extent;
    int64_t side = ceilDiv(wanted, inner);
    if (side <= 1)
      return;
    // Equal parts leave the least empty, and whole sectors suit both arrays.
    int64_t sector = kSectorBytes / bytes,
            step = sector / std::gcd(sector, inner);
    if (extent.isStatic())
      side = ceilDiv(extent.factor,
                     std::max<int64_t>((extent.factor + side / 2) / side, 1));
    if (step <= 2 * side)
      side = roundUp(side, step);
    if (extent.isStatic())
      side = std::min(side, extent.factor);
    tile[axis] = std::max(tile[axis], side);
    if (!(extent == tile[axis]))
      return;
    inner *= tile[axis];
  }
}

static std::set<Tile> listTiles(const PermuteProblem &problem) {
  auto outputOrder = llvm::to_vector(llvm::seq<unsigned>(problem.axes.size()));
  int64_t bytes = std::max(problem.sourceBytes, problem.targetBytes);
  constexpr int64_t kLargestTile = 32 << 10;
  std::set<Tile> tiles;
  for (int64_t read = kSectorBytes; read <= kLargestTile; read *= 2)
    for (int64_t written = kSectorBytes; written <= kLargestTile;
         written *= 2) {
      Tile tile(problem.axes.size(), 1);
      grow(tile, problem, problem.inputOrder, read / bytes,
           problem.sourceBytes);
      grow(tile, problem, outputOrder, written / bytes, problem.targetBytes);
      if (llvm::product_of(tile) * bytes <= kLargestTile + kLargestTile / 4)
        tiles.insert(tile);
    }
  return tiles;
}

static llvm::Expected<Tile> readTile(const PermuteProblem &problem) {
  constexpr int64_t kMaxElements = 1 << 17;
  Tile tile(problem.axes.size());
  if (problem.tile.size() != tile.size())
    return fail("the tile needs an extent for each of the {0} axes that remain "
                "once neighbours are merged",
                tile.size());
  int64_t elements = 1;
  for (auto [axis, side] :
       llvm::zip(problem.inputOrder, llvm::reverse(problem.tile))) {
    const Size &extent = problem.axes[axis].extent;
    tile[axis] = extent.isStatic() ? std::min(side, extent.factor) : side;
    if (side < 1 || tile[axis] > kMaxElements / elements)
      return fail("a tile has 1 to {0} elements", kMaxElements);
    elements *= tile[axis];
  }
  return tile;
}

static bool isFeasible(const PermuteGeometry &g, const PermuteCost &cost) {
  const PermuteProblem &problem = *g.problem;
  // Past five vectors, ptxas no longer keeps all of a thread's loads in flight.
  int64_t loaded =
      g.isStaged
          ? g.in.steps * std::max(g.in.width * problem.sourceBytes, kBankBytes)
          : g.out.steps * (g.out.width / g.unit) *
                std::max(g.unit * problem.sourceBytes, kBankBytes);
  return g.out.steps <= kMaxSteps && g.in.steps <= kMaxSteps &&
         (loaded <= kMaxLoadedBytes || !problem.tile.empty()) &&
         g.sharedElements * problem.sourceBytes <= kMaxStaticSharedBytes &&
         (cost.blocks <= INT32_MAX || !problem.elements.isStatic());
}

/// Adds the best way to move `tile` with and without shared memory.
static void addPlans(std::vector<CostedPlan> &plans,
                     const PermuteProblem &problem, const Tile &tile) {
  int64_t widestLoad =
      std::min(problem.alignment, kMaxAccessBytes) / problem.sourceBytes;
  int64_t widestStore =
      std::min(problem.outputAlignment, kMaxAccessBytes) / problem.targetBytes;
  bool hasRuns = problem.axes[problem.inputOrder.front()].inStride == 1;
  SmallVector<int64_t> blockSizes{64, 128, 256, 512};
  if (problem.threads)
    blockSizes = {problem.threads};

  for (bool isStaged : {false, true}) {
    if (problem.method ==
            (isStaged ? PermuteMethod::Direct : PermuteMethod::Staged) ||
        (isStaged && !hasRuns))
      continue;
    PermuteGeometry probe(problem, {tile, isStaged, kWarpLanes});
    std::optional<CostedPlan> best;
    auto consider = [&](const PermuteChoice &choice) {
      PermuteGeometry g(problem, choice);
      // Warps that would have nothing to do are not launched.
      if (!problem.threads)
        g.threads = roundUp(std::max(g.in.activeThreads, g.out.activeThreads),
                            kWarpLanes);
      PermuteCost cost = estimate(g);
      if (isFeasible(g, cost) &&
          (!best || cost.getTotal() < best->cost.getTotal()))
        best = {std::move(g), cost};
    };
    std::set<int64_t> loadWidths{widestLoad};
    if (isStaged)
      loadWidths.insert(std::min(widestLoad, probe.in.alignment));
    for (int64_t loadWidth : loadWidths)
      for (int64_t width = widestStore; width >= 1; width /= 2) {
        if (problem.storeBytes
                ? width * problem.targetBytes != problem.storeBytes
                : 2 * width <= std::min(probe.out.alignment, widestStore / 2))
          continue;
        for (int64_t threads : blockSizes)
          consider({tile, isStaged, threads, loadWidth, width});
      }
    if (best)
      plans.push_back(std::move(*best));
  }
}

static Error checkChoices(const PermuteProblem &problem) {
  if (problem.threads < 0 || problem.threads > kMaxBlockThreads ||
      problem.threads % kWarpLanes)
    return fail("threads must be a multiple of 32, up to 1024");
  int64_t bytes = problem.storeBytes;
  int64_t most = std::min(problem.outputAlignment, kMaxAccessBytes);
  if (bytes && (bytes < problem.targetBytes || bytes > most ||
                !llvm::isPowerOf2_64(bytes)))
    return fail("a thread stores a power of two of bytes, here {0} to {1}",
                problem.targetBytes, most);
  if (problem.method == PermuteMethod::Staged &&
      !(problem.axes[problem.inputOrder.front()].inStride == 1))
    return fail("only an input with an axis of stride 1 can be staged");
  return Error::success();
}

llvm::Expected<std::vector<CostedPlan>> findPlans(const PermuteProblem &problem,
                                                  size_t count) {
  if (Error error = checkChoices(problem))
    return error;
  std::vector<CostedPlan> plans;
  if (problem.tile.empty()) {
    for (const Tile &tile : listTiles(problem))
      addPlans(plans, problem, tile);
  } else {
    llvm::Expected<Tile> tile = readTile(problem);
    if (!tile)
      return tile.takeError();
    addPlans(plans, problem, *tile);
  }
  if (plans.empty())
    return fail("no such kernel fits: a block has at most {0} bytes of shared "
                "memory, a thread {1} steps, and a grid 2^31 - 1 blocks",
                kMaxStaticSharedBytes, kMaxSteps);

  auto keepBest = [&](size_t kept) {
    llvm::sort(plans, [](const CostedPlan &a, const CostedPlan &b) {
      return std::tuple(a.cost.getTotal(), a.geometry.tile,
                        a.geometry.isStaged) < std::tuple(b.cost.getTotal(),
                                                          b.geometry.tile,
                                                          b.geometry.isStaged);
    });
    plans.erase(plans.begin() +
                    static_cast<ptrdiff_t>(std::min(kept, plans.size())),
                plans.end());
  };
  // Conflicts take longer to count, so only the best few are asked for theirs.
  constexpr size_t kFinalists = 4;
  keepBest(std::max(count, kFinalists));
  double rival = INFINITY;
  for (CostedPlan &plan : plans) {
    chooseSharedLayout(plan, rival);
    if (count == 1)
      rival = std::min(rival, plan.cost.getTotal());
  }
  keepBest(count);
  return plans;
}

} // namespace mlir::swz
