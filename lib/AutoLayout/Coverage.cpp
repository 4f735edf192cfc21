//===- Coverage.cpp - Views that read only what they wrote ----------------===//

#include "AutoLayout/Coverage.h"

#include "Analysis/Accesses.h"
#include "Analysis/Effects.h"
#include "Analysis/Ids.h"
#include "Analysis/Loops.h"
#include "Analysis/Uniformity.h"
#include "AutoLayout/WrittenElements.h"
#include "Conflicts/ScratchCopy.h"
#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "Transforms/Copies/Copies.h"
#include "Transforms/Expansion/Expand.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

#include <deque>

namespace mlir::swz {

namespace {

class CoverageRun {
public:
  CoverageRun(const CoverageQuery &query, const BufferAnalysis &buffers);

  std::string run();

private:
  /// The active lanes of each warp.
  using Masks = SmallVector<uint32_t>;
  void runBlock(Block &block, const Masks &masks);
  void runOp(Operation *op, const Masks &masks);
  void runUnknown(Operation *op, const Masks &masks);
  bool runIf(scf::IfOp branch, const Masks &masks);
  bool runFor(Operation *loop, const Masks &masks);
  void runCall(CallOpInterface call, const Masks &masks);
  void evaluate(Operation *op, const Masks &masks);
  void forget(ValueRange values);
  bool isComplete() const {
    return query.hasOneOffset && written.isWholeViewSeen();
  }

  const CoverageQuery &query;
  IndexBits bits;
  UniformityAnalysis uniformity;
  SharedArrays arrays;
  std::deque<WarpValues> warps;
  Masks allLanes;
  DenseSet<OpOperand *> uses;
  /// The ops that have one of `uses`, or pass a view to a function, or contain
  /// such an op.
  DenseSet<Operation *> relevant;
  DenseSet<Operation *> activeCallees;
  WrittenElements written;
  /// Whether all lanes in the masks are known to be here.
  bool isConverged = true;
  /// The lanes that have run an op, summed over all ops.
  int64_t laneOps = 0;
  std::string problem;
};

} // namespace

SetVector<Operation *> findCalls(const Buffer &buffer) {
  SetVector<Operation *> calls;
  for (Value value : buffer.values)
    calls.insert_range(llvm::make_filter_range(value.getUsers(),
                                               llvm::IsaPred<CallOpInterface>));
  return calls;
}

static bool isIdle(ArrayRef<uint32_t> masks) {
  return llvm::all_of(masks, [](uint32_t mask) { return !mask; });
}

static bool isWarpBarrier(Operation *op) {
  APInt members;
  return isa<NVVM::SyncWarpOp>(op) &&
         matchPattern(op->getOperand(0), m_ConstantInt(&members)) &&
         members.isAllOnes();
}

CoverageRun::CoverageRun(const CoverageQuery &query,
                         const BufferAnalysis &buffers)
    : query(query), bits(buffers.getFlow()), uniformity(buffers, bits),
      arrays(query.launch.kernel), written(getMemRefType(query.roots.front())) {
  const Dim3 &block = *query.launch.block;
  for (int64_t left = block[0] * block[1] * block[2]; left > 0;
       left -= kWarpLanes) {
    // The sample only gives values that are not exact, and those are not used.
    warps.emplace_back(query.launch, block, Sample{{}, 1, 1}, arrays)
        .startWarp(static_cast<int64_t>(allLanes.size()));
    allLanes.push_back(
        llvm::maskTrailingOnes<uint32_t>(std::min<int64_t>(left, kWarpLanes)));
  }
  auto markRelevant = [&](Operation *op) {
    while (op && relevant.insert(op).second)
      op = op->getParentOp();
  };
  for (Value root : query.roots) {
    const Buffer &buffer = buffers.getBuffer(root);
    for (OpOperand *use : buffer.uses)
      if (!touchesNoElement(*use) &&
          !isa<memref::PrefetchOp>(use->getOwner())) {
        uses.insert(use);
        markRelevant(use->getOwner());
      }
    llvm::for_each(findCalls(buffer), markRelevant);
  }
}

void CoverageRun::forget(ValueRange values) {
  for (Value value : values)
    for (WarpValues &warp : warps)
      warp.set(value, {});
}

void CoverageRun::evaluate(Operation *op, const Masks &masks) {
  // What lanes exchange depends on which of them are active.
  bool exchanges = isa<gpu::ShuffleOp, NVVM::ShflOp, NVVM::VoteSyncOp,
                       gpu::SubgroupBroadcastOp>(op);
  if (exchanges ? !isConverged || masks != allLanes
                : !isMemoryEffectFree(op) &&
                      !isa<memref::AllocOp, memref::AllocaOp>(op))
    return forget(op->getResults());
  for (auto [warp, mask] : llvm::zip(warps, masks))
    if (mask)
      warp.evaluate(op, mask);
}

/// Checks the regions of `op` for any values of their arguments, and any number
/// of executions.
void CoverageRun::runUnknown(Operation *op, const Masks &masks) {
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    if (!region.hasOneBlock()) {
      problem = "it is used in code that is not structured; use scf or affine "
                "ops there";
      return;
    }
    WrittenElements::State before = written.getState();
    llvm::SaveAndRestore converged(isConverged,
                                   isConverged && uniformity.getControl(op) ==
                                                      Uniformity::Uniform);
    forget(region.getArguments());
    runBlock(region.front(), masks);
    written.restore(before);
  }
}

