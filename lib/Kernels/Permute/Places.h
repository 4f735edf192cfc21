//===- Places.h - The index arithmetic of a permutation ---------*- C++ -*-===//
//
// Given constants it folds to numbers, which is how the planner sees the
// kernel's bank conflicts before any IR exists.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_PLACES_H
#define SWZ_LIB_KERNELS_PERMUTE_PLACES_H

#include "Arithmetic/Int.h"
#include "Kernels/Permute/Geometry.h"

namespace mlir::swz {

/// Gives the value of a size, in the type `TilePlace::wide`.
using SizeReader = function_ref<Int(const Size &)>;

/// Where a block works. Offsets in the arrays are `wide`, and all inside the
/// tile is `narrow`.
struct TilePlace {
  TilePlace(const PermuteGeometry &g, const Int &block, SizeReader read);

  /// The type that can count the elements of both arrays.
  static Type getWideType(const PermuteProblem &problem);

  /// The elements of a run of `side` that exist.
  Int getLength(const TileSide &side) const;
  /// In the source, from the start of an output run to its element `position`.
  Int getDistance(const Int &position) const;

  const PermuteGeometry &g;
  Type narrow, wide;
  /// The extents of the tile that exist.
  SmallVector<Int> extents;

  /// A way to number the elements of the tile.
  struct Frame {
    Type type;
    Int origin;
    SmallVector<Int> strides;

    Int getStep(ArrayRef<Int> coordinates) const;
  };
  Frame input, output, shared;
  const Frame &getSource() const { return g.isStaged ? shared : input; }
};

/// The vectors of one side that a thread moves.
class Walk {
public:
  Walk(const TilePlace &place, const TileSide &side, const Int &thread);

  struct Vector {
    Int exists;
    /// Its offset in its array.
    Int offset;
    /// That of its run in shared memory, or in the source of an output run.
    Int row;
    /// Its place in the run. That of an input's first vector can be negative.
    Int position;
  };
  Vector get(int64_t step) const;

  /// The offset in the source of each unit of the output's `vector`.
  SmallVector<Int> getSources(const Vector &vector) const;

private:
  const TilePlace &place;
  const TileSide &side;
  bool isInput;
  const TilePlace::Frame &array, &other;
  /// The thread's own coordinates, and the most that any thread's are.
  SmallVector<Int> own, most;
  Int isActive, length, arrayRow, otherRow, first;
};

/// The coordinates that `digits` make of `number`, the vector's last.
SmallVector<Int> getCoordinates(const PermuteGeometry &g,
                                ArrayRef<TileDigit> digits, Int number);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_PLACES_H
