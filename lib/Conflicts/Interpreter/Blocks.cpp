//===- Blocks.cpp - Regions of several blocks -----------------------------===//

#include "Conflicts/Interpreter/Interpreter.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::swz {

/// One run of a region.
class Interpreter::BlockRun {
public:
  BlockRun(Interpreter &machine, BlockOrder &order)
      : machine(machine), order(order) {}

  Values run(uint32_t mask);

private:
  struct ActiveLoop {
    const BlockOrder::Loop *loop;
    uint32_t mask;
    int64_t iterations = 0;
    /// The lowest trust among the conditions by which lanes leave the loop.
    Trust trust = Trust::Exact;
    /// Whether this iteration, and the one before, passed an exit whose
    /// condition was decided.
    bool hasDecidedExit = false, hadDecidedExit = false;
  };

  SmallVector<uint32_t> splitLanes(Operation *branch, uint32_t mask,
                                   Trust &trust);
  void degradeBranch(Block *block);
  void degrade(const BlockOrder::Loop &loop, const InexactReason &reason);
  bool startIteration(const BlockOrder::Step &step, uint32_t mask);
  void leaveLoops(unsigned step);
  void checkReconvergence(Block *block, uint32_t mask);
  bool mustHurry() const {
    return machine.budget <= machine.floor || machine.recorder.isFull();
  }
  void runStep(const BlockOrder::Step &step, const Merge &entry);

  Interpreter &machine;
  BlockOrder &order;
  std::map<unsigned, Merge> waiting;
  SmallVector<ActiveLoop> loops;
  DenseSet<Block *> visited;
  /// The lanes that last ran each block that ends in a choice.
  DenseMap<Block *, uint32_t> forkLanes;
  Merge exits;
  Trust control = Trust::Exact;
};

/// The lanes that take each successor of `branch`.
SmallVector<uint32_t> Interpreter::BlockRun::splitLanes(Operation *branch,
                                                        uint32_t mask,
                                                        Trust &trust) {
  SmallVector<uint32_t> masks(branch->getNumSuccessors(), mask);
  if (masks.size() == 1)
    return masks;
  bool isSwitch = isa<cf::SwitchOp, LLVM::SwitchOp>(branch);
  trust = Trust::Unknown;
  if (!isSwitch && !isa<cf::CondBranchOp, LLVM::CondBrOp>(branch))
    return masks;
  const WarpValue &flag = machine.values.get(branch->getOperand(0));
  trust = flag.trust;
  // If loaded data decides when the loop ends, make all lanes leave it after
  // `kUnknownIterations`.
  if (!flag.decides() && !loops.empty() &&
      loops.back().trust > Trust::Sampled && !loops.back().hadDecidedExit &&
      loops.back().iterations + 1 >= kUnknownIterations)
    return masks;
  if (!isSwitch)
    return llvm::to_vector(flag.splitLanes(mask));
  if (!flag.decides())
    return masks;
  auto labels = branch->getAttrOfType<DenseIntElementsAttr>("case_values");
  for (auto [index, label] : llvm::enumerate(labels.getValues<APInt>())) {
    masks[index + 1] = 0;
    for (unsigned lane : getLanes(masks[0]))
      if (flag.parts[0][lane] == label.getSExtValue())
        masks[index + 1] |= 1U << lane;
    masks[0] &= ~masks[index + 1];
  }
  return masks;
}

/// Marks as inexact all that the branch of `block` decides: the blocks that can
/// run before its paths meet again, and the values that they pass on.
void Interpreter::BlockRun::degradeBranch(Block *block) {
  SmallVector<Block *> branches = {block};
  while (!branches.empty()) {
    Block *from = branches.pop_back_val();
    if (from->getNumSuccessors() < 2 ||
        !machine.degradedBranches.insert(from).second)
      continue;
    Block *join = order.getJoin(from);
    machine.degradedJoins.insert(join);
    for (Block *next : from->getSuccessors())
      for (; next && next != join; next = order.getJoin(next)) {
        machine.degrade(next, reasons::kBranch);
        machine.degradedJoins.insert(next);
        branches.push_back(next);
      }
  }
}

void Interpreter::BlockRun::degrade(const BlockOrder::Loop &loop,
                                    const InexactReason &reason) {
  if (machine.degraded.insert({&loop, reason.format}).second)
    for (Block *block : loop.blocks->blocks())
      machine.degrade(block, reason);
}

/// Returns false if the lanes of `mask` are to run no more of `step`'s loop.
bool Interpreter::BlockRun::startIteration(const BlockOrder::Step &step,
                                           uint32_t mask) {
  const BlockOrder::Loop &loop = *step.loop;
  auto leave = [&] {
    if (Block *exit = loop.exits.empty() ? nullptr : loop.exits.front())
      waiting[order.getStep(exit)].add(Values(exit->getNumArguments()), mask);
    return false;
  };
  if (!step.isRepeat && loop.isIdle)
    return leave();
  // A jump back to an earlier step ends a loop even if lanes wait in it.
  if (!step.isRepeat || loops.empty() || loops.back().loop != &loop)
    loops.push_back({&loop, mask});
  if (!step.isRepeat)
    return true;
  ActiveLoop &active = loops.back();
  if (mask != active.mask)
    degrade(loop, reasons::kUnevenLoop);
  active.hadDecidedExit = std::exchange(active.hasDecidedExit, false);
  bool isOnData = !active.hadDecidedExit && active.trust > Trust::Sampled;
  if (++active.iterations >= kUnknownIterations && isOnData)
    return false;
  if (!mustHurry())
    return true;
  machine.wasHurried = true;
  degrade(loop, reasons::kCutLoop);
  active.trust = control = Trust::Unknown;
  for (Block *block : loop.blocks->blocks())
    degradeBranch(block);
  return leave();
}

