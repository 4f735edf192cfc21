//===- Tiles.h - The tiles that the planner tries ---------------*- C++ -*-===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_TILES_H
#define SWZ_LIB_KERNELS_PERMUTE_TILES_H

#include "Kernels/Permute/Problem.h"

#include <set>

namespace mlir::swz {

using Sides = SmallVector<int64_t>;

/// A tile of the problem in which `count` axes from `first` on are joined.
struct Tile {
  Sides sides;
  unsigned first = 0, count = 1;

  bool operator<(const Tile &other) const {
    return std::tie(count, first, sides) <
           std::tie(other.count, other.first, other.sides);
  }
};

/// Tiles that have grown towards runs of many lengths, in both arrays.
std::set<Tile> listTiles(const PermuteProblem &problem);

/// The same for a batch of matrices whose blocks are turned in registers.
std::set<Tile> listBlockTiles(const PermuteProblem &problem);

/// From `PermuteOptions::tile`, and back.
llvm::Expected<Tile> readTile(const PermuteProblem &problem);
std::vector<int64_t> writeTile(const PermuteProblem &joined,
                               ArrayRef<int64_t> sides);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_TILES_H
