//===- Trace.cpp - Running a block's control flow -------------------------===//

#include "Analysis/Trace.h"

#include "Analysis/Recorder.h"
#include "Layout/Failure.h"
#include "Layout/Lanes.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IntegerSet.h"

namespace mlir::swz {
namespace {

using Values = SmallVector<WarpValue, 2>;

/// A loop's counter in each lane: `trips` values from `start`, `step` apart.
struct Counter {
  Value value;
  Lanes start, step, trips;
};

/// Values that lanes deliver separately, each group under its own mask.
struct Merge {
  uint32_t mask = 0;
  Values values;

  void add(const Values &more, uint32_t lanes) {
    if (!mask)
      values = more;
    else
      for (auto [value, next] : llvm::zip(values, more))
        value.blend(next, lanes);
    mask |= lanes;
  }
};

class Tracer {
public:
  Tracer(const Launch &launch, Dim3 block, Sample sample,
         AccessPlanner &planner, int64_t maxTrips, int64_t budget)
      : launch(launch), block(block), planner(planner),
        values(launch, block, sample), recorder(trace, values, planner),
        maxTrips(maxTrips), budget(budget) {}

  /// Returns false if the budget ran out.
  bool run();

  KernelTrace trace;
  bool usesSample() const;
  int64_t getBudget() const { return budget; }

private:
  ArrayRef<OpOperand *> getAccesses(Operation *op);
  void degrade(Operation *op, StringRef reason,
               Certainty certainty = Certainty::Sampled);
  Values get(ValueRange range);
  void set(ValueRange range, Values results,
           Certainty atBest = Certainty::Exact);
  bool dependsOnIteration(Operation *loop);

  void runOp(Operation *op, uint32_t mask);
  void runBody(Block &body, uint32_t mask);
  Values runRegion(Region &region, uint32_t mask);
  void runBranches(Operation *op, Certainty certainty,
                   ArrayRef<uint32_t> masks);
  void runSwitch(scf::IndexSwitchOp op, uint32_t mask);
  void runAffineIf(affine::AffineIfOp op, uint32_t mask);
  void runCall(func::CallOp call, uint32_t mask);
  void runWhile(scf::WhileOp loop, uint32_t mask);
  void runLoop(Operation *loop, uint32_t mask);
  void runCounters(Operation *loop, ArrayRef<Counter> counters, Values &carried,
                   uint32_t mask);
  SmallVector<uint32_t> splitLanes(Operation *branch, uint32_t mask,
                                   Certainty &certainty);

  const Launch &launch;
  Dim3 block;
  AccessPlanner &planner;
  WarpValues values;
  Recorder recorder;
  int64_t maxTrips, budget;
  /// How many executions the current one stands for.
  double weight = 1;
  SymbolTableCollection symbols;
  std::map<Operation *, SmallVector<OpOperand *, 0>> accesses;
  DenseMap<Operation *, bool> varying;
  DenseSet<std::pair<Operation *, const char *>> degraded;
  DenseSet<Operation *> activeCalls;
};

} // namespace

static constexpr StringLiteral kLongLoop = "a long loop was sampled";
static constexpr StringLiteral kUnknownTrips = "a trip count is not constant";
static constexpr StringLiteral kUnknownBranch =
    "a condition depends on a block id, an argument or data";

/// The shared accesses in `op`, its regions and the functions that it calls.
ArrayRef<OpOperand *> Tracer::getAccesses(Operation *op) {
  auto [entry, isNew] = accesses.try_emplace(op);
  if (!isNew)
    return entry->second;
  SmallVector<OpOperand *, 0> &found = entry->second;
  SetVector<Operation *> scopes;
  scopes.insert(op);
  for (size_t next = 0; next < scopes.size(); ++next)
    scopes[next]->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      for (OpOperand &use : inner->getOpOperands())
        if (isSharedAccess(use, planner))
          found.push_back(&use);
      if (auto call = dyn_cast<func::CallOp>(inner))
        scopes.insert(call.resolveCallableInTable(&symbols));
    });
  return entry->second;
}

