//===- Loops.cpp - Running and sampling loops -----------------------------===//

#include "Analysis/Arithmetic/IntegerOps.h"
#include "Conflicts/Interpreter/Interpreter.h"
#include "Layout/Lanes.h"
#include "MlirVersions.h"

namespace mlir::swz {

/// A while loop cannot be sampled, only cut short, so it gets this many
/// iterations however tight the budget is.
static constexpr int64_t kFewestWhileIterations = 64;

/// A long loop is sampled in windows of consecutive iterations. A window of 48
/// has whole periods of the usual stage counts and swizzles.
static constexpr int64_t kWindows = 4, kSampledIterations = kWindows * 48;
static constexpr int64_t kShortestWindow = 4;

/// Whether an induction variable or a loop-carried value can affect the
/// accesses in `loop`.
bool Interpreter::dependsOnIteration(Operation *loop) {
  auto [entry, isNew] = varying.try_emplace(loop, true);
  if (!isNew || privateArrays.isFilledBy(loop))
    return entry->second;
  SetVector<Value> reached;
  for (Value argument : loop->getRegion(0).getArguments())
    if (WarpValues::isTracked(argument.getType()))
      reached.insert(argument);
  for (size_t next = 0; next < reached.size(); ++next) {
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
        if (getOp(site) != user || !access || access == &use ||
            facts.models.get(*access).dependsOn(use.get()))
          return true;
      }
      reached.insert_range(user->getResults());
    }
  }
  return varying[loop] = false;
}

void Interpreter::runWhile(scf::WhileOp loop, uint32_t mask) {
  Values carried = get(loop.getInits());
  Merge results;
  Trust trust = Trust::Exact;
  for (int64_t iteration = 0; mask && budget >= 0; ++iteration) {
    set(loop.getBeforeArguments(), carried);
    Values passed = runRegion(loop.getBefore(), mask);
    WarpValue condition = passed.front();
    passed.erase(passed.begin());
    trust = std::max(trust, condition.trust);
    auto [going, leaving] = condition.splitLanes(mask);
    // If loaded data decides when the loop ends, make all lanes leave it after
    // `kUnknownIterations`.
    if (!condition.decides() && iteration >= kUnknownIterations)
      leaving = std::exchange(going, 0) | leaving;
    if (leaving)
      deliver(results, passed, leaving, trust);
    if (going && iteration >= std::max(maxIterations, kFewestWhileIterations)) {
      degrade(loop, reasons::kCutLoop);
      trust = Trust::Unknown;
      break;
    }
    if (iteration && going && going != mask)
      degrade(loop, reasons::kUnevenLoop);
    mask = going;
    if (mask) {
      set(loop.getAfterArguments(), passed);
      carried = runRegion(loop.getAfter(), mask);
    }
  }
  if (trust != Trust::Exact)
    degrade(loop, reasons::kTripCount);
  set(loop.getResults(), results.values, trust);
}

void Interpreter::runLoopNest(Operation *loop, ArrayRef<Induction> inductions,
                              Values &carried, uint32_t mask) {
  Region &body = loop->getRegion(0);
  if (inductions.empty()) {
    if (isa<scf::ForOp, affine::AffineForOp>(loop))
      set(body.getArguments().drop_front(), carried);
    // Lanes that have finished keep what they carry.
    Values next = runRegion(body, mask);
    for (auto [old, fresh] : llvm::zip(carried, next))
      old.blend(fresh, mask);
    return;
  }

  const Induction &induction = inductions.front();
  int64_t fewest = INT64_MAX, iterations = 0;
  for (unsigned lane : getLanes(mask)) {
    fewest = std::min(fewest, induction.iterations[lane]);
    iterations = std::max(iterations, induction.iterations[lane]);
  }
  Trust trust = values.get(induction.value).trust;
  if (llvm::any_of(getLanes(mask), [&](unsigned lane) {
        return induction.iterations[lane] &&
               induction.iterations[lane] != iterations;
      }))
    degrade(loop, reasons::kUnevenLoop);
  auto runIteration = [&](int64_t iteration) {
    uint32_t active = 0;
    for (unsigned lane : getLanes(mask))
      active |= static_cast<uint32_t>(iteration < induction.iterations[lane])
                << lane;
    Lanes at = multiplyAdd(splat(iteration), induction.step, induction.start);
    computeNumbers(IntegerOp::CastS, at, at, 64,
                   getIntegerWidth(induction.value.getType()));
    set(induction.value, {{{at}, trust}});
    runLoopNest(loop, inductions.drop_front(), carried, active);
    budget -= 2;
  };

  // Run every iteration, or a few evenly spread windows of them. If all
  // iterations access the same addresses, two are enough: the second shows what
  // is repeated from the first.
  bool carries = llvm::any_of(
      carried, [](const WarpValue &value) { return value.decides(); });
  int64_t windows = 1, length = iterations;
  if (fewest == iterations && iterations > (carries ? maxIterations : 2) &&
      !dependsOnIteration(loop)) {
    length = 2;
  } else if (iterations > maxIterations) {
    degrade(loop, reasons::kLongLoop);
    privateArrays.forget(loop);
    int64_t samples = std::min(maxIterations, kSampledIterations);
    windows = carries || samples < kWindows * kShortestWindow ? 1 : kWindows;
    length = samples / windows;
  }
  double outer = weight;
  weight *= iterations ? static_cast<double>(iterations) /
                             static_cast<double>(windows * length)
                       : 0;
  for (int64_t window = 0; window < windows && length; ++window) {
    int64_t first = (iterations - length) / std::max<int64_t>(windows - 1, 1) /
                    length * length * window;
    for (int64_t iteration = 0; iteration < length && budget >= 0; ++iteration)
      runIteration(first + iteration);
  }
  weight = outer;
  if (windows * length < iterations)
    for (WarpValue &value : carried)
      value.limitTrust(value.decides() ? Trust::Unknown : Trust::Data);
}

