//===- Blocks.cpp - Regions of several blocks -----------------------------===//

#include "Conflicts/Interpreter/Interpreter.h"
#include "Layout/Lanes.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Dominance.h"

namespace mlir::swz {

/// The lanes that take each successor of `branch`.
SmallVector<uint32_t> Interpreter::splitLanes(Operation *branch, uint32_t mask,
                                              Certainty &certainty) {
  SmallVector<uint32_t> masks(branch->getNumSuccessors(), mask);
  if (masks.size() == 1)
    return masks;
  const WarpValue &flag =
      isa<cf::CondBranchOp, LLVM::CondBrOp, cf::SwitchOp>(branch)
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

/// The values of `block` that other blocks use.
static SmallVector<Value> getLiveOuts(Block *block) {
  SmallVector<Value> values(block->getArguments());
  for (Operation &op : *block)
    llvm::append_range(values, op.getResults());
  llvm::erase_if(values, [&](Value value) {
    return !WarpValues::isTracked(value.getType()) ||
           !value.isUsedOutsideOfBlock(block);
  });
  return values;
}

/// Lanes that have branched apart wait for each other: a loop's blocks run
/// before those after it, and its header runs last.
Interpreter::Values Interpreter::runBlocks(Region &region, uint32_t mask) {
  DominanceInfo dominance;
  CFGLoopInfo loops(dominance.getDomTree(&region));
  SetVector<Block *> order = getBlocksSortedByDominance(region);
  DenseMap<Block *, Merge> waiting;
  DenseMap<Block *, int64_t> visits;
  DenseMap<Block *, Merge> defined;
  Merge exits;
  Certainty control = Certainty::Exact;
  waiting[&region.front()].add(get(region.getArguments()), mask);
  for (Block *current = &region.front(); current && budget >= 0;) {
    Merge entry = std::exchange(waiting[current], {});
    set(current->getArguments(), entry.values, control);
    runBody(*current, entry.mask);
    // Lanes that have left a loop keep the values that they left with.
    SmallVector<Value> liveOuts = getLiveOuts(current);
    Merge &kept = defined[current];
    kept.add(get(liveOuts), entry.mask);
    set(liveOuts, kept.values);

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
      degrade(region.getParentOp(), doubts::kBranch);
    control = std::max(control, certainty);

    // A loop on data gets as many trips as one with unknown bounds.
    constexpr int64_t kUnknownVisits = 8;
    int64_t limit = control == Certainty::Unknown ? kUnknownVisits : maxTrips;
    auto isReady = [&](Block *candidate) {
      if (waiting[candidate].mask && visits[candidate] > limit) {
        degrade(region.getParentOp(), doubts::kCutLoop);
        waiting[candidate] = {};
        control = std::max(control, Certainty::Sampled);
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

} // namespace mlir::swz