void Tracer::degrade(Operation *op, StringRef reason, Certainty certainty) {
  if (degraded.insert({op, reason.data()}).second)
    for (OpOperand *use : getAccesses(op))
      trace[use].degrade(certainty, reason);
}

Values Tracer::get(ValueRange range) {
  return llvm::map_to_vector<2>(range,
                                [&](Value value) { return values.get(value); });
}

void Tracer::set(ValueRange range, Values results, Certainty atBest) {
  results.resize(range.size());
  for (auto [value, result] : llvm::zip(range, results)) {
    result.certainty = std::max(result.certainty, atBest);
    values.set(value, result ? std::move(result) : WarpValue());
  }
}

/// Whether a counter or a carried value can affect the accesses in `loop`.
bool Tracer::dependsOnIteration(Operation *loop) {
  auto [entry, isNew] = varying.try_emplace(loop, true);
  if (!isNew)
    return entry->second;
  SetVector<Value> reached;
  reached.insert_range(loop->getRegion(0).getArguments());
  for (size_t next = 0; next < reached.size(); ++next) {
    if (!WarpValues::isTracked(reached[next].getType()))
      continue;
    for (OpOperand &use : reached[next].getUses()) {
      Operation *user = use.getOwner();
      if (user->hasTrait<OpTrait::IsTerminator>()) {
        user = user->getParentOp();
        if (user == loop)
          continue;
      }
      for (OpOperand *access : getAccesses(user)) {
        // What an access stores, or its other operand's indices, do not matter.
        std::optional<Access> described = describeAccess(*access);
        if (access->getOwner() != user || !described || access == &use ||
            described->mask == use.get() ||
            llvm::is_contained(described->indices.getAsOperandRange(),
                               use.get()))
          return true;
      }
      if (user->getNumRegions() || isa<func::CallOp>(user) ||
          isMemoryEffectFree(user))
        reached.insert_range(user->getResults());
    }
  }
  return varying[loop] = false;
}

void Tracer::runBody(Block &body, uint32_t mask) {
  for (Operation &op : body.without_terminator())
    if (--budget >= 0)
      runOp(&op, mask);
}

/// The lanes that take each successor of `branch`.
SmallVector<uint32_t> Tracer::splitLanes(Operation *branch, uint32_t mask,
                                         Certainty &certainty) {
  SmallVector<uint32_t> masks(branch->getNumSuccessors(), mask);
  if (masks.size() == 1)
    return masks;
  const WarpValue &flag = isa<cf::CondBranchOp, cf::SwitchOp>(branch)
                              ? values.get(branch->getOperand(0))
                              : WarpValue();
  certainty = flag.certainty;
  if (!flag)
    return masks;
  auto choice = dyn_cast<cf::SwitchOp>(branch);
  if (!choice)
    return {mask & flag.getTrueLanes(), mask & ~flag.getTrueLanes()};
  for (auto [index, label] :
       llvm::enumerate(choice.getCaseValuesAttr().getValues<APInt>())) {
    masks[index + 1] = 0;
    for (unsigned lane : getLanes(masks[0]))
      if (flag.parts[0][lane] == label.getSExtValue())
        masks[index + 1] |= 1U << lane;
    masks[0] &= ~masks[index + 1];
  }
  return masks;
}