/// Returns false, and does nothing, if the condition is not known.
bool CoverageRun::runIf(scf::IfOp branch, const Masks &masks) {
  std::array<Masks, 2> sides = {masks, masks};
  for (auto [index, warp] : llvm::enumerate(warps)) {
    if (!masks[index])
      continue;
    const WarpValue &condition = warp.get(branch.getCondition());
    if (condition.trust != Trust::Exact)
      return false;
    sides[0][index] &= condition.getTrueLanes();
    sides[1][index] &= ~condition.getTrueLanes();
  }
  for (auto [region, side] : llvm::zip(branch->getRegions(), sides))
    if (!region.empty())
      runBlock(region.front(), side);
  return true;
}

/// Returns false, and does nothing, unless `loop` is a `for` with known bounds
/// whose iterations can rely on the writes of earlier ones.
bool CoverageRun::runFor(Operation *loop, const Masks &masks) {
  std::optional<LoopBounds> bounds = LoopBounds::getOfFor(loop);
  if (!bounds || (query.loop && loop->isAncestor(query.loop)))
    return false;
  Block &body = loop->getRegion(0).front();
  Value induction = body.getArgument(0);
  // Bounds this small mean the same with and without a sign, and cannot wrap.
  int64_t limit = llvm::maxIntN(getIntegerWidth(induction.getType())) / 2;
  // For each warp: the induction variable, the upper bound and the step.
  SmallVector<std::array<WarpValue, 3>, 0> counts(warps.size());
  for (auto [warp, mask, count] : llvm::zip(warps, masks, counts))
    for (auto [form, value] :
         llvm::zip(std::array{&bounds->lower, &bounds->upper, &bounds->step},
                   count)) {
      if (!mask)
        break;
      value = warp.evaluate(form->map, form->operands);
      if (value.trust != Trust::Exact || value.parts.size() != 1)
        return false;
      for (unsigned lane : getLanes(mask))
        if (value.parts[0][lane] < 0 || value.parts[0][lane] > limit)
          return false;
    }

  Masks active = masks;
  ValueRange carried = cast<LoopLikeOpInterface>(loop).getInits();
  while (problem.empty() && !isComplete()) {
    for (auto [warp, mask, count] : llvm::zip(warps, active, counts)) {
      if (!mask)
        continue;
      auto &[current, upper, step] = count;
      for (unsigned lane : getLanes(mask))
        if (current.parts[0][lane] >= upper.parts[0][lane])
          mask &= ~(1U << lane);
      SmallVector<WarpValue, 2> arguments = {current};
      for (Value value : carried)
        arguments.push_back(warp.get(value));
      for (auto [argument, value] : llvm::zip(body.getArguments(), arguments))
        warp.set(argument, std::move(value));
      computeValue(IntegerOp::Add, current, step);
    }
    if (isIdle(active))
      break;
    runBlock(body, active);
    carried = body.getTerminator()->getOperands();
  }
  return true;
}

