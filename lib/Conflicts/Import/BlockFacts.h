//===- BlockFacts.h - Dominance and cycles in a flat kernel -----*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_BLOCKFACTS_H
#define SWZ_LIB_CONFLICTS_IMPORT_BLOCKFACTS_H

#include "Conflicts/Import/FlatKernel.h"

namespace mlir::swz::ptx {

/// Blocks are indices into `FlatKernel::blocks`, which is in reverse
/// post-order.
class BlockFacts {
public:
  explicit BlockFacts(ArrayRef<BasicBlock> blocks);

  /// Whether every path to `block` leads through `dominator`.
  bool dominates(unsigned dominator, unsigned block) const {
    return starts[block] - starts[dominator] < sizes[dominator];
  }

  /// Whether a jump leads back across `block`, as one does in any cycle.
  bool mayRepeat(unsigned block) const { return isSpanned[block]; }

private:
  /// Where each block's subtree starts in a pre-order of the dominator tree,
  /// and how many blocks it has.
  std::vector<unsigned> starts, sizes;
  std::vector<bool> isSpanned;
};

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_BLOCKFACTS_H