/// Returns what the region yields. Lanes that have branched apart wait for each
/// other: a loop's blocks run before those after it, and its header runs last.
Values Tracer::runRegion(Region &region, uint32_t mask) {
  if (region.empty())
    return {};
  if (region.hasOneBlock()) {
    runBody(region.front(), mask);
    return get(region.front().back().getOperands());
  }

  DominanceInfo dominance;
  CFGLoopInfo loops(dominance.getDomTree(&region));
  SetVector<Block *> order = getBlocksSortedByDominance(region);
  DenseMap<Block *, Merge> waiting;
  DenseMap<Block *, int64_t> visits;
  DenseSet<Block *> known;
  Merge exits;
  Certainty control = Certainty::Exact;
  waiting[&region.front()].add(get(region.getArguments()), mask);
  for (Block *current = &region.front(); current && budget >= 0;) {
    Merge entry = std::exchange(waiting[current], {});
    // Lanes that have left a loop keep the values that they left with.
    if (!known.insert(current).second && entry.mask != mask) {
      Merge kept{mask, get(current->getArguments())};
      kept.add(entry.values, entry.mask);
      entry.values = kept.values;
    }
    set(current->getArguments(), entry.values, control);
    runBody(*current, entry.mask);

    Operation *terminator = current->getTerminator();
    Certainty certainty = Certainty::Exact;
    if (auto branch = dyn_cast<BranchOpInterface>(terminator)) {
      for (auto [index, lanes] :
           llvm::enumerate(splitLanes(branch, entry.mask, certainty)))
        if (lanes)
          waiting[branch->getSuccessor(index)].add(
              get(branch.getSuccessorOperands(index).getForwardedOperands()),
              lanes);
    } else {
      exits.add(get(terminator->getOperands()), entry.mask);
    }
    if (certainty != Certainty::Exact)
      degrade(region.getParentOp(), kUnknownBranch);
    control = std::max(control, certainty);

    constexpr int64_t kUnknownVisits = 8;
    int64_t limit = control == Certainty::Unknown ? kUnknownVisits : maxTrips;
    auto isReady = [&](Block *candidate) {
      if (waiting[candidate].mask && visits[candidate] > limit) {
        degrade(region.getParentOp(), "a loop was cut short");
        waiting[candidate] = {};
      }
      return waiting[candidate].mask != 0;
    };
    Block *next = nullptr;
    for (CFGLoop *loop = loops.getLoopFor(current); !next;
         loop = loop->getParentLoop()) {
      const auto *found = llvm::find_if(order, [&](Block *candidate) {
        return (!loop || (loop->contains(candidate) &&
                          candidate != loop->getHeader())) &&
               isReady(candidate);
      });
      if (found != order.end())
        next = *found;
      else if (loop && isReady(loop->getHeader()))
        next = loop->getHeader();
      if (!loop)
        break;
    }
    budget -= static_cast<int64_t>(order.size());
    ++visits[current];
    current = next;
  }
  for (WarpValue &value : exits.values)
    value.certainty = std::max(value.certainty, control);
  return exits.values;
}

/// Runs region `i` of `op` on `masks[i]`.
void Tracer::runBranches(Operation *op, Certainty certainty,
                         ArrayRef<uint32_t> masks) {
  if (certainty != Certainty::Exact)
    degrade(op, kUnknownBranch);
  Merge results;
  for (auto [region, mask] : llvm::zip(op->getRegions(), masks))
    if (mask)
      results.add(runRegion(region, mask), mask);
  set(op->getResults(), results.values, certainty);
}

void Tracer::runSwitch(scf::IndexSwitchOp op, uint32_t mask) {
  const WarpValue &flag = values.get(op.getArg());
  SmallVector<uint32_t> masks(op->getNumRegions(), flag ? 0 : mask);
  for (unsigned lane : getLanes(flag ? mask : 0)) {
    const int64_t *found = llvm::find(op.getCases(), flag.parts[0][lane]);
    masks[found == op.getCases().end() ? 0
                                       : found - op.getCases().begin() + 1] |=
        1U << lane;
  }
  runBranches(op, flag.certainty, masks);
}

void Tracer::runAffineIf(affine::AffineIfOp op, uint32_t mask) {
  IntegerSet set = op.getIntegerSet();
  WarpValue sides =
      values.evaluate(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                     set.getConstraints(), op.getContext()),
                      op.getOperands());
  uint32_t holds = mask;
  for (auto [index, side] : llvm::enumerate(sides.parts))
    for (unsigned lane : getLanes(mask))
      if (set.isEq(index) ? side[lane] != 0 : side[lane] < 0)
        holds &= ~(1U << lane);
  runBranches(op, sides.certainty, {holds, sides ? mask & ~holds : mask});
}

