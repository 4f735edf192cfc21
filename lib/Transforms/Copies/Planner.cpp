//===- Planner.cpp - The cheapest plan for a copy -------------------------===//
//
// The planner lists every patch that gives each side vectors of some width, the
// instructions that can move it, and the ways in which lanes can tile the view.
// It counts the plans in the order of their least possible times, until no
// remaining one can win.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Copies/Planner.h"

#include "Layout/Hardware.h"
#include "MlirVersions.h"
#include "Transforms/Copies/Cost.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <functional>
#include <numeric>

#define DEBUG_TYPE "swz-expand-copies"

namespace mlir::swz {

/// A plan for a block of unknown size is counted for this many threads, and
/// has at most this many steps in a batch.
static constexpr int64_t kTypicalThreads = 128, kDynamicBatch = 4;

/// The most `cp.async` of a thread that are unrolled.
static constexpr int64_t kMaxUnrolledAsync = 64;

/// The most registers for a patch from shared memory. `ptxas` can spill while
/// it transposes a larger one.
static constexpr int64_t kMaxSharedPatchRegisters = 32;

/// The smallest patches that are whole vectors on `side`, the widest first. In
/// shared memory, a patch may also be several vectors long, for a stagger.
static SmallVector<Coordinates> listSidePatches(const CopyProblem &problem,
                                                const CopySide &side) {
  SmallVector<Coordinates> patches;
  Coordinates lengths;
  for (int64_t width = side.maxWidth; width; width /= 2)
    lengths.push_back(width);
  if (side.isShared)
    lengths.append({2 * side.maxWidth, 4 * side.maxWidth});
  for (int64_t length : lengths) {
    Coordinates patch(problem.extents.size(), 1);
    int64_t missing = length;
    for (int64_t dim : side.getOrder()) {
      int64_t extent = problem.extents[dim];
      patch[dim] = extent % missing ? extent : missing;
      missing /= std::gcd(missing, extent);
    }
    if (llvm::product_of(patch) <= problem.registers * kBankBytes &&
        findRun(problem, side, patch, std::min(length, side.maxWidth)))
      patches.push_back(patch);
  }
  if (patches.empty())
    patches.emplace_back(problem.extents.size(), 1);
  return patches;
}

static SidePlan getWidestVectors(const CopyProblem &problem,
                                 const CopySide &side,
                                 const Coordinates &patch) {
  for (int64_t width = side.maxWidth; width; width /= 2)
    if (std::optional<Coordinates> run = findRun(problem, side, patch, width))
      return {width, *run};
  return {};
}

/// Whether each patch lies wholly inside or wholly outside each side.
static bool fitsEdges(const CopyProblem &problem, const CopyPlan &plan) {
  for (auto [dim, length] : llvm::enumerate(plan.patch))
    if (problem.sides[kTarget].divisors[dim] % length ||
        (problem.sides[kSource].divisors[dim] % length &&
         !clipsVectors(problem, plan, dim)))
      return false;
  return true;
}

static bool canBeAsync(const CopyProblem &problem, const CopyPlan &plan) {
  const auto &[source, target] = plan.sides;
  return problem.allowsAsync && !source.run.empty() && !target.run.empty() &&
         plan.countPieces(kSource) == 1 && plan.countPieces(kTarget) == 1 &&
         (source.width == 1 || source.run == target.run) &&
         source.width * problem.elementBytes >= kBankBytes &&
         (!problem.fills || problem.fillsZero);
}

namespace {

class PlanLister {
public:
  explicit PlanLister(const CopyProblem &problem) : problem(problem) {}

  std::vector<CopyPlan> run();

private:
  /// A dimension, and how many of its patches the next digit counts.
  using Lead = std::pair<int64_t, int64_t>;

  void addTilings(const CopyPlan &plan);
  void addMatrices(CopyPlan plan, size_t side);
  void addDigits(CopyPlan plan, ArrayRef<Lead> leads, const Coordinates &order);
  void addThreads(CopyPlan plan, int64_t threads);