void Interpreter::runLoop(Operation *loop, uint32_t mask) {
  SmallVector<Induction, 1> inductions;
  Trust trust = Trust::Exact;
  auto forLoop = dyn_cast<scf::ForOp>(loop);
  bool isUnsigned = forLoop && comparesUnsigned(forLoop);
  // The lower bound is the largest of `low`, and the upper the smallest `high`.
  auto addInduction = [&](Value value, const WarpValue &low,
                          const WarpValue &high, const WarpValue &step) {
    Induction induction{value, splat(INT64_MIN),
                        step ? step.parts[0] : splat(1),
                        splat(kUnknownIterations)};
    Lanes end = splat(INT64_MAX);
    for (const Lanes &part : low.parts)
      computeNumbers(IntegerOp::MaxS, induction.start, part);
    for (const Lanes &part : high.parts)
      computeNumbers(IntegerOp::MinS, end, part);
    uint64_t bits = llvm::maxUIntN(getIntegerWidth(value.getType()));
    for (unsigned lane : getLanes(
             low.decides() && high.decides() && step.decides() ? ~0U : 0)) {
      int64_t start = induction.start[lane];
      bool runs =
          isUnsigned ? (start & bits) < (end[lane] & bits) : start < end[lane];
      uint64_t span =
          runs ? (static_cast<uint64_t>(end[lane]) - start) & bits : 0;
      induction.iterations[lane] = std::min<uint64_t>(
          llvm::divideCeil(span,
                           std::max<uint64_t>(induction.step[lane] & bits, 1)),
          INT64_MAX);
    }
    // The upper bound affects the number of iterations, but not the values of
    // the induction variable.
    Trust own = std::max(low.trust, step.trust);
    trust = std::max({trust, own, high.trust});
    if (isMappedToBlocks(loop)) {
      // The sampled block runs one iteration.
      int64_t block = values.getSample().blockId[inductions.size() % 3];
      if (induction.iterations != splat(1))
        own = std::max(own, Trust::Sampled);
      for (auto [start, step, iterations] :
           llvm::zip(induction.start, induction.step, induction.iterations)) {
        start += static_cast<uint64_t>(step) * std::min(block, iterations - 1);
        iterations = std::min<int64_t>(iterations, 1);
      }
    }
    values.set(value, own == Trust::Unknown
                          ? WarpValue()
                          : WarpValue{{induction.start}, own});
    inductions.push_back(induction);
  };

  if (auto affineFor = dyn_cast<affine::AffineForOp>(loop)) {
    addInduction(affineFor.getInductionVar(),
                 values.evaluate(affineFor.getLowerBoundMap(),
                                 affineFor.getLowerBoundOperands()),
                 values.evaluate(affineFor.getUpperBoundMap(),
                                 affineFor.getUpperBoundOperands()),
                 WarpValue::exact(affineFor.getStepAsInt()));
  } else if (auto parallel = dyn_cast<affine::AffineParallelOp>(loop)) {
    for (auto [dim, step] : llvm::enumerate(parallel.getSteps()))
      addInduction(parallel.getIVs()[dim],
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
      addInduction(value, values.get(low), values.get(high), values.get(step));
  }
  if (trust != Trust::Exact)
    degrade(loop, reasons::kTripCount);

  Values carried;
  if (isa<scf::ForOp, affine::AffineForOp>(loop))
    carried = get(cast<LoopLikeOpInterface>(loop).getInits());
  runLoopNest(loop, inductions, carried, mask);
  set(loop->getResults(), carried, trust);
}

} // namespace mlir::swz
