//===- BlockFacts.cpp - Dominance and cycles in a flat kernel -------------===//

#include "Conflicts/Import/BlockFacts.h"

namespace mlir::swz::ptx {

BlockFacts::BlockFacts(ArrayRef<BasicBlock> blocks)
    : starts(blocks.size()), sizes(blocks.size(), 1), isSpanned(blocks.size()) {
  // A block's immediate dominator is the nearest common dominator of the
  // predecessors that come before it. Jumps back add nothing to that, unless a
  // cycle has two entries.
  std::vector<unsigned> parents(blocks.size());
  unsigned spanEnd = 0;
  for (unsigned block = 1; block < blocks.size(); ++block) {
    std::optional<unsigned> common;
    for (unsigned from : blocks[block].predecessors) {
      if (from >= block) {
        spanEnd = std::max(spanEnd, from);
        continue;
      }
      unsigned other = common.value_or(from);
      while (from != other) {
        unsigned &later = from > other ? from : other;
        later = parents[later];
      }
      common = from;
    }
    parents[block] = common.value_or(0);
    isSpanned[block] = block <= spanEnd;
  }
  for (size_t block = blocks.size(); block-- > 1;)
    sizes[parents[block]] += sizes[block];
  std::vector<unsigned> taken(blocks.size(), 1);
  for (size_t block = 1; block < blocks.size(); ++block) {
    starts[block] = starts[parents[block]] + taken[parents[block]];
    taken[parents[block]] += sizes[block];
  }
}

} // namespace mlir::swz::ptx
