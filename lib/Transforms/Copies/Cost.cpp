//===- Cost.cpp - What a plan for a copy costs ----------------------------===//

#include "Transforms/Copies/Cost.h"

#include "Layout/Hardware.h"
#include "Layout/Lanes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace mlir::swz {

/// The bytes that a lane moves in one instruction of `side`.
static int64_t getLaneBytes(const CopyProblem &problem, const SidePlan &side) {
  if (side.isMatrix)
    return kMaxAccessBytes;
  return static_cast<int64_t>(
      llvm::MinAlign(side.width * problem.elementBytes, kMaxAccessBytes));
}

/// The accesses that all lanes together make on `side`.
static double countLaneAccesses(const CopyProblem &problem,
                                const SidePlan &side) {
  return static_cast<double>(llvm::product_of(problem.extents) *
                             problem.elementBytes) /
         static_cast<double>(getLaneBytes(problem, side));
}

/// The traffic of `side` if its lanes were consecutive and aligned.
static Work getLeastTraffic(const CopyProblem &problem, const CopyPlan &plan,
                            size_t side) {
  double accesses = countLaneAccesses(problem, plan.sides[side]);
  int64_t bytes = getLaneBytes(problem, plan.sides[side]);
  Work work;
  work.wavefronts = accesses *
                    static_cast<double>(std::max(bytes, kBankBytes)) /
                    kBankRowBytes;
  if (!problem.sides[side].isShared)
    work.sectors = accesses * static_cast<double>(bytes) / kSectorBytes;
  return work;
}

/// The warps of the block. Idle ones count, since the block waits for the rest.
static int64_t countBlockWarps(const CopyProblem &problem,
                               const CopyPlan &plan) {
  return llvm::divideCeilSigned(std::max(problem.threads, plan.threads),
                                int64_t{kWarpLanes});
}

static Work getIntegerWork(int64_t instructions) {
  Work work;
  work.instructions = work.integerInstructions =
      static_cast<double>(instructions);
  return work;
}

/// The instructions that regroup a patch from the source's pieces into the
/// target's. Whole registers only change their names.
static int64_t countPermutes(const CopyProblem &problem, const CopyPlan &plan) {
  const auto &[source, target] = plan.sides;
  int64_t together = source.run == target.run
                         ? std::min(source.width, target.width)
                         : int64_t{1};
  int64_t parts = llvm::product_of(plan.patch) / together;
  int64_t partsInWord = kBankBytes / (together * problem.elementBytes);
  if (partsInWord < 2 || (source.width == together && target.width == together))
    return 0;
  // Each instruction joins two parts, or moves one to the start of a register.
  partsInWord =
      std::min(partsInWord, std::max(source.width, target.width) / together);
  return parts - parts / partsInWord;
}

void countCopyInstructions(const CopyProblem &problem, CopyPlan &plan) {
  int64_t steps = plan.countSteps(), warps = countBlockWarps(problem, plan);
  // A digit takes a shift and a mask. Each side's address
  // then takes a product and a sum for each dimension.
  auto originCost =
      static_cast<int64_t>(2 * plan.digits.size() + 4 * plan.patch.size());
  int64_t origins = 1, batches = llvm::divideCeilSigned(steps, plan.batch);
  for (int64_t step = 1; step < plan.batch; ++step)
    origins += !problem.threads ||
               !plan.addsWithoutCarry(step * plan.threads, batches > 1);
  Work warp = getIntegerWork(origins * batches * originCost +
                             steps * countPermutes(problem, plan));
  for (size_t side : {kSource, kTarget})
    if (side == kSource || !plan.isAsync)
      warp.instructions += static_cast<double>(
          steps * (plan.sides[side].isMatrix ? 1 : plan.countPieces(side)));
  if (!problem.sides[kSource].isShared)
    warp.roundTrips = plan.isAsync ? 1 : static_cast<double>(batches);

  plan.work = warp * static_cast<double>(warps);
  plan.sharedWavefronts = plan.excessWavefronts = 0;
  for (size_t side : {kSource, kTarget}) {
    Work traffic = getLeastTraffic(problem, plan, side);
    plan.work += traffic;
    double requests = countLaneAccesses(problem, plan.sides[side]) / kWarpLanes;
    if (problem.sides[side].isShared) {
      plan.sharedWavefronts += traffic.wavefronts;
      plan.work.requests += requests;
    } else {
      plan.work.wavefronts += requests;
    }
  }
}

namespace {

/// A few of the requests that one side makes, which stand for all of them.
class RequestSample {
public:
  RequestSample(const CopyProblem &problem, const CopyPlan &plan, size_t side);

