//===- Interpreter.cpp - Ops, branches and calls --------------------------===//

#include "Conflicts/Interpreter/Interpreter.h"

#include "Layout/Lanes.h"
#include "mlir/IR/IntegerSet.h"

namespace mlir::swz {

/// Recording an instruction takes as long as evaluating this many ops.
static constexpr int64_t kRecordCost = 4;

void Interpreter::degrade(Operation *op, const Doubt &doubt) {
  if (degraded.insert({op, doubt.format}).second)
    for (Site site : sites.get(op))
      trace[site].add(doubt);
}

Interpreter::Values Interpreter::get(ValueRange range) {
  return llvm::map_to_vector<2>(range,
                                [&](Value value) { return values.get(value); });
}

void Interpreter::set(ValueRange range, Values results, Certainty atBest) {
  results.resize(range.size());
  for (auto [value, result] : llvm::zip(range, results)) {
    result.certainty = std::max(result.certainty, atBest);
    values.set(value, result ? std::move(result) : WarpValue());
  }
}

void Interpreter::runBody(Block &body, uint32_t mask) {
  for (Operation &op : body.without_terminator())
    if (--budget >= 0)
      runOp(&op, mask);
  // A terminator such as scf.reduce has code of its own.
  if (Operation *last = &body.back(); last->getNumRegions())
    degrade(last, doubts::kNoModel.blame(last));
}

/// Returns what the region yields.
Interpreter::Values Interpreter::runRegion(Region &region, uint32_t mask) {
  if (region.empty())
    return {};
  if (!region.hasOneBlock())
    return runBlocks(region, mask);
  runBody(region.front(), mask);
  return get(region.front().back().getOperands());
}

/// Runs region `i` of `op` on `masks[i]`.
void Interpreter::runBranches(Operation *op, Certainty certainty,
                              ArrayRef<uint32_t> masks) {
  if (certainty != Certainty::Exact)
    degrade(op, doubts::kBranch);
  Merge results;
  for (auto [region, mask] : llvm::zip(op->getRegions(), masks))
    if (mask)
      results.add(runRegion(region, mask), mask);
  set(op->getResults(), results.values, certainty);
}

void Interpreter::runSwitch(scf::IndexSwitchOp op, uint32_t mask) {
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

void Interpreter::runAffineIf(affine::AffineIfOp op, uint32_t mask) {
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

void Interpreter::runCall(CallOpInterface call, FunctionOpInterface callee,
                          uint32_t mask) {
  constexpr size_t kMaxCallDepth = 64;
  if (activeCalls.size() > kMaxCallDepth ||
      !activeCalls.insert(callee).second) {
    degrade(call, doubts::kRecursion.blame(call));
    return set(call->getResults(), {});
  }
  set(callee.getArguments(), get(call.getArgOperands()));
  set(call->getResults(), runRegion(callee.getFunctionBody(), mask));
  activeCalls.erase(callee);
}

void Interpreter::runOp(Operation *op, uint32_t mask) {
  FunctionOpInterface callee = sites.getCallee(op);
  if (!callee &&
      (!op->getNumRegions() || isa<memref::GenericAtomicRMWOp>(op))) {
    if (trace.contains(op))
      recorder.record(op, mask, weight);
    for (OpOperand &use : op->getOpOperands())
      if (!use.get().getType().isIntOrIndexOrFloat() && trace.contains(&use))
        budget -= kRecordCost * recorder.record(&use, mask, weight);
    if (isa<gpu::BarrierOp>(op))
      recorder.endStretch();
    return values.evaluate(op);
  }
  if (sites.get(op).empty() &&
      llvm::none_of(op->getResultTypes(), WarpValues::isTracked))
    return;

  if (callee)
    return runCall(cast<CallOpInterface>(op), callee, mask);
  if (isMappedLoop(op)) {
    degrade(op, doubts::kMappedLoop.blame(op));
    return set(op->getResults(), {});
  }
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
  degrade(op, doubts::kNoModel.blame(op));
  set(op->getResults(), {});
}

bool Interpreter::run() {
  for (Site site : sites.get(launch.kernel))
    trace[site];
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

bool Interpreter::usesSample() const {
  return llvm::any_of(trace, [](const auto &entry) {
    return entry.second.doubt.certainty == Certainty::Sampled &&
           entry.second.dependsOnSample;
  });
}

} // namespace mlir::swz
