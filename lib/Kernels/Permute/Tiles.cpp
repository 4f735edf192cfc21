//===- Tiles.cpp - The tiles that the planner tries -----------------------===//

#include "Kernels/Permute/Tiles.h"

#include "Kernels/KernelBuilder.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

#include <cmath>
#include <numeric>

namespace mlir::swz::permute {

/// Makes `tile` span about `wanted` elements along the axes of `order`.
static void grow(Sides &tile, const PermuteProblem &problem,
                 ArrayRef<unsigned> order, int64_t wanted, int64_t bytes) {
  int64_t inner = 1;
  for (unsigned axis : order) {
    const Size &extent = problem.axes[axis].extent;
    int64_t side = ceilDiv(wanted, inner);
    if (side <= 1)
      return;
    // Choose the tile's side. With few tiles along the axis, equal ones waste
    // the least; with many, a round size keeps them aligned. Either size is
    // rounded to whole sectors.
    int64_t sector = kSectorBytes / bytes,
            step = sector / std::gcd(sector, inner);
    constexpr int64_t kManyParts = 8;
    if (int64_t parts = (extent.factor + side / 2) / side;
        extent.isStatic() && parts < kManyParts)
      side = ceilDiv(extent.factor, std::max<int64_t>(parts, 1));
    if (step <= 2 * side)
      side = roundUp(side, step);
    if (extent.isStatic())
      side = std::min(side, extent.factor);
    tile[axis] = std::max(tile[axis], side);
    if (!(extent == tile[axis]))
      return;
    inner *= tile[axis];
  }
}

/// Adds a tile for each way to join axes from `first` on. Only axes along which
/// `sides` is still 1 are joined.
static void addJoined(SmallVectorImpl<Tile> &tiles,
                      const PermuteProblem &problem, const Sides &sides,
                      unsigned first) {
  constexpr unsigned kMaxParts = 5;
  // Once an axis is this long, its partial tiles are too rare to matter.
  constexpr int64_t kLongBytes = 8192;
  int64_t bytes = problem.targetBytes;
  for (unsigned next = first + 1;
       next < sides.size() && sides[next] == 1 && next < first + kMaxParts;
       ++next) {
    const Size &extent = problem.axes[next - 1].extent;
    bytes *=
        std::lround(std::min<double>(problem.getShort(extent), kLongBytes));
    if (bytes >= kLongBytes)
      return;
    Tile &tile = tiles.emplace_back(Tile{sides, first, next - first + 1});
    tile.sides.erase(&tile.sides[first], &tile.sides[next]);
  }
}

/// Whether the output's runs end partway along the joined axis of `tile`. True
/// also if it has no joined axis.
static bool endsAtJoint(const PermuteProblem &joined, const Tile &tile) {
  auto isWhole = [&](unsigned axis) {
    return joined.axes[axis].extent == tile.sides[axis];
  };
  return tile.count == 1 ||
         (llvm::all_of(llvm::seq(tile.first), isWhole) &&
          !isWhole(tile.first) && tile.sides[tile.first] > 1);
}

/// The run length after `bytes` in 32, 64, 128, 256, 384, 512, 768 and so on.
static int64_t getLonger(int64_t bytes) {
  return bytes < 2 * kLineBytes       ? 2 * bytes
         : llvm::isPowerOf2_64(bytes) ? bytes + bytes / 2
                                      : bytes + bytes / 3;
}

std::set<Tile> listTiles(const PermuteProblem &problem) {
  int64_t bytes = std::max(problem.sourceBytes, problem.targetBytes);
  constexpr int64_t kLargestTile = 32 << 10;
  std::set<Tile> tiles;
  for (int64_t read = kSectorBytes; read <= kLargestTile;
       read = getLonger(read)) {
    Sides sides(problem.axes.size(), 1);
    grow(sides, problem, problem.inputOrder, read / bytes, problem.sourceBytes);
    SmallVector<Tile> starts{{sides}};
    for (unsigned axis = 0; axis < sides.size(); ++axis)
      if (sides[axis] == 1 && (!axis || sides[axis - 1] > 1))
        addJoined(starts, problem, sides, axis);
    for (const Tile &start : starts)
      for (int64_t written = kSectorBytes; written <= kLargestTile;
           written = getLonger(written)) {
        const PermuteProblem &joined = problem.join(start.first, start.count);
        Tile tile = start;
        grow(tile.sides, joined,
             llvm::to_vector(llvm::seq<unsigned>(tile.sides.size())),
             written / bytes, problem.targetBytes);
        if (llvm::product_of(tile.sides) * bytes <=
                kLargestTile + kLargestTile / 4 &&
            endsAtJoint(joined, tile))
          tiles.insert(tile);
      }
  }
  return tiles;
}

std::set<Tile> listBlockTiles(const PermuteProblem &problem) {
  int64_t bytes = problem.sourceBytes, sector = kSectorBytes / bytes;
  int64_t rows = problem.axes[0].extent.factor;
  std::set<Tile> tiles;
  for (int64_t read : {kLineBytes, 2 * kLineBytes, 4 * kLineBytes})
    for (int64_t written : {kLineBytes, 2 * kLineBytes, 4 * kLineBytes}) {
      Sides sides(problem.axes.size(), 1);
      grow(sides, problem, {1}, read / bytes, bytes);
      // There are no conflicts if a row with its halo fills whole rows of
      // banks.
      sides[0] = written / bytes - (rows % sector ? sector : 0);
      if (sides[0] > rows && problem.method != PermuteMethod::Blocks)
        continue;
      sides[0] = std::min(sides[0], rows);
      tiles.insert({sides});
    }
  return tiles;
}

llvm::Expected<Tile> readTile(const PermuteProblem &problem) {
  if (problem.tile.size() != problem.axes.size())
    return fail("the tile needs an extent for each of the {0} axes of {1}, "
                "which is the input once neighbours are merged",
                problem.axes.size(), problem.describeShape());
  Tile tile{Sides(problem.axes.size())};
  for (auto [axis, side] :
       llvm::zip(problem.inputOrder, llvm::reverse(problem.tile)))
    tile.sides[axis] = side;

  auto *zeros = llvm::find(tile.sides, 0);
  if (zeros != tile.sides.begin() && zeros != tile.sides.end())
    tile.first = zeros - tile.sides.begin() - 1;
  for (unsigned last = tile.first;
       last + 1 < tile.sides.size() && !tile.sides[last + 1] &&
       !llvm::is_contained({last, last + 1}, problem.inputOrder.front());
       ++last)
    ++tile.count;
  tile.sides.erase(tile.sides.begin() + tile.first + 1,
                   tile.sides.begin() + tile.first + tile.count);

  constexpr int64_t kMaxElements = 1 << 18;
  const PermuteProblem &joined = problem.join(tile.first, tile.count);
  int64_t elements = 1;
  for (auto [axis, side] : llvm::zip(joined.axes, tile.sides)) {
    side = axis.extent.isStatic() ? std::min(side, axis.extent.factor) : side;
    if (side < 0 || side > kMaxElements / elements)
      return fail("a tile has 1 to {0} elements", kMaxElements);
    elements *= std::max<int64_t>(side, 1);
  }
  if (llvm::is_contained(tile.sides, 0) || !endsAtJoint(joined, tile))
    return fail("cannot join the axis that has a 0 in the tile to the next "
                "axis of the output: the tile "
                "must cover all axes inside it and only a part of the joined "
                "axis, and neither axis can be the input's innermost");
  return tile;
}

std::vector<int64_t> writeTile(const PermuteProblem &joined,
                               ArrayRef<int64_t> sides) {
  Sides all;
  for (auto [axis, side] : llvm::zip(joined.axes, sides)) {
    all.push_back(side);
    all.append(axis.carries.size(), 0);
  }
  std::vector<int64_t> result;
  for (unsigned axis : llvm::reverse(joined.getWhole().inputOrder))
    result.push_back(all[axis]);
  return result;
}

} // namespace mlir::swz::permute