void Tracer::runCall(func::CallOp call, uint32_t mask) {
  auto callee = cast<func::FuncOp>(call.resolveCallableInTable(&symbols));
  constexpr size_t kMaxCallDepth = 64;
  if (callee.isExternal() || activeCalls.size() > kMaxCallDepth ||
      !activeCalls.insert(callee).second) {
    degrade(call, "the callee is external or recursive", Certainty::Unknown);
    return set(call.getResults(), {});
  }
  set(callee.getArguments(), get(call.getOperands()));
  set(call.getResults(), runRegion(callee.getBody(), mask));
  activeCalls.erase(callee);
}

void Tracer::runWhile(scf::WhileOp loop, uint32_t mask) {
  Values carried = get(loop.getInits());
  Merge results;
  Certainty certainty = Certainty::Exact;
  for (int64_t trip = 0; mask && budget >= 0; ++trip) {
    set(loop.getBeforeArguments(), carried);
    Values passed = runRegion(loop.getBefore(), mask);
    WarpValue condition = passed.front();
    passed.erase(passed.begin());
    certainty = std::max(certainty, condition.certainty);
    uint32_t going = condition ? mask & condition.getTrueLanes() : mask;
    if (going && trip >= (condition ? std::max<int64_t>(maxTrips, 64) : 1)) {
      degrade(loop, condition ? "a loop was cut short" : kUnknownTrips);
      certainty = Certainty::Unknown;
      break;
    }
    results.add(passed, mask & ~going);
    mask = going;
    if (mask) {
      set(loop.getAfterArguments(), passed);
      carried = runRegion(loop.getAfter(), mask);
    }
    recorder.endStretch();
  }
  if (certainty != Certainty::Exact)
    degrade(loop, kUnknownTrips);
  set(loop.getResults(), results.values, certainty);
}

void Tracer::runCounters(Operation *loop, ArrayRef<Counter> counters,
                         Values &carried, uint32_t mask) {
  Region &body = loop->getRegion(0);
  if (counters.empty()) {
    if (isa<scf::ForOp, affine::AffineForOp>(loop))
      set(body.getArguments().drop_front(), carried);
    // Lanes that have finished keep what they carry.
    Values next = runRegion(body, mask);
    for (auto [old, fresh] : llvm::zip(carried, next))
      old.blend(fresh, mask);
    return;
  }

  const Counter &counter = counters.front();
  int64_t fewest = INT64_MAX, trips = 0;
  for (unsigned lane : getLanes(mask)) {
    fewest = std::min(fewest, counter.trips[lane]);
    trips = std::max(trips, counter.trips[lane]);
  }
  // The back end unrolls short loops, and then merges across iterations.
  constexpr int64_t kMaxUnrolled = 64;
  Certainty certainty = values.get(counter.value).certainty;
  bool unrolls =
      fewest == trips && trips <= kMaxUnrolled && certainty == Certainty::Exact;
  auto runTrip = [&](int64_t trip) {
    uint32_t active = 0;
    for (unsigned lane : getLanes(mask))
      active |= static_cast<uint32_t>(trip < counter.trips[lane]) << lane;
    set(counter.value,
        {{{multiplyAdd(splat(trip), counter.step, counter.start)}, certainty}});
    runCounters(loop, counters.drop_front(), carried, active);
    budget -= 2;
    if (!unrolls)
      recorder.endStretch();
  };

  // Either run every trip, or one for all, or a few evenly spread windows.
  bool carries = llvm::any_of(
      carried, [](const WarpValue &value) { return static_cast<bool>(value); });
  int64_t windows = 1, length = trips;
  if (fewest == trips && trips > (carries ? maxTrips : 1) &&
      !dependsOnIteration(loop)) {
    length = 1;
  } else if (trips > maxTrips) {
    degrade(loop, kLongLoop);
    int64_t samples = std::min<int64_t>(maxTrips, 192);
    windows = carries || samples < 16 ? 1 : 4;
    length = samples / windows;
  }
  double outer = weight;
  weight *=
      trips ? static_cast<double>(trips) / static_cast<double>(windows * length)
            : 0;
  for (int64_t window = 0; window < windows && length; ++window) {
    int64_t first = (trips - length) / std::max<int64_t>(windows - 1, 1) /
                    length * length * window;
    for (int64_t trip = 0; trip < length && budget >= 0; ++trip)
      runTrip(first + trip);
  }
  weight = outer;
  if (windows * length < trips)
    carried.assign(carried.size(), {});
}