  /// The sum of `count` over all requests of the side, estimated from at most
  /// `limit` of them.
  double estimate(const Stagger &stagger,
                  llvm::function_ref<double(const WarpRequest &)> count,
                  size_t limit = SIZE_MAX) const;

private:
  /// One step of one warp.
  struct WarpStep {
    uint32_t mask = 0;
    /// The logical offset of the patch that each lane gives addresses in.
    std::array<int64_t, kWarpLanes> origins{};
  };

  const CopyProblem &problem;
  const CopySide &side;
  const SidePlan &own;
  AccessKind kind;
  llvm::SmallVector<WarpStep, 3> steps;
  /// The first elements of some pieces of a patch.
  llvm::SmallVector<Coordinates, 3> pieces;
};

} // namespace

/// The last number below `count`, and two others that share no power of two.
static llvm::SmallVector<int64_t, 3> spreadOver(int64_t count) {
  llvm::SmallVector<int64_t, 3> numbers{count / 7, count * 4 / 7, count - 1};
  numbers.erase(llvm::unique(numbers), numbers.end());
  return numbers;
}

RequestSample::RequestSample(const CopyProblem &problem, const CopyPlan &plan,
                             size_t index)
    : problem(problem), side(problem.sides[index]), own(plan.sides[index]),
      kind(index == kSource && !own.isMatrix ? AccessKind::Load
                                             : AccessKind::Store) {
  int64_t patches = plan.countPatches();
  int64_t warps = llvm::divideCeilSigned(plan.threads, int64_t{kWarpLanes});
  int64_t lastWarps = (patches - 1) % plan.threads / kWarpLanes + 1;
  for (int64_t number :
       spreadOver((plan.countSteps() - 1) * warps + lastWarps)) {
    WarpStep &step = steps.emplace_back();
    int64_t thread = number % warps * kWarpLanes;
    int64_t first = number / warps * plan.threads + thread;
    step.mask = llvm::maskTrailingOnes<uint32_t>(std::min<int64_t>(
        {kWarpLanes, plan.threads - thread, patches - first}));
    for (int64_t lane : getLanes(step.mask)) {
      int64_t owner = own.isMatrix ? getMatrixRow(lane, own.width).first : lane;
      Coordinates origin = plan.getOrigin(first + owner);
      step.origins[lane] = std::inner_product(origin.begin(), origin.end(),
                                              side.strides.begin(), side.start);
    }
  }
  llvm::SmallVector<Coordinates> elements = plan.getElements(index);
  for (int64_t piece : spreadOver(own.isMatrix ? 1 : plan.countPieces(index)))
    pieces.push_back(elements[piece * own.width]);
}

double
RequestSample::estimate(const Stagger &stagger,
                        llvm::function_ref<double(const WarpRequest &)> count,
                        size_t limit) const {
  bool isPlain = !side.layout->isStatic() || side.layout->isIdentity();
  int64_t dim = own.isMatrix ? own.run.front() : stagger.dim;
  double sum = 0, lanes = 0;
  for (size_t next = 0; next < std::min(limit, steps.size() * pieces.size());
       ++next) {
    const WarpStep &step = steps[next / pieces.size()];
    const Coordinates &piece = pieces[next % pieces.size()];
    int64_t inPatch = std::inner_product(piece.begin(), piece.end(),
                                         side.strides.begin(), int64_t{0});
    WarpRequest request{kind, getLaneBytes(problem, own), step.mask};
    for (int64_t lane : getLanes(step.mask)) {
      auto [owner, index] = own.isMatrix ? getMatrixRow(lane, own.width)
                                         : std::pair(lane, piece[dim]);
      int64_t offset =
          step.origins[lane] + inPatch +
          ((index ^ stagger.getFlip(owner)) - piece[dim]) * side.strides[dim];
      request.offsets[lane] = (isPlain ? offset : side.layout->apply(offset)) *
                              problem.elementBytes;
    }
    sum += count(request);
    lanes += llvm::popcount(step.mask);
  }
  return sum / lanes * countLaneAccesses(problem, own);
}

/// The aligned units of `bytes` that each group of lanes touches, summed over
/// the groups. It is the mean over all shifts by a multiple of `granule`, so
/// that it does not matter which rows were sampled.
static double countUnits(const WarpRequest &request, int64_t bytes,
                         int64_t granule) {
  granule = std::min(granule, bytes);
  int64_t sum = 0;
  for (uint32_t group : BankModel().getGroups(request)) {
    llvm::SmallVector<int64_t, kWarpLanes> starts;
    for (unsigned lane : getLanes(group))
      starts.push_back(request.offsets[lane] / granule * granule);
    llvm::sort(starts);
    sum += bytes;
    for (size_t next = 1; next < starts.size(); ++next)
      sum += std::min(starts[next] - starts[next - 1], bytes);
  }
  return static_cast<double>(sum) / static_cast<double>(bytes);
}

