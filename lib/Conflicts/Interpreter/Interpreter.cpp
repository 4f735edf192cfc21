//===- Interpreter.cpp - Ops, branches and calls --------------------------===//

#include "Conflicts/Interpreter/Interpreter.h"

#include "Layout/Lanes.h"
#include "mlir/IR/IntegerSet.h"

namespace mlir::swz {

/// Recording an instruction takes as long as evaluating this many ops.
static constexpr int64_t kRecordCost = 4;

void Interpreter::degrade(Operation *op, const InexactReason &reason) {
  if (degraded.insert({op, reason.format}).second)
    for (Site site : sites.get(op))
      trace.accesses[site].add(reason);
}

void Interpreter::degrade(Block *block, const InexactReason &reason) {
  if (degraded.insert({block, reason.format}).second)
    for (Site site : sites.get(block))
      trace.accesses[site].add(reason);
}

/// Adds the values that `lanes` bring to `merge`. A lane that arrives twice has
/// taken both sides of a branch whose condition has this `trust`, and keeps
/// either value.
void Interpreter::deliver(Merge &merge, Values more, uint32_t lanes,
                          Trust trust) {
  if (uint32_t twice = merge.mask & lanes) {
    uint32_t keeps = twice & values.tossCoins();
    for (auto [value, old] : llvm::zip(more, merge.values)) {
      value.blend(old, keeps);
      value.limitTrust(trust);
    }
  }
  merge.add(more, lanes);
}

Interpreter::Values Interpreter::get(ValueRange range) {
  return llvm::map_to_vector<2>(range,
                                [&](Value value) { return values.get(value); });
}

void Interpreter::set(ValueRange range, Values results, Trust atBest) {
  results.resize(range.size());
  for (auto [value, result] : llvm::zip(range, results)) {
    result.limitTrust(atBest);
    values.set(value, std::move(result));
  }
}

void Interpreter::runBody(Block &body, uint32_t mask) {
  trace.blockRuns[&body] += weight;
  // The kernel op of another dialect may have no terminator.
  Block::iterator end = body.end();
  if (!body.empty() && body.back().hasTrait<OpTrait::IsTerminator>())
    --end;
  for (Operation &op : llvm::make_range(body.begin(), end))
    if (--budget >= 0 && !values.reevaluate(&op) &&
        !recorder.repeat(&op, mask, weight))
      runOp(&op, mask);
  // A terminator such as scf.reduce has code of its own.
  if (end != body.end() && end->getNumRegions())
    degrade(&*end, reasons::kNoModel.blame(&*end));
}

/// Returns what the region yields.
Interpreter::Values Interpreter::runRegion(Region &region, uint32_t mask) {
  if (region.empty() || region.front().empty())
    return {};
  if (!region.hasOneBlock())
    return runBlocks(region, mask);
  runBody(region.front(), mask);
  return get(region.front().back().getOperands());
}

/// Marks as inexact the similar accesses on the two sides of `branch`. LLVM can
/// merge them into one, which costs less when lanes diverge there.
void Interpreter::degradeLikeSides(Operation *branch) {
  if (!degraded.insert({branch, reasons::kJoinedSides.format}).second)
    return;
  std::map<std::optional<AccessKind>, SmallVector<Site>> byKind;
  for (Site site : sites.get(branch))
    if (auto *use = dyn_cast<OpOperand *>(site);
        use && getOp(site)->getParentOp() == branch)
      byKind[facts.models.get(*use).kind].push_back(site);
  for (const auto &[kind, like] : byKind)
    if (getOp(like.front())->getParentRegion() !=
        getOp(like.back())->getParentRegion())
      for (Site site : like)
        trace.accesses[site].add(reasons::kJoinedSides);
}

/// Marks as inexact the copies in a skipped `block`. `ptxas` replaces a branch
/// around a few instructions by a predicate, and the hardware counts a copy
/// even if no lane's predicate is set.
void Interpreter::degradeSkippedCopies(Block *block) {
  constexpr size_t kMaxPredicated = 2;
  ArrayRef<Site> skipped = sites.get(block);
  for (Site site :
       skipped.take_front(skipped.size() > kMaxPredicated ? 0 : kMaxPredicated))
    if (auto *use = dyn_cast<OpOperand *>(site);
        use && facts.models.get(*use).kind == AccessKind::AsyncCopy)
      trace.accesses[site].add(reasons::kSkippedCopy);
}

/// Runs region `i` of `op` on `masks[i]`.
void Interpreter::runBranches(Operation *op, Trust trust,
                              ArrayRef<uint32_t> masks) {
  if (trust != Trust::Exact)
    degrade(op, reasons::kBranch);
  Merge results;
  for (auto [region, mask] : llvm::zip(op->getRegions(), masks))
    if (mask)
      deliver(results, runRegion(region, mask), mask, trust);
    else if (!region.empty())
      degradeSkippedCopies(&region.front());
  if (llvm::count(masks, 0U) + 1 < static_cast<int64_t>(masks.size()))
    degradeLikeSides(op);
  set(op->getResults(), results.values, trust);
}

void Interpreter::runSwitch(scf::IndexSwitchOp op, uint32_t mask) {
  const WarpValue &flag = values.get(op.getArg());
  SmallVector<uint32_t> masks(op->getNumRegions(), flag.decides() ? 0 : mask);
  for (unsigned lane : getLanes(flag.decides() ? mask : 0)) {
    const int64_t *found = llvm::find(op.getCases(), flag.parts[0][lane]);
    masks[found == op.getCases().end() ? 0
                                       : found - op.getCases().begin() + 1] |=
        1U << lane;
  }
  runBranches(op, flag.trust, masks);
}

void Interpreter::runAffineIf(affine::AffineIfOp op, uint32_t mask) {
  IntegerSet set = op.getIntegerSet();
  WarpValue sides =
      values.evaluate(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                     set.getConstraints(), op.getContext()),
                      op.getOperands());
  if (!sides.decides())
    return runBranches(op, sides.trust, {mask, mask});
  uint32_t holds = mask;
  for (auto [index, side] : llvm::enumerate(sides.parts))
    for (unsigned lane : getLanes(mask))
      if (set.isEq(index) ? side[lane] != 0 : side[lane] < 0)
        holds &= ~(1U << lane);
  runBranches(op, sides.trust, {holds, mask & ~holds});
}