void Tracer::runLoop(Operation *loop, uint32_t mask) {
  SmallVector<Counter, 1> counters;
  Certainty certainty = Certainty::Exact;
  // The lower bound is the largest of `low`, and the upper the smallest `high`.
  auto addCounter = [&](Value value, const WarpValue &low,
                        const WarpValue &high, const WarpValue &step) {
    Counter counter{value, splat(INT64_MIN), splat(1), splat(INT64_MAX)};
    if (step)
      counter.step = step.parts[0];
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      int64_t end = INT64_MAX, &start = counter.start[lane];
      for (const Lanes &part : low.parts)
        start = std::max(start, part[lane]);
      for (const Lanes &part : high.parts)
        end = std::min(end, part[lane]);
      constexpr int64_t kUnknownTripCount = 8;
      uint64_t span = end > start ? static_cast<uint64_t>(end) - start : 0;
      counter.trips[lane] =
          low && high && step
              ? std::min<uint64_t>(
                    llvm::divideCeil(span,
                                     std::max<int64_t>(counter.step[lane], 1)),
                    INT64_MAX)
              : kUnknownTripCount;
    }
    // The upper bound decides how often the counter moves, not where to.
    Certainty own = std::max(low.certainty, step.certainty);
    certainty = std::max({certainty, own, high.certainty});
    values.set(value, own == Certainty::Unknown
                          ? WarpValue()
                          : WarpValue{{counter.start}, own});
    counters.push_back(counter);
  };
  auto constant = [](int64_t n) {
    return WarpValue{{splat(n)}, Certainty::Exact};
  };

  if (auto affineFor = dyn_cast<affine::AffineForOp>(loop)) {
    addCounter(affineFor.getInductionVar(),
               values.evaluate(affineFor.getLowerBoundMap(),
                               affineFor.getLowerBoundOperands()),
               values.evaluate(affineFor.getUpperBoundMap(),
                               affineFor.getUpperBoundOperands()),
               constant(affineFor.getStepAsInt()));
  } else if (auto parallel = dyn_cast<affine::AffineParallelOp>(loop)) {
    for (auto [dim, step] : llvm::enumerate(parallel.getSteps()))
      addCounter(parallel.getIVs()[dim],
                 values.evaluate(parallel.getLowerBoundMap(dim),
                                 parallel.getLowerBoundsOperands()),
                 values.evaluate(parallel.getUpperBoundMap(dim),
                                 parallel.getUpperBoundsOperands()),
                 constant(step));
  } else {
    auto like = cast<LoopLikeOpInterface>(loop);
    auto list = [](const auto &optional) {
      return optional.value_or(std::decay_t<decltype(*optional)>());
    };
    for (auto [value, low, high, step] : llvm::zip(
             list(like.getLoopInductionVars()), list(like.getLoopLowerBounds()),
             list(like.getLoopUpperBounds()), list(like.getLoopSteps())))
      addCounter(value, values.get(low), values.get(high), values.get(step));
  }
  if (certainty != Certainty::Exact)
    degrade(loop, kUnknownTrips);

  Values carried;
  if (isa<scf::ForOp, affine::AffineForOp>(loop))
    carried = get(cast<LoopLikeOpInterface>(loop).getInits());
  runCounters(loop, counters, carried, mask);
  set(loop->getResults(), carried, certainty);
}