void CoverageRun::runCall(CallOpInterface call, const Masks &masks) {
  auto callee =
      dyn_cast_if_present<FunctionOpInterface>(call.resolveCallable());
  if (!callee || !callee.getFunctionBody().hasOneBlock() ||
      !activeCallees.insert(callee).second) {
    problem = "it is passed to a function that is recursive or not structured; "
              "inline that function";
    return;
  }
  for (WarpValues &warp : warps)
    for (auto [argument, operand] :
         llvm::zip(callee.getArguments(), call.getArgOperands()))
      warp.set(argument, warp.get(operand));
  runBlock(callee.getFunctionBody().front(), masks);
  activeCallees.erase(callee);
}

void CoverageRun::runOp(Operation *op, const Masks &masks) {
  for (OpOperand &use : op->getOpOperands())
    if (uses.contains(&use))
      for (auto [warp, mask] : llvm::enumerate(masks))
        if (mask && problem.empty())
          problem = written.access(use, warps[warp], mask);

  // A barrier does not show that all threads are here: others may have exited.
  if (isBlockBarrier(op) && isConverged && masks == allLanes)
    written.passBlockBarrier();
  else if (isWarpBarrier(op) && isConverged)
    written.passWarpBarrier(
        [&](int64_t warp) { return masks[warp] == allLanes[warp]; });

  if (auto call = dyn_cast<CallOpInterface>(op); call && relevant.contains(op))
    runCall(call, masks);
  if (!op->getNumRegions())
    return evaluate(op, masks);
  auto branch = dyn_cast<scf::IfOp>(op);
  if (relevant.contains(op) &&
      !(branch ? runIf(branch, masks) : runFor(op, masks)))
    runUnknown(op, masks);
  forget(op->getResults());
}

void CoverageRun::runBlock(Block &block, const Masks &masks) {
  if (isIdle(masks))
    return;
  for (Operation &op : block) {
    if (!problem.empty() || isComplete())
      return;
    runOp(&op, masks);
    laneOps += static_cast<int64_t>(warps.size()) * kWarpLanes;
    constexpr int64_t kMaxLaneOps = 1 << 25;
    if (laneOps > kMaxLaneOps || written.isExhausted())
      problem = "it takes too long to follow the accesses before all of the "
                "view is written; fill the view sooner";
  }
}

std::string CoverageRun::run() {
  runBlock(query.launch.kernel->getRegion(0).front(), allLanes);
  return problem;
}

std::string describeUncoveredRead(const CoverageQuery &query,
                                  const BufferAnalysis &buffers) {
  if (!query.launch.block)
    return "the kernel does not state its block size; add known_block_size";
  // Compound ops are expanded in a copy of all code that uses the views.
  Operation *scope = query.launch.kernel;
  bool needsCallees = llvm::any_of(query.roots, [&](Value root) {
    return !findCalls(buffers.getBuffer(root)).empty();
  });
  while (scope != buffers.getTop() &&
         (needsCallees || !scope->hasTrait<OpTrait::IsIsolatedFromAbove>()))
    scope = scope->getParentOp();
  ScratchCopy copy(scope);
  auto getCopy = [&](Operation *op) {
    return op == scope ? copy.top : copy.mapping.lookupOrNull(op);
  };
  Launch launch = query.launch;
  launch.kernel = getCopy(launch.kernel);
  SmallVector<Value> roots = llvm::map_to_vector(
      query.roots, [&](Value root) { return copy.mapping.lookup(root); });
  CoverageQuery copied{launch, roots, query.hasOneOffset, getCopy(query.loop)};
  IRRewriter rewriter(scope->getContext());
  // Every plan of a copy touches the same elements. A copy that cannot be
  // expanded stays, as an access to unknown ones.
  CopyOptions plain;
  plain.isPlain = true;
  llvm::consumeError(expandCopies(rewriter, copy.top, plain).takeError());
  expandCompoundOps(rewriter, copy.top, [&](OpOperand &use) {
    // An expansion replaces the ops in its regions, which the query may name.
    Operation *op = use.getOwner();
    return isShared(use.get().getType()) &&
           !(copied.loop && op->isAncestor(copied.loop)) &&
           llvm::none_of(roots, [&](Value root) {
             return op->isAncestor(getOwner(root));
           });
  });
  return CoverageRun(copied, BufferAnalysis(copy.top)).run();
}

} // namespace mlir::swz
