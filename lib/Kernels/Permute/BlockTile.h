//===- BlockTile.h - Where a block's tile lies ------------------*- C++ -*-===//
//
// Take the transpose of a 100x70 matrix in tiles of 32x32. Axes are in the
// order of the output, innermost first, so axis 0 counts the input's rows. For
// the block that has rows 96 to 99 and columns 32 to 63, `BlockTile` holds
//
//     indices {3, 1}    input:  origin 96 * 70 + 32,  strides {70, 1}
//     extents {4, 32}   output: origin 32 * 100 + 96, strides {1, 100}
//
// Geometry.h defines tile, box, run, unit and source.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_BLOCKTILE_H
#define SWZ_LIB_KERNELS_PERMUTE_BLOCKTILE_H

#include "Analysis/Arithmetic/Int.h"
#include "Kernels/Permute/Geometry.h"

namespace mlir::swz::permute {

/// Gives the value of a size, in the type `BlockTile::wide`.
using SizeReader = function_ref<Int(const Size &)>;

/// Counts how often a coordinate has wrapped around: `(start + n) / period`.
struct Wrap {
  /// It needs to be right only for `n < bound`. `least` is a static lower bound
  /// of `period`.
  Wrap(Int period, Int start, int64_t least, int64_t bound, Type narrow);

  Int count(const Int &n) const;

  Int period, start;
  int64_t least, bound;
  Type narrow;
  /// For a dynamic period: a fixed-point reciprocal, or 0 if none is exact.
  Int reciprocal;
};

/// One block's tile: where it lies in the input, the output and shared memory.
/// Offsets in the arrays fit the type `wide`. Coordinates in the tile and
/// offsets in shared memory have the type `narrow`.
struct BlockTile {
  BlockTile(const PermuteGeometry &g, const Int &block, SizeReader read);

  /// An integer type that is wide enough for every offset in both arrays.
  static Type getWideType(const PermuteGeometry &g);

  /// The length of a run of `side`, less any part past the array's edge.
  Int getLength(const TileSide &side) const;
  /// The distances in `getSource()` from the first element of an output run to
  /// `count` units of that run, of which the first is at `position`.
  SmallVector<Int> getDistances(const Int &position, int64_t count) const;
  /// For each `Carry` of the joined axis, how often it occurs between the
  /// tile's start and `coordinate`.
  SmallVector<Int, 0> getCarries(const Int &coordinate) const;

  const PermuteGeometry &g;
  Type narrow, wide;
  /// For each axis: the tile's index, and the extent of its box, clipped to the
  /// array.
  SmallVector<Int> indices, extents;
  /// One for each `Carry` of the joined axis.
  SmallVector<Wrap, 0> carries;

  /// Maps coordinates in the tile to offsets in one buffer: the origin, plus
  /// the coordinates times the strides, plus a jump for each carry.
  struct Frame {
    /// It can be wider than `wide`, since an offset first grows by a stride and
    /// is then reduced by jumps. LLVM narrows sums whose result is truncated.
    Type type;
    Int origin;
    SmallVector<Int> strides;
    /// What each carry adds to an offset. It can be negative.
    SmallVector<Int, 0> jumps;

    /// The coordinates times the strides.
    Int getStep(ArrayRef<Int> coordinates) const;
    Int getJump(ArrayRef<Int> counts) const;
  };
  Frame input, output, shared;
  /// The buffer that stores gather from.
  const Frame &getSource() const { return g.isStaged() ? shared : input; }

private:
  void addCarries(const Axis &axis, const Int &start, SizeReader read);
  void listRunWraps();

  /// Where the elements of an output run stop being evenly spaced in the
  /// source, with the jump that each wrap adds. Each period is a multiple of
  /// the one before.
  SmallVector<std::pair<Wrap, Int>, 0> runWraps;
};

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_BLOCKTILE_H