void Tracer::runOp(Operation *op, uint32_t mask) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call && (!op->getNumRegions() || isa<memref::GenericAtomicRMWOp>(op))) {
    for (OpOperand &use : op->getOpOperands())
      if (isa<BaseMemRefType>(use.get().getType()) && trace.contains(&use))
        budget -= 4 * recorder.record(use, mask, weight);
    if (isa<gpu::BarrierOp>(op))
      recorder.endStretch();
    return values.evaluate(op);
  }
  if (getAccesses(op).empty() &&
      llvm::none_of(op->getResultTypes(), WarpValues::isTracked))
    return;

  if (call)
    return runCall(call, mask);
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    const WarpValue &condition = values.get(branch.getCondition());
    uint32_t taken = condition ? mask & condition.getTrueLanes() : mask;
    return runBranches(op, condition.certainty,
                       {taken, condition ? mask & ~taken : mask});
  }
  if (auto branch = dyn_cast<affine::AffineIfOp>(op))
    return runAffineIf(branch, mask);
  if (auto branch = dyn_cast<scf::IndexSwitchOp>(op))
    return runSwitch(branch, mask);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return runWhile(loop, mask);
  if (isa<scf::ForOp, scf::ParallelOp, scf::ForallOp, affine::AffineForOp,
          affine::AffineParallelOp>(op))
    return runLoop(op, mask);
  if (isa<scf::ExecuteRegionOp, memref::AllocaScopeOp>(op))
    return runBranches(op, Certainty::Exact, {mask});
  degrade(op, "swz has no model of this op", Certainty::Unknown);
  set(op->getResults(), {});
}

bool Tracer::run() {
  for (OpOperand *use : getAccesses(launch.kernel))
    trace[use];
  int64_t threads = block[0] * block[1] * block[2];
  for (int64_t first = 0; first < threads && !trace.empty();
       first += kWarpLanes) {
    values.startWarp(first / kWarpLanes);
    runRegion(launch.kernel->getRegion(0),
              llvm::maskTrailingOnes<uint32_t>(
                  std::min<int64_t>(threads - first, kWarpLanes)));
    recorder.endStretch();
  }
  return budget >= 0;
}

bool Tracer::usesSample() const {
  return llvm::any_of(trace, [](const auto &entry) {
    return entry.second.certainty == Certainty::Sampled &&
           entry.second.reason != kLongLoop;
  });
}

/// The excess wavefronts of `access`, then all of them.
static std::pair<double, double> getBadness(const AccessTrace &access,
                                            const BankModel &model) {
  double total = 0, ideal = 0;
  for (const TracedRequest &request : access.requests) {
    RequestCost cost = model.getCost(request.physical);
    total += request.weight * cost.wavefronts;
    ideal += request.weight * cost.ideal;
  }
  return {total - ideal, total};
}

llvm::Expected<KernelTrace> traceKernel(const Launch &launch, Dim3 block,
                                        AccessPlanner &planner,
                                        const BankModel &model) {
  static constexpr std::array<Sample, 3> kSamples = {
      {{0, 1024}, {1, 32}, {6, 3}}};
  // The budget counts ops. Each attempt samples loops more thinly.
  constexpr int64_t kBudget = 1'000'000, kLastBudget = 50'000'000;
  for (int64_t maxTrips : {4096, 16, 4, 1}) {
    int64_t budget = maxTrips == 1 ? kLastBudget : kBudget;
    Tracer first(launch, block, kSamples[0], planner, maxTrips, budget);
    if (!first.run())
      continue;

    // Where samples differ, report each access at its worst.
    for (Sample sample : ArrayRef(kSamples).drop_front()) {
      if (!first.usesSample() || budget - first.getBudget() > kBudget / 2)
        break;
      Tracer other(launch, block, sample, planner, maxTrips, kBudget / 2);
      if (!other.run())
        continue;
      for (auto &[use, access] : first.trace) {
        AccessTrace &rival = other.trace[use];
        access.degrade(rival.certainty, rival.reason);
        access.mergedBytes = std::min(access.mergedBytes, rival.mergedBytes);
        if (getBadness(rival, model) > getBadness(access, model))
          access.requests = std::move(rival.requests);
      }
    }
    for (auto &[use, access] : first.trace)
      if (access.certainty == Certainty::Sampled && access.requests.empty())
        access.degrade(Certainty::Unknown, "no sample reaches it");
    return std::move(first.trace);
  }
  return fail("the kernel is too large to analyse: one pass through it runs "
              "more than {0} ops",
              kLastBudget);
}

} // namespace mlir::swz
