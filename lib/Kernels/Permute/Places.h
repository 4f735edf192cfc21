//===- Places.h - The index arithmetic of a permutation ---------*- C++ -*-===//
//
// Given constants it folds to numbers, which is how the planner sees the
// kernel's bank conflicts before any IR exists.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_PLACES_H
#define SWZ_LIB_KERNELS_PERMUTE_PLACES_H

#include "Analysis/Arithmetic/Int.h"
#include "Kernels/Permute/Geometry.h"

#include <map>

namespace mlir::swz {

/// Gives the value of a size, in the type `TilePlace::wide`.
using SizeReader = function_ref<Int(const Size &)>;

/// Where a block works. Offsets in the arrays are `wide`, and all inside the
/// tile is `narrow`.
struct TilePlace {
  TilePlace(const PermuteGeometry &g, const Int &block, SizeReader read);

  /// The type that can count the elements of both arrays.
  static Type getWideType(const PermuteGeometry &g);

  /// The elements of a run of `side` that exist.
  Int getLength(const TileSide &side) const;
  /// In the source, from the start of an output run to its element `position`.
  Int getDistance(const Int &position) const;
  /// The number of times that each carry of the joined axis has come, from the
  /// tile's start to `coordinate`.
  SmallVector<Int, 0> getCarries(const Int &coordinate) const;

  const PermuteGeometry &g;
  Type narrow, wide;
  /// The tile's number along each axis, and the extents of its box that exist.
  SmallVector<Int> indices, extents;
  /// For each carry, how far into its period the tile starts.
  SmallVector<Int, 0> starts;

  /// A way to number the elements of the tile.
  struct Frame {
    Type type;
    Int origin;
    SmallVector<Int> strides;
    /// What each carry adds, which can be negative.
    SmallVector<Int, 0> jumps;

    Int getStep(ArrayRef<Int> coordinates) const;
    Int getJump(ArrayRef<Int> carries) const;
  };
  Frame input, output, shared;
  const Frame &getSource() const { return g.isStaged() ? shared : input; }
};

/// The vectors of one side that a thread moves.
class Walk {
public:
  Walk(const TilePlace &place, const TileSide &side, const Int &thread);

  struct Vector {
    /// Whether it lies within a run, which many steps have in common, and
    /// whether that run exists.
    Int isInRun, hasRow;
    /// Its index in its array.
    Int offset;
    /// For the input, its place in shared memory. For the output, that of each
    /// of its units in the source.
    SmallVector<Int, 1> places;

    Int exists() const { return both(isInRun, hasRow); }
  };
  Vector get(int64_t step);
  /// The same for the side `ends`.
  Vector getEnd(int64_t step);
  /// Whether its place is part of the box, even if that lies past an edge.
  Int isInBox(int64_t step) const;

private:
  /// What a thread's steps share if their rows are misaligned alike.
  struct Phase {
    /// That of its first vector in the run, which can be negative in the input,
    /// and that vector's index in the array but for the step.
    Int position, offset;
    /// The places of the elements that come this many later, but for the step.
    std::map<int64_t, Int> places;
    /// Whether the vector that comes this many elements later is in the run.
    std::map<int64_t, Int> isInRun;
  };
  Phase &getPhase(int64_t step, const Int &toRow);
  Int getSource(Phase &phase, int64_t later);
  Int isInRun(Phase &phase, int64_t later) const;
  Int getDistance(const Int &position) const;
  /// The part of a distance that is the same wherever it starts.
  Int getLinearDistance(int64_t elements) const;
  Int hasRow(ArrayRef<Int> at) const;
  /// `place` in the type to which adding a constant costs nothing.
  Int widen(const Int &place) const;

  const TilePlace &place;
  const TileSide &side;
  bool isInput;
  const TilePlace::Frame &array, &other;
  /// The thread's own coordinates, and the most that any thread's are.
  SmallVector<Int> own, most;
  Int isActive, length, arrayRow, otherRow;
  std::map<int64_t, Phase> phases;
};

/// The coordinates that `digits` make of `number`, the vector's last.
SmallVector<Int> getCoordinates(const PermuteGeometry &g,
                                ArrayRef<TileDigit> digits, Int number);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_PLACES_H
