//===- BlockOrder.cpp - The order in which a warp runs blocks -------------===//

#include "Conflicts/Interpreter/BlockOrder.h"

#include "Conflicts/Interpreter/WarpValues.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

namespace mlir::swz {

BlockOrder::BlockOrder(Region &region, SiteFinder &sites)
    : nest(dominance.getDomTree(&region)) {
  // Each loop's own blocks, and the headers of the loops right inside it.
  DenseMap<const CFGLoop *, SmallVector<Block *>> members;
  for (Block *block : llvm::ReversePostOrderTraversal<Region *>(&region)) {
    const CFGLoop *loop = nest.getLoopFor(block);
    members[nest.isLoopHeader(block) ? loop->getParentLoop() : loop].push_back(
        block);
  }
  SmallVector<std::pair<const CFGLoop *, size_t>> stack = {{nullptr, 0}};
  while (!stack.empty()) {
    auto [outer, next] = stack.back();
    auto number = static_cast<unsigned>(steps.size());
    if (next == members[outer].size()) {
      stack.pop_back();
      if (!outer)
        continue;
      loops[outer].last = number;
      steps.push_back({outer->getHeader(), &loops[outer], /*isRepeat=*/true});
      continue;
    }
    Block *block = members[outer][stack.back().second++];
    entries[block] = number;
    steps.push_back({block});
    if (!nest.isLoopHeader(block))
      continue;
    const CFGLoop *inner = nest.getLoopFor(block);
    Loop &loop = loops[inner] = {number, 0, {}, {}, true, inner};
    inner->getUniqueExitBlocks(loop.exits);
    steps.back().loop = &loop;
    stack.emplace_back(inner, 0);
  }

  for (Step &step : steps) {
    Block *block = step.block;
    for (Block *next : block->getSuccessors()) {
      const CFGLoop *loop = nest.getLoopFor(next);
      step.successors.push_back(nest.isLoopHeader(next) && loop->contains(block)
                                    ? loops[loop].last
                                    : entries[next]);
    }
    const CFGLoop *own = nest.getLoopFor(block);
    if (!own)
      continue;
    SmallVector<Value> defined(block->getArguments());
    for (Operation &op : *block)
      llvm::append_range(defined, op.getResults());
    for (Value value : defined) {
      auto leaves = [&](const CFGLoop *loop) {
        return llvm::any_of(value.getUsers(), [&](Operation *user) {
          return !loop->contains(
              region.findAncestorBlockInRegion(*user->getBlock()));
        });
      };
      if (!WarpValues::isTracked(value.getType()) || !leaves(own))
        continue;
      step.results.push_back(value);
      for (const CFGLoop *loop = own; loop && leaves(loop);
           loop = loop->getParentLoop())
        loops[loop].results.push_back(value);
    }
    if (!sites.get(block).empty() ||
        llvm::any_of(*block, [](Operation &op) { return isBarrier(&op); }))
      for (const CFGLoop *loop = own; loop; loop = loop->getParentLoop())
        loops[loop].isIdle = false;
  }
  for (auto &[blocks, loop] : loops)
    loop.isIdle &= loop.results.empty() && loop.exits.size() == 1 &&
                   llvm::none_of(loop.exits.front()->getArgumentTypes(),
                                 WarpValues::isTracked);
}

Block *BlockOrder::getFork(Block *block) {
  DominanceInfoNode *fork = dominance.getNode(block)->getIDom();
  return fork ? fork->getBlock() : nullptr;
}

SmallVector<Block *> BlockOrder::getDominated(Block *block) {
  SmallVector<Block *> blocks;
  dominance.getDomTree(block->getParent()).getDescendants(block, blocks);
  return blocks;
}

Block *BlockOrder::getJoin(Block *block) {
  DominanceInfoNode *node =
      postDominance.getDomTree(block->getParent()).getNode(block);
  return node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
}

} // namespace mlir::swz