void countGlobalTraffic(const CopyProblem &problem, CopyPlan &plan) {
  for (size_t side : {kSource, kTarget}) {
    if (problem.sides[side].isShared)
      continue;
    RequestSample sample(problem, plan, side);
    // Every row starts at a multiple of this from the first.
    int64_t granule = kLineBytes;
    Coordinates order = problem.sides[side].getOrder();
    for (int64_t dim : llvm::drop_begin(order))
      granule = std::gcd(granule, problem.sides[side].strides[dim] *
                                      problem.elementBytes);
    auto count = [&](int64_t bytes) {
      return sample.estimate({}, [&](const WarpRequest &request) {
        return countUnits(request, bytes, granule);
      });
    };
    Work least = getLeastTraffic(problem, plan, side);
    plan.work.wavefronts += std::max(count(kLineBytes) - least.wavefronts, 0.0);
    plan.work.sectors += std::max(count(kSectorBytes) - least.sectors, 0.0);
  }
}

/// The staggers that `side` can have with this many `orders`.
static llvm::SmallVector<Stagger> listStaggers(const CopyPlan &plan,
                                               size_t side, int64_t orders) {
  const SidePlan &own = plan.sides[side];
  // The lanes that share a row of a matrix must have the same order.
  int64_t firstBit = own.isMatrix && own.width == 1 ? 2 : 0;
  int64_t lanes = own.isMatrix && own.width == 2 ? 4 : kWarpLanes;
  llvm::SmallVector<Stagger> staggers;
  for (auto [index, length] : llvm::enumerate(plan.patch)) {
    auto dim = static_cast<int64_t>(index);
    bool isInRun = llvm::is_contained(own.run, dim);
    if (!llvm::isPowerOf2_64(length) || (isInRun && own.run.size() > 1))
      continue;
    for (int64_t unit = isInRun ? own.width : 1; unit * orders <= length;
         unit *= 2)
      for (int64_t bit = firstBit; orders << bit <= lanes; ++bit)
        staggers.push_back({dim, unit, orders, bit});
  }
  return staggers;
}

/// Each bit of a stagger takes a select for each register, and each piece an
/// XOR for its address.
static Work countStaggerWork(const CopyProblem &problem, const CopyPlan &plan,
                             size_t side, int64_t orders) {
  int64_t words = llvm::divideCeilSigned(
      plan.sides[side].width * problem.elementBytes, kBankBytes);
  return getIntegerWork(countBlockWarps(problem, plan) * plan.countSteps() *
                        plan.countPieces(side) *
                        (words * llvm::Log2_64(orders) + 1));
}

void countSharedTraffic(const CopyProblem &problem, CopyPlan &plan,
                        bool staggers, double timeToBeat) {
  auto getExcess = [](const WarpRequest &request) {
    RequestCost cost = BankModel().getCost(request);
    return cost.wavefronts - cost.ideal;
  };
  for (size_t side : {kSource, kTarget}) {
    if (!problem.sides[side].isShared)
      continue;
    RequestSample sample(problem, plan, side);
    Work least = getLeastTraffic(problem, plan, side), best;
    best.wavefronts = sample.estimate({}, getExcess);
    double ways = 1 + best.wavefronts / least.wavefronts;
    for (int64_t orders = 2; staggers && !plan.isAsync && orders < 2 * ways;
         orders *= 2) {
      // At best, a stagger divides a conflict by its number of orders.
      Work next = countStaggerWork(problem, plan, side, orders);
      next.wavefronts = least.wavefronts *
                        std::max(ways / static_cast<double>(orders) - 1, 0.0);
      if (estimateTime(plan.work + next) >=
          std::min(timeToBeat, estimateTime(plan.work + best)))
        continue;
      double floor = next.wavefronts;
      for (const Stagger &stagger : listStaggers(plan, side, orders)) {
        // One request is enough to rule most staggers out.
        if (sample.estimate(stagger, getExcess, 1) >= best.wavefronts)
          continue;
        next.wavefronts = sample.estimate(stagger, getExcess);
        if (estimateTime(plan.work + next) < estimateTime(plan.work + best)) {
          best = next;
          plan.sides[side].stagger = stagger;
        }
        if (next.wavefronts <= floor)
          break;
      }
    }
    plan.work += best;
    plan.sharedWavefronts += best.wavefronts;
    plan.excessWavefronts += best.wavefronts;
  }
}

} // namespace mlir::swz
