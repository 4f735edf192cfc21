//===- Tracer.cpp - Ops, branches and calls -------------------------------===//

#include "Analysis/Tracer.h"

#include "Layout/Lanes.h"
#include "mlir/IR/IntegerSet.h"

namespace mlir::swz {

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

Tracer::Values Tracer::get(ValueRange range) {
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

void Tracer::runBody(Block &body, uint32_t mask) {
  for (Operation &op : body.without_terminator())
    if (--budget >= 0)
      runOp(&op, mask);
}

/// Returns what the region yields.
Tracer::Values Tracer::runRegion(Region &region, uint32_t mask) {
  if (region.empty())
    return {};
  if (!region.hasOneBlock())
    return runBlocks(region, mask);
  runBody(region.front(), mask);
  return get(region.front().back().getOperands());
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

} // namespace mlir::swz
