//===- Loops.cpp - Running and sampling loops -----------------------------===//

#include "Arithmetic/IntegerOps.h"
#include "Conflicts/Interpreter/Interpreter.h"
#include "Layout/Lanes.h"

namespace mlir::swz {

/// A while loop cannot be sampled, only cut short, so it gets this many trips
/// however tight the budget is.
static constexpr int64_t kFewestWhileTrips = 64;

/// A long loop is sampled in windows of consecutive trips. A window of 48 has
/// whole periods of the usual stage counts and swizzles.
static constexpr int64_t kWindows = 4, kSampledTrips = kWindows * 48;
static constexpr int64_t kShortestWindow = 4;

/// Whether a counter or a carried value can affect the accesses in `loop`.
bool Interpreter::dependsOnIteration(Operation *loop) {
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
      for (Site site : sites.get(user)) {
        // What an access stores, or its other operand's indices, do not matter.
        auto *access = dyn_cast<OpOperand *>(site);
        std::optional<Access> described =
            access ? describeAccess(*access) : std::nullopt;
        if (getOp(site) != user || !described || access == &use ||
            described->mask == use.get() ||
            llvm::is_contained(described->indices.getAsOperandRange(),
                               use.get()))
          return true;
      }
      if (user->getNumRegions() || !hasEffect<MemoryEffects::Read>(user))
        reached.insert_range(user->getResults());
    }
  }
  return varying[loop] = false;
}

void Interpreter::runWhile(scf::WhileOp loop, uint32_t mask) {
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
    if (going &&
        trip >= (condition ? std::max(maxTrips, kFewestWhileTrips) : 1)) {
      degrade(loop, condition ? doubts::kCutLoop : doubts::kTrips);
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
    degrade(loop, doubts::kTrips);
  set(loop.getResults(), results.values, certainty);
}

void Interpreter::runCounters(Operation *loop, ArrayRef<Counter> counters,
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
    Lanes at = multiplyAdd(splat(trip), counter.step, counter.start);
    computeNumbers(IntegerOp::CastS, at, at, 64,
                   getIntegerWidth(counter.value.getType()));
    set(counter.value, {{{at}, certainty}});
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
    degrade(loop, doubts::kLongLoop);
    int64_t samples = std::min(maxTrips, kSampledTrips);
    windows = carries || samples < kWindows * kShortestWindow ? 1 : kWindows;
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

void Interpreter::runLoop(Operation *loop, uint32_t mask) {
  SmallVector<Counter, 1> counters;
  Certainty certainty = Certainty::Exact;
  auto forLoop = dyn_cast<scf::ForOp>(loop);
  bool isUnsigned = forLoop && forLoop.getUnsignedCmp();
  // The lower bound is the largest of `low`, and the upper the smallest `high`.
  auto addCounter = [&](Value value, const WarpValue &low,
                        const WarpValue &high, const WarpValue &step) {
    constexpr int64_t kUnknownTripCount = 8;
    Counter counter{value, splat(INT64_MIN), step ? step.parts[0] : splat(1),
                    splat(kUnknownTripCount)};
    Lanes end = splat(INT64_MAX);
    for (const Lanes &part : low.parts)
      computeNumbers(IntegerOp::MaxS, counter.start, part);
    for (const Lanes &part : high.parts)
      computeNumbers(IntegerOp::MinS, end, part);
    uint64_t bits = llvm::maxUIntN(getIntegerWidth(value.getType()));
    for (unsigned lane : getLanes(low && high && step ? ~0U : 0)) {
      int64_t start = counter.start[lane];
      bool runs =
          isUnsigned ? (start & bits) < (end[lane] & bits) : start < end[lane];
      uint64_t span =
          runs ? (static_cast<uint64_t>(end[lane]) - start) & bits : 0;
      counter.trips[lane] = std::min<uint64_t>(
          llvm::divideCeil(span,
                           std::max<uint64_t>(counter.step[lane] & bits, 1)),
          INT64_MAX);
    }
    // The upper bound decides how often the counter moves, not where to.
    Certainty own = std::max(low.certainty, step.certainty);
    certainty = std::max({certainty, own, high.certainty});
    values.set(value, own == Certainty::Unknown
                          ? WarpValue()
                          : WarpValue{{counter.start}, own});
    counters.push_back(counter);
  };

  if (auto affineFor = dyn_cast<affine::AffineForOp>(loop)) {
    addCounter(affineFor.getInductionVar(),
               values.evaluate(affineFor.getLowerBoundMap(),
                               affineFor.getLowerBoundOperands()),
               values.evaluate(affineFor.getUpperBoundMap(),
                               affineFor.getUpperBoundOperands()),
               WarpValue::exact(affineFor.getStepAsInt()));
  } else if (auto parallel = dyn_cast<affine::AffineParallelOp>(loop)) {
    for (auto [dim, step] : llvm::enumerate(parallel.getSteps()))
      addCounter(parallel.getIVs()[dim],
                 values.evaluate(parallel.getLowerBoundMap(dim),
                                 parallel.getLowerBoundsOperands()),
                 values.evaluate(parallel.getUpperBoundMap(dim),
                                 parallel.getUpperBoundsOperands()),
                 WarpValue::exact(step));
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
    degrade(loop, doubts::kTrips);

  Values carried;
  if (isa<scf::ForOp, affine::AffineForOp>(loop))
    carried = get(cast<LoopLikeOpInterface>(loop).getInits());
  runCounters(loop, counters, carried, mask);
  set(loop->getResults(), carried, certainty);
}

} // namespace mlir::swz