/// Ends the loops that `step` is not in.
void Interpreter::BlockRun::leaveLoops(unsigned step) {
  while (!loops.empty() &&
         (step <= loops.back().loop->first || step > loops.back().loop->last)) {
    ActiveLoop done = loops.pop_back_val();
    if (done.trust != Trust::Exact)
      machine.set(done.loop->results, machine.get(done.loop->results),
                  done.trust);
  }
}

/// The lanes of `mask` have come to `block` by different paths. `ptxas` is sure
/// to reconverge them only if no lane that split off with them has gone past
/// it, as one can when a case of a switch falls through to the next. If it does
/// not, each group runs the block by itself.
void Interpreter::BlockRun::checkReconvergence(Block *block, uint32_t mask) {
  uint32_t missing = forkLanes.lookup(order.getFork(block)) & ~mask;
  auto onlyReturns = [](Block *next) {
    return llvm::hasSingleElement(*next) && !next->getNumSuccessors();
  };
  bool isPassed = llvm::any_of(waiting, [&](const auto &entry) {
    return entry.second.mask & missing &&
           !onlyReturns(order.getSteps()[entry.first].block);
  });
  if (isPassed && machine.partialJoins.insert(block).second)
    for (Block *dominated : order.getDominated(block))
      machine.degrade(dominated, reasons::kPartialJoin);
}

void Interpreter::BlockRun::runStep(const BlockOrder::Step &step,
                                    const Merge &entry) {
  Block *block = step.block;
  if (entry.hasRejoined && !step.isRepeat)
    checkReconvergence(block, entry.mask);
  if (step.successors.size() > 1)
    forkLanes[block] = entry.mask;
  // Lanes that have left a loop keep the values that they left with.
  Values kept;
  if (!step.results.empty() && !visited.insert(block).second)
    kept = machine.get(step.results);
  // A loop's header counts as a join only if it has a predecessor besides its
  // entry and its back edge.
  bool isDegraded =
      machine.degradedJoins.contains(block) &&
      llvm::hasNItemsOrMore(block->getPredecessors(), step.loop ? 3 : 2);
  machine.set(block->getArguments(), entry.values,
              isDegraded ? Trust::Sampled : Trust::Exact);
  machine.runBody(*block, entry.mask);
  for (auto [value, old] : llvm::zip(step.results, kept)) {
    WarpValue fresh = machine.values.get(value);
    fresh.blend(old, machine.warpLanes & ~entry.mask);
    machine.values.set(value, std::move(fresh));
  }

  Operation *terminator = block->getTerminator();
  auto branch = dyn_cast<BranchOpInterface>(terminator);
  if (!branch)
    return machine.deliver(exits, machine.get(terminator->getOperands()),
                           entry.mask, control);
  Trust trust = Trust::Exact;
  SmallVector<uint32_t> masks = splitLanes(branch, entry.mask, trust);
  if (trust != Trust::Exact)
    degradeBranch(block);
  control = std::max(control, trust);
  for (auto [index, next] : llvm::enumerate(step.successors)) {
    for (ActiveLoop &active : llvm::reverse(loops)) {
      if (next > active.loop->first && next <= active.loop->last)
        break;
      active.trust = std::max(active.trust, trust);
      active.hasDecidedExit |= trust <= Trust::Sampled;
    }
    if (Block *side = branch->getSuccessor(index);
        !masks[index] && side->getNumSuccessors() == 1 &&
        llvm::is_contained(branch->getSuccessors(), side->getSuccessor(0)))
      machine.degradeSkippedCopies(side);
    if (masks[index])
      machine.deliver(
          waiting[next],
          machine.get(
              branch.getSuccessorOperands(index).getForwardedOperands()),
          masks[index], control);
  }
}

Interpreter::Values Interpreter::BlockRun::run(uint32_t mask) {
  Block *first = order.getSteps().front().block;
  waiting[0].add(machine.get(first->getArguments()), mask);
  // A cycle with two entries is not a natural loop. Its backward jumps are
  // limited as a loop's iterations are.
  int64_t jumpsBack = 0;
  for (unsigned last = 0; !waiting.empty() && --machine.budget >= 0;) {
    auto next = waiting.extract(waiting.begin());
    const BlockOrder::Step &step = order.getSteps()[next.key()];
    leaveLoops(next.key());
    if (next.key() < last) {
      machine.degrade(first->getParentOp(), reasons::kUnevenLoop);
      if (++jumpsBack > machine.maxIterations || mustHurry()) {
        machine.wasHurried |= mustHurry();
        machine.degrade(first->getParentOp(), reasons::kCutLoop);
        control = Trust::Unknown;
        continue;
      }
    }
    last = step.isRepeat ? step.loop->first : next.key();
    if (!step.loop || startIteration(step, next.mapped().mask))
      runStep(step, next.mapped());
  }
  for (WarpValue &value : exits.values)
    value.limitTrust(control);
  return exits.values;
}

Interpreter::Values Interpreter::runBlocks(Region &region, uint32_t mask) {
  std::unique_ptr<BlockOrder> &order = facts.orders[&region];
  if (!order)
    order = std::make_unique<BlockOrder>(region, sites);
  return BlockRun(*this, *order).run(mask);
}

} // namespace mlir::swz
