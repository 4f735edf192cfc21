//===- Planner.cpp - The cheapest way to permute --------------------------===//

#include "Kernels/Permute/Planner.h"

#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Tiles.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

#include <cmath>
#include <map>

using llvm::Error;

namespace mlir::swz::permute {

using Method = PermuteMethod;
using Plans = std::vector<CostedPlan>;

/// The caps on a thread's registers that the planner tries.
static constexpr std::array<int64_t, 8> kRegisterCaps{32, 40, 48, 56,
                                                      64, 80, 96, 128};

/// How many tiles go on to the second round, and how many of those also try
/// narrow loads.
static constexpr size_t kGoodTiles = 40, kBestTiles = 16;

/// How many staged plans go on to the third round: in all, and of one kind.
static constexpr size_t kLayouts = 24, kLayoutsOfKind = 8;

CostedPlan::CostedPlan(PermuteGeometry geometry, double conflicts)
    : geometry(std::move(geometry)), work(this->geometry),
      conflicts(conflicts) {
  estimate();
}

void CostedPlan::estimate() {
  cost = geometry.problem->model.estimate(work.count(geometry, conflicts));
}

/// What the conflicts of a plan depend on most.
static std::tuple<int64_t, int64_t, bool> getKind(const PlanSettings &plan) {
  return {plan.loadWidth, plan.storeWidth, plan.scatters};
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
    if (CostedPlan other(g); other.cost.total < plan.cost.total)
      plan = std::move(other);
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
  constexpr int64_t kBytesPerThread = 48, kNarrowStore = 4;
  int64_t threads =
      std::clamp<int64_t>(roundUp(llvm::product_of(tile) * problem.sourceBytes *
                                      problem.step / kBytesPerThread,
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
  return CostedPlan({problem, settings});
}

/// Picks the cap on registers, or none. A cap fixes the occupancy, which ptxas
/// would otherwise choose. Of the caps that give one occupancy, only the
/// largest is tried.
static void chooseRegisters(CostedPlan &plan) {
  CostedPlan other = plan;
  int64_t previous = 0;
  for (int64_t cap : llvm::reverse(kRegisterCaps)) {
    if (cap < plan.work.registers || !fitsRegisters(plan.geometry, cap))
      continue;
    int64_t resident = countResident(plan.geometry, plan.work, cap);
    if (std::exchange(previous, resident) == resident)
      continue;
    other.geometry.registers = cap;
    other.estimate();
    if (other.cost.total < plan.cost.total)
      plan = other;
  }
}

static SmallVector<int64_t> listBlockSizes(const PermuteGeometry &g) {
  if (g.problem->threads)
    return {g.problem->threads};
  // Among these sizes, 672 is the largest of which three blocks fit on a
  // multiprocessor.
  if (g.method != Method::Blocks)
    return {64, 128, 192, 256, 384, 512, 672, 1024};
  // A thread for each square, or two.
  int64_t loaders = roundUp(g.countSquares(), kWarpLanes);
  return {std::min(loaders, kMaxBlockThreads),
          std::min(2 * loaders, kMaxBlockThreads)};
}

/// The ways to load and store the tile of `guess`, with stores of `width`.
/// Loads of one word allow a finer padding, and so fewer conflicts.
static std::vector<PlanSettings> listSettings(const PermuteGeometry &guess,
                                              int64_t width, bool triesWords) {
  const PermuteProblem &problem = *guess.problem;
  if (guess.method == Method::Blocks)
    return {guess};
  std::set<int64_t> loadWidths{guess.loadWidth};
  if (guess.isStaged()) {
    int64_t word = ceilDiv(kBankBytes, problem.sourceBytes);
    loadWidths.insert(
        std::min(guess.loadWidth, std::max(guess.in.alignment, word)));
    if (triesWords && problem.sourceBytes <= kBankBytes)
      loadWidths.insert(std::min(guess.loadWidth, word));
  }
  std::vector<PlanSettings> all;
  for (int64_t loadWidth : loadWidths) {
    PlanSettings plain = guess;
    plain.loadWidth = loadWidth;
    plain.storeWidth = width;
    plain.hasHalo = false;
    plain.transposedRows = 1;
    PermuteGeometry g(problem, plain);
    for (bool scatters : {false, true}) {
      if (scatters && !g.canScatter())
        break;
      plain.scatters = scatters;
      for (int64_t rows = 1; rows <= g.getMaxTransposedRows(); rows *= 2)
        all.emplace_back(plain).transposedRows = rows;
      if (g.canHaveHalo())
        all.emplace_back(plain).hasHalo = true;
      if (g.canSnap())
        all.emplace_back(plain).snaps = true;
    }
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

/// Calls `visit` with each feasible plan for `settings` and some block size.
static void forEachBlockSize(const PermuteGeometry &guess,
                             PlanSettings settings,
                             function_ref<void(CostedPlan)> visit) {
  const PermuteProblem &problem = *guess.problem;
  int64_t previous = 0;
  for (int64_t threads : listBlockSizes(guess)) {
    settings.threads = threads;
    PermuteGeometry g(problem, settings);
    // Warps that would have nothing to do are not launched.
    settings.threads =
        roundUp(std::max({g.in.activeThreads, g.out.activeThreads,
                          g.heads.activeThreads, g.tails.activeThreads}),
                kWarpLanes);
    if (!problem.threads && g.method != Method::Blocks &&
        settings.threads < threads) {
      if (settings.threads == previous)
        continue;
      g = {problem, settings};
    }
    if (std::exchange(previous, g.threads) == g.threads)
      continue;
    if (CostedPlan plan(std::move(g)); isFeasible(plan))
      visit(std::move(plan));
  }
}

/// Adds the best plan of each kind for the tile of `guess` to `plans`.
static void addPlans(Plans &plans, const PermuteGeometry &guess,
                     bool triesWords) {
  size_t first = plans.size();
  auto keep = [&](CostedPlan plan) {
    for (CostedPlan &other : llvm::drop_begin(plans, first))
      if (getKind(other.geometry) == getKind(plan.geometry)) {
        if (plan.cost.total < other.cost.total)
          other = std::move(plan);
        return;
      }
    plans.push_back(std::move(plan));
  };
  for (int64_t width : listStoreWidths(guess))
    for (const PlanSettings &settings : listSettings(guess, width, triesWords))
      forEachBlockSize(guess, settings, keep);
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

/// The one plan that the options of `whole` describe in full.
static llvm::Expected<Plans> readPlan(const PermuteProblem &whole) {
  llvm::Expected<Tile> tile = readTile(whole);
  if (!tile)
    return tile.takeError();
  llvm::Expected<PermuteGeometry> g =
      readDetails(whole.join(tile->first, tile->count),
                  {tile->sides, whole.method, whole.threads, 1,
                   whole.storeBytes / whole.targetBytes});
  if (!g)
    return g.takeError();
  if (!isFeasible(CostedPlan(*g)))
    return failLimits();
  if (!fitsRegisters(*g, g->registers))
    return fail("a block of {0} threads cannot have {1} registers for each",
                g->threads, g->registers);
  return Plans{CostedPlan(*g, countConflicts(*g))};
}

llvm::Expected<Plans> findPlans(const PermuteProblem &problem, size_t count) {
  if (!problem.details.empty())
    return readPlan(problem);
  llvm::Expected<Plans> guesses = guessPlans(problem);
  if (!guesses)
    return guesses.takeError();

  Plans plans;
  size_t tiles = 0;
  for (const CostedPlan &guess : *guesses) {
    size_t before = plans.size();
    addPlans(plans, guess.geometry, tiles < kBestTiles);
    if (plans.size() > before && ++tiles >= std::max(kGoodTiles, count))
      break;
  }
  if (plans.empty())
    return failLimits();
  for (CostedPlan &plan : plans)
    chooseRegisters(plan);

  // Counting conflicts is slow, so it is done only for the best few staged
  // plans. The other staged plans are dropped: without their conflicts, their
  // estimates are too low.
  sortByCost(plans);
  Plans finalists;
  size_t layouts = 0;
  std::map<decltype(getKind({})), size_t> kinds;
  for (CostedPlan &plan : plans) {
    double rival =
        finalists.size() < count ? INFINITY : finalists.back().cost.total;
    if (plan.cost.total >= rival)
      break;
    if (plan.geometry.method == Method::Staged) {
      if (++kinds[getKind(plan.geometry)] > std::max(count, kLayoutsOfKind) ||
          ++layouts > std::max(count, kLayouts))
        continue;
      chooseSharedLayout(plan, rival);
    }
    finalists.push_back(std::move(plan));
    sortByCost(finalists);
    if (finalists.size() > count)
      finalists.pop_back();
  }
  return finalists;
}

} // namespace mlir::swz::permute