  const CopyProblem &problem;
  std::vector<CopyPlan> plans;
};

} // namespace

void PlanLister::addThreads(CopyPlan plan, int64_t threads) {
  plan.threads = threads;
  int64_t limit = plan.isAsync ? kMaxUnrolledAsync
                               : problem.registers /
                                     plan.countRegisters(problem.elementBytes);
  limit = std::clamp<int64_t>(limit, 1,
                              problem.threads ? INT64_MAX : kDynamicBatch);
  int64_t steps = plan.countSteps();
  plan.batch =
      llvm::divideCeilSigned(steps, llvm::divideCeilSigned(steps, limit));
  countCopyInstructions(problem, plan);
  plans.push_back(std::move(plan));
}

/// Numbers the patches by `leads`, and then by what is left of the dimensions
/// in `order`.
void PlanLister::addDigits(CopyPlan plan, ArrayRef<Lead> leads,
                           const Coordinates &order) {
  Coordinates covered = plan.patch;
  auto append = [&](int64_t dim, int64_t radix) {
    if (!plan.digits.empty() && plan.digits.back().dim == dim)
      plan.digits.back().radix *= radix;
    else if (radix > 1)
      plan.digits.push_back({dim, radix, covered[dim]});
    covered[dim] *= radix;
  };
  for (auto [dim, radix] : leads) {
    if (problem.extents[dim] % (covered[dim] * radix))
      return;
    append(dim, radix);
  }
  for (int64_t dim : order)
    append(dim, problem.extents[dim] / covered[dim]);

  if (!problem.threads)
    return addThreads(plan, kTypicalThreads);
  // With fewer threads, every step may keep the low digits of each of them.
  int64_t threads = std::min(problem.threads, plan.countPatches());
  bool needsWholeWarps =
      plan.sides[kSource].isMatrix || plan.sides[kTarget].isMatrix;
  int64_t weight = needsWholeWarps ? kWarpLanes : 1;
  llvm::SmallSetVector<int64_t, 4> counts;
  counts.insert(threads / weight * weight);
  weight = 1;
  for (const CopyPlan::Digit &digit : plan.digits) {
    weight *= digit.radix;
    if (!needsWholeWarps || weight % kWarpLanes == 0)
      counts.insert(threads / weight * weight);
  }
  for (int64_t count : counts)
    if (count)
      addThreads(plan, count);
}

/// Lets the lanes run along the fastest dimension of either side, all the way
/// or for part of a warp.
void PlanLister::addTilings(const CopyPlan &plan) {
  if (!fitsEdges(problem, plan))
    return;
  // Among plans of equal cost, the first wins: that with the longest runs in
  // global memory.
  size_t first = problem.sides[kSource].isShared ? kTarget : kSource;
  std::array orders{problem.sides[first].getOrder(),
                    problem.sides[1 - first].getOrder()};
  for (size_t index = 0; index < (orders[0] == orders[1] ? 1 : 2); ++index) {
    const Coordinates &order = orders[index];
    addDigits(plan, {}, order);
    if (order.size() < 2)
      continue;
    int64_t along = order[0], across = orders[1 - index][0];
    if (across == along)
      across = order[1];
    int64_t length = problem.extents[along] / plan.patch[along];
    int64_t height = problem.extents[across] / plan.patch[across];
    for (int64_t lanes = kWarpLanes / 2; lanes > 1; lanes /= 2)
      if (lanes < length && height > 1)
        addDigits(plan,
                  {{along, lanes},
                   {across, std::gcd(height, int64_t{kWarpLanes} / lanes)}},
                  order);
  }
}

/// A matrix instruction hands each lane elements from different rows of shared
/// memory, which on the other side are one vector.
void PlanLister::addMatrices(CopyPlan plan, size_t side) {
  const CopySide &shared = problem.sides[side];
  const SidePlan &other = plan.sides[1 - side];
  int64_t chunk = kMaxAccessBytes / problem.elementBytes;
  if (!(side == kSource ? problem.allowsLdMatrix : problem.allowsStMatrix) ||
      !problem.threads || other.width != chunk || other.run.size() != 1 ||
      plan.countPieces(1 - side) != 1 || problem.sides[kSource].isRagged() ||
      problem.sides[kTarget].isRagged())
    return;
  int64_t row = other.run.front(), column = shared.getOrder().front();
  Coordinates matrixRow(plan.patch.size(), 1);
  matrixRow[column] = chunk;
  if (row == column ||
      findRun(problem, shared, matrixRow, chunk) != Coordinates{column})
    return;
  int64_t wordElements = chunk / kCopyMatrices;
  plan.sides[side] = {wordElements, {row}, /*isMatrix=*/true};
  Coordinates order = problem.sides[1 - side].getOrder();
  if (wordElements == 2)
    addDigits(plan, {{row, 4}, {column, kMatrixRows}}, order);
  else
    addDigits(plan, {{column, 4}, {row, kMatrixRows}}, order);
}

std::vector<CopyPlan> PlanLister::run() {
  SmallVector<Coordinates> patches;
  for (const Coordinates &from :
       listSidePatches(problem, problem.sides[kSource]))
    for (Coordinates patch : listSidePatches(problem, problem.sides[kTarget])) {
      for (auto [length, other] : llvm::zip(patch, from))
        length = std::lcm(length, other);
      if (!llvm::is_contained(patches, patch))
        patches.push_back(patch);
    }
  int64_t registers = problem.registers;
  if (problem.sides[kSource].isShared)
    registers = std::min(registers, kMaxSharedPatchRegisters);
  for (const Coordinates &patch : patches) {
    CopyPlan plan;
    plan.patch = patch;
    for (size_t side : {kSource, kTarget})
      plan.sides[side] = getWidestVectors(problem, problem.sides[side], patch);
    if (llvm::product_of(patch) > 1 &&
        plan.countRegisters(problem.elementBytes) > registers)
      continue;
    addTilings(plan);
    for (size_t side : {kSource, kTarget})
      addMatrices(plan, side);
    if (canBeAsync(problem, plan)) {
      plan.isAsync = true;
      addTilings(plan);
    }
  }
  auto isAsync = [](const CopyPlan &plan) { return plan.isAsync; };
  if (problem.prefersAsync && llvm::any_of(plans, isAsync))
    llvm::erase_if(plans, std::not_fn(isAsync));
  return std::move(plans);
}

CopyPlan planCopy(const CopyProblem &problem, bool ignoresConflicts,
                  size_t rank) {
  std::vector<CopyPlan> plans = PlanLister(problem).run();
  // A time, the excess wavefronts that break a tie, and an index in `plans`.
  using Score = std::tuple<double, double, size_t>;
  std::vector<Score> bounds, scores;
  for (auto [index, plan] : llvm::enumerate(plans))
    bounds.emplace_back(estimateTime(plan.work), 0, index);
  llvm::sort(bounds);
  rank %= plans.size();

  for (const Score &bound : bounds) {
    Score toBeat =
        scores.size() > rank ? scores[rank] : Score{HUGE_VAL, 0, SIZE_MAX};
    if (bound > toBeat)
      break;
    size_t index = std::get<size_t>(bound);
    CopyPlan &plan = plans[index];
    countGlobalTraffic(problem, plan);
    double time = estimateTime(plan.work);
    if (Score{time, 0, index} > toBeat)
      continue;
    countSharedTraffic(problem, plan, /*staggers=*/!ignoresConflicts,
                       std::get<0>(toBeat));
    Score score{ignoresConflicts ? time : estimateTime(plan.work),
                plan.excessWavefronts, index};
    LDBG() << "time " << std::get<0>(score) << ": "
           << describePlan(problem, plan);
    scores.insert(llvm::upper_bound(scores, score), score);
  }
  return plans[std::get<size_t>(scores[rank])];
}

CopyPlan planCopyPlainly(const CopyProblem &problem) {
  CopyPlan plan;
  plan.patch.assign(problem.extents.size(), 1);
  for (int64_t dim : llvm::reverse(llvm::seq<int64_t>(plan.patch.size())))
    plan.digits.push_back({dim, problem.extents[dim], 1});
  return plan;
}

} // namespace mlir::swz

#undef DEBUG_TYPE