void Interpreter::runCall(CallOpInterface call, FunctionOpInterface callee,
                          uint32_t mask) {
  constexpr size_t kMaxCallDepth = 64;
  if (activeCalls.size() > kMaxCallDepth ||
      !activeCalls.insert(callee).second) {
    degrade(call, reasons::kRecursion.blame(call));
    return set(call->getResults(), {});
  }
  set(callee.getArguments(), get(call.getArgOperands()));
  set(call->getResults(), runRegion(callee.getFunctionBody(), mask));
  activeCalls.erase(callee);
}

void Interpreter::runOp(Operation *op, uint32_t mask) {
  if (privateArrays.run(op, values, mask))
    return;
  FunctionOpInterface callee = sites.getCallee(op);
  if (!callee &&
      (!op->getNumRegions() || isa<memref::GenericAtomicRMWOp>(op))) {
    if (trace.accesses.contains(op))
      recorder.record(op, mask, weight);
    for (OpOperand &use : op->getOpOperands())
      if (!use.get().getType().isIntOrIndexOrFloat() &&
          trace.accesses.contains(&use))
        budget -= kRecordCost * recorder.record(&use, mask, weight);
    if (isBarrier(op))
      recorder.passBarrier();
    return values.evaluate(op, mask);
  }
  if (sites.get(op).empty() && !privateArrays.isFilledBy(op) &&
      llvm::none_of(op->getResultTypes(), WarpValues::isTracked))
    return;

  if (callee)
    return runCall(cast<CallOpInterface>(op), callee, mask);
  if (isMappedLoop(op) && !isMappedToBlocks(op)) {
    degrade(op, reasons::kMappedLoop.blame(op));
    return set(op->getResults(), {});
  }
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    const WarpValue &condition = values.get(branch.getCondition());
    return runBranches(op, condition.trust, condition.splitLanes(mask));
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
    return runBranches(op, Trust::Exact, {mask});
  degrade(op, reasons::kNoModel.blame(op));
  set(op->getResults(), {});
}

bool Interpreter::run() {
  Operation *kernel = facts.launch.kernel;
  for (Site site : sites.get(kernel))
    trace.accesses[site];
  values.setArguments(facts.arguments);
  int64_t threads = llvm::product_of(facts.block);
  for (int64_t first = 0; first < threads && !trace.accesses.empty();
       first += kWarpLanes) {
    values.startWarp(first / kWarpLanes);
    warpLanes = llvm::maskTrailingOnes<uint32_t>(
        std::min<int64_t>(threads - first, kWarpLanes));
    // Each warp gets an equal share of the remaining budget. A quarter of that
    // is kept for the code after its loops.
    floor = budget -
            budget /
                llvm::divideCeilSigned(threads - first, int64_t{kWarpLanes}) *
                3 / 4;
    runRegion(kernel->getRegion(0), warpLanes);
    recorder.endWarp();
  }
  return budget >= 0;
}

} // namespace mlir::swz
