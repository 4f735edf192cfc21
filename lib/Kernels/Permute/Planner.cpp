//===- Planner.cpp - The cheapest way to permute --------------------------===//

#include "Kernels/Permute/Planner.h"

#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Tiles.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

#include <cmath>

using llvm::Error;

namespace mlir::swz::permute {

using Method = PermuteMethod;
using Plans = std::vector<CostedPlan>;

/// Limits on a thread's steps, which are unrolled. The second is for a tile
/// that the user gives.
static constexpr int64_t kMaxSteps = 32, kMaxGivenSteps = 2048;

/// How many tiles go on to the second round, and staged plans to the third.
static constexpr size_t kGoodTiles = 48, kLayouts = 20;

static int64_t getWidestLoad(const PermuteProblem &problem) {
  return std::min(problem.alignment, kMaxAccessBytes) / problem.sourceBytes;
}

static int64_t getWidestStore(const PermuteProblem &problem) {
  return std::min(problem.outputAlignment, kMaxAccessBytes) /
         problem.targetBytes;
}

/// Sorts `plans` by cost. Plans of equal cost keep their order.
static void sortByCost(Plans &plans) {
  std::vector<std::pair<double, size_t>> keys;
  for (auto [index, plan] : llvm::enumerate(plans))
    keys.emplace_back(plan.cost.total, index);
  llvm::sort(keys);
  Plans sorted;
  sorted.reserve(plans.size());
  for (size_t index : llvm::make_second_range(keys))
    sorted.push_back(std::move(plans[index]));
  plans = std::move(sorted);
}

/// Picks the order in which blocks take tiles: the output's, the input's, or
/// one that starts with an axis of each.
static void chooseOrder(CostedPlan &plan) {
  PermuteGeometry g = plan.geometry;
  auto isCut = [&](unsigned axis) { return countTiles(g, axis) > 1; };
  auto out = llvm::filter_to_vector(llvm::seq<unsigned>(g.tile.size()), isCut);
  auto in = llvm::filter_to_vector(g.problem->inputOrder, isCut);
  if (g.problem->bandHeight || in == out)
    return;
  auto consider = [&](ArrayRef<unsigned> first) {
    SetVector<unsigned> order(first.begin(), first.end());
    order.insert_range(llvm::seq<unsigned>(g.tile.size()));
    g.order.assign(order.begin(), order.end());
    if (PermuteCost cost = estimate(g); cost.total < plan.cost.total)
      plan = {g, cost};
  };
  consider(in);
  if (out.size() > 2) {
    consider({out[0], in[0]});
    consider({in[0], out[0]});
  }
}

/// A plan for `tile` with typical settings, by which tiles can be compared.
static CostedPlan guessPlan(const PermuteProblem &problem, const Sides &tile,
                            Method method) {
  constexpr int64_t kBytesPerThread = 32, kNarrowStore = 4;
  int64_t threads = std::clamp<int64_t>(
      roundUp(llvm::product_of(tile) * problem.sourceBytes / kBytesPerThread,
              kWarpLanes),
      kWarpLanes, kMaxBlockThreads);
  PlanSettings settings{tile, method, threads, getWidestLoad(problem),
                        getWidestStore(problem)};
  // For a transpose, a band height of 1 means the order of the input.
  if (problem.bandHeight == 1)
    settings.order = problem.inputOrder;
  else
    settings.band = problem.bandHeight;
  PermuteGeometry g(problem, settings);
  if (!g.isRegular || !g.out.isAligned())
    settings.storeWidth = std::min(settings.storeWidth, kNarrowStore);
  settings.hasHalo = g.canHaveHalo();
  if (method == Method::Direct)
    settings.transposedRows = std::min(g.getMaxTransposedRows(), kNarrowStore);
  if (method == Method::Blocks)
    settings.storeWidth = settings.loadWidth;
  g = {problem, settings};
  return {g, estimate(g)};
}

static bool isFeasible(const PermuteGeometry &g, const Workload &work) {
  const PermuteProblem &problem = *g.problem;
  if (work.blocks > INT32_MAX && problem.elements.isStatic())
    return false;
  int64_t steps = g.method == Method::Blocks
                      ? 0
                      : std::max({g.in.steps, g.out.steps, g.ends.steps});
  if (!problem.tile.empty())
    return steps <= kMaxGivenSteps && work.sharedBytes <= kMaxSharedBytes;
  // Every GPU gives a block this much shared memory, and this many registers.
  constexpr int64_t kSharedBytes = 64 << 10, kRegisters = 64 << 10;
  if (g.method == Method::Blocks)
    return work.sharedBytes <= kSharedBytes &&
           (problem.threads || work.registers * g.threads <= kRegisters);
  return steps <= kMaxSteps && work.roundTrips == 1 &&
         work.sharedBytes <= kMaxStaticSharedBytes;
}

static SmallVector<int64_t> listBlockSizes(const PermuteGeometry &g) {
  if (g.problem->threads)
    return {g.problem->threads};
  // Among these sizes, 672 is the largest of which three blocks fit on a
  // multiprocessor.
  if (g.method != Method::Blocks)
    return {64, 128, 256, 384, 512, 672, 1024};
  // A thread for each square, or two. For aligned rows of 1-byte elements, the
  // second is not worth the registers that it takes.
  int64_t loaders = roundUp(g.countSquares(), kWarpLanes);
  SmallVector<int64_t> sizes{std::min(loaders, kMaxBlockThreads)};
  if (g.problem->sourceBytes > 1 || !g.out.isAligned())
    sizes.push_back(std::min(2 * loaders, kMaxBlockThreads));
  return sizes;
}

/// The ways to load and store the tile of `guess`, with stores of `width`.
static std::vector<PlanSettings> listSettings(const PermuteGeometry &guess,
                                              int64_t width) {
  const PermuteProblem &problem = *guess.problem;
  if (guess.method == Method::Blocks)
    return {guess};
  std::set<int64_t> loadWidths{guess.loadWidth};
  if (guess.isStaged())
    loadWidths.insert(std::min(guess.loadWidth, guess.in.alignment));
  std::vector<PlanSettings> all;
  for (int64_t loadWidth : loadWidths) {
    PlanSettings plain = guess;
    plain.loadWidth = loadWidth;
    plain.storeWidth = width;
    plain.hasHalo = false;
    plain.transposedRows = 1;
    PermuteGeometry g(problem, plain);
    for (int64_t rows = 1; rows <= g.getMaxTransposedRows(); rows *= 2)
      all.emplace_back(plain).transposedRows = rows;
    if (g.canHaveHalo())
      all.emplace_back(plain).hasHalo = true;
    if (g.out.alignment * problem.targetBytes < kSectorBytes)
      all.emplace_back(plain).snaps = true;
  }
  return all;
}

static SmallVector<int64_t> listStoreWidths(const PermuteGeometry &guess) {
  const PermuteProblem &problem = *guess.problem;
  if (problem.storeBytes)
    return {problem.storeBytes / problem.targetBytes};
  int64_t widest = getWidestStore(problem);
  SmallVector<int64_t> widths{widest};
  while (guess.method != Method::Blocks && widths.back() > 1 &&
         widths.back() > std::min(guess.out.alignment, widest / 2))
    widths.push_back(widths.back() / 2);
  return widths;
}

/// Calls `visit` with each feasible plan that stores `width` at a time.
static void forEachPlan(const PermuteGeometry &guess, int64_t width,
                        function_ref<void(CostedPlan)> visit) {
  const PermuteProblem &problem = *guess.problem;
  for (PlanSettings &settings : listSettings(guess, width)) {
    int64_t previous = 0;
    for (int64_t threads : listBlockSizes(guess)) {
      settings.threads = threads;
      PermuteGeometry g(problem, settings);
      // Warps that would have nothing to do are not launched.
      settings.threads =
          roundUp(std::max({g.in.activeThreads, g.out.activeThreads,
                            g.ends.activeThreads}),
                  kWarpLanes);
      if (!problem.threads && g.method != Method::Blocks &&
          settings.threads < threads)
        g = {problem, settings};
      if (std::exchange(previous, g.threads) == g.threads)
        continue;
      if (PermuteCost cost = estimate(g); isFeasible(g, cost.work))
        visit({std::move(g), cost});
    }
  }
}

/// Why `method` cannot solve `problem`, or an empty string if it can.
static StringRef findObstacle(const PermuteProblem &problem, Method method) {
  if (method == Method::Staged &&
      !(problem.axes[problem.inputOrder.front()].inStride == 1))
    return "only an input with an axis of stride 1 can be staged";
  if (method != Method::Blocks && method != Method::Tma)
    return "";
  int64_t chunk = kMaxAccessBytes / problem.sourceBytes;
  if (!problem.isTranspose() || problem.axes[1].extent.factor % chunk ||
      getWidestLoad(problem) < chunk || getWidestStore(problem) < chunk)
    return "the method 'blocks' takes only a batch of dense, static matrices, "
           "aligned to 16 bytes and with input rows of a multiple of that, "
           "and no conversion";
  if (problem.storeBytes && problem.storeBytes < kMaxAccessBytes)
    return "the method 'blocks' stores 16 bytes at a time";
  for (auto [axis, side] :
       llvm::zip(problem.inputOrder, llvm::reverse(problem.tile)))
    if (axis < 2
            ? !side || (side % chunk && side < problem.axes[axis].extent.factor)
            : side != 1)
      return "the method 'blocks' needs a tile of one matrix, whose sides are "
             "multiples of 16 bytes";
  return "";
}

Error checkSettings(const PermuteProblem &problem) {
  if (problem.threads < 0 || problem.threads > kMaxBlockThreads ||
      problem.threads % kWarpLanes)
    return fail("threads must be a multiple of 32, up to 1024");
  int64_t bytes = problem.storeBytes;
  int64_t most = std::min(problem.outputAlignment, kMaxAccessBytes);
  if (bytes && (bytes < problem.targetBytes || bytes > most ||
                !llvm::isPowerOf2_64(bytes)))
    return fail("the store width must be a power of two from {0} to {1} bytes",
                problem.targetBytes, most);
  StringRef obstacle = findObstacle(problem, problem.method);
  return obstacle.empty() ? Error::success() : fail("{0}", obstacle);
}

/// A cached input limits a thread to 32 registers. With a whole square of
/// 4-byte elements in them, ptxas waits for the first load before it issues the
/// last. So each thread of the `Blocks` plan `g` then gets half a square.
/// `benchmarks/transpose.py --small` has such inputs.
static void halveCachedSquares(PermuteGeometry &g, const Workload &work) {
  if (!g.problem->threads && g.problem->sourceBytes == kBankBytes &&
      work.limitsRegisters)
    g.threads = listBlockSizes(g).back();
}

/// A guess for each tile and method, best first.
static llvm::Expected<Plans> guessPlans(const PermuteProblem &problem) {
  std::set<Tile> tiles;
  if (problem.tile.empty()) {
    tiles = listTiles(problem);
  } else {
    llvm::Expected<Tile> tile = readTile(problem);
    if (!tile)
      return tile.takeError();
    tiles.insert(*tile);
  }
  Plans guesses;
  for (Method method : {Method::Blocks, Method::Direct, Method::Staged}) {
    if (!problem.allows(method) || !findObstacle(problem, method).empty())
      continue;
    for (const Tile &tile : method == Method::Blocks && problem.tile.empty()
                                ? listBlockTiles(problem)
                                : tiles)
      guesses.push_back(
          guessPlan(problem.join(tile.first, tile.count), tile.sides, method));
  }
  sortByCost(guesses);
  // Only the best guesses try other orders of blocks. Few of the rest would
  // come near the top in any order.
  for (CostedPlan &guess : MutableArrayRef(guesses).take_front(4 * kGoodTiles))
    chooseOrder(guess);
  sortByCost(guesses);
  return guesses;
}

llvm::Expected<Plans> findPlans(const PermuteProblem &problem, size_t count) {
  llvm::Expected<Plans> guesses = guessPlans(problem);
  if (!guesses)
    return guesses.takeError();

  // Conflicts depend most on the width of a store, so each tile's best plan for
  // each width is kept.
  Plans plans;
  size_t tiles = 0;
  for (const CostedPlan &guess : *guesses) {
    size_t before = plans.size();
    for (int64_t width : listStoreWidths(guess.geometry)) {
      size_t own = plans.size();
      forEachPlan(guess.geometry, width, [&](CostedPlan plan) {
        if (plans.size() == own)
          plans.push_back(std::move(plan));
        else if (plan.cost.total < plans.back().cost.total)
          plans.back() = std::move(plan);
      });
    }
    if (plans.size() > before && ++tiles >= std::max(kGoodTiles, count))
      break;
  }
  if (plans.empty())
    return fail("no such kernel fits the limits: {0} bytes of shared memory "
                "for a block, {1} loads or stores for a thread, and 2^31 - 1 "
                "blocks; change the tile or the threads",
                kMaxSharedBytes, kMaxGivenSteps);

  // Counting conflicts is slow, so it is done only for the best few staged
  // plans. The other staged plans are dropped: without their conflicts, their
  // estimates are too low.
  sortByCost(plans);
  Plans finalists;
  size_t layouts = 0;
  for (CostedPlan &plan : plans) {
    double rival =
        finalists.size() < count ? INFINITY : finalists.back().cost.total;
    if (plan.cost.total >= rival)
      break;
    if (plan.geometry.method == Method::Staged) {
      if (++layouts > std::max(count, kLayouts))
        continue;
      chooseSharedLayout(plan, rival);
    }
    if (plan.geometry.method == Method::Blocks)
      halveCachedSquares(plan.geometry, plan.cost.work);
    finalists.push_back(std::move(plan));
    sortByCost(finalists);
    if (finalists.size() > count)
      finalists.pop_back();
  }
  return finalists;
}

} // namespace mlir::swz::permute
