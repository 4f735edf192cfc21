//===- Offsets.h - The index arithmetic of a permutation --------*- C++ -*-===//
//
// Computes which elements each thread of a permutation kernel moves. Take the
// transpose of a 100x70 matrix in tiles of 32x32, and the block that has rows
// 96 to 99, as in BlockTile.h.
//
// Let 64 threads store vectors of 4 elements. The tile has 32 runs in the
// output, of 8 vectors each, so each thread has 4 steps. Thread 9 takes vector
// 1 of run 1, and each step goes on by 8 runs. So `ThreadWalk` gives it
//
//     step 0    offset origin + 1 * 100 + 4     step 1    that + 8 * 100
//
// In this block, though, runs have only 4 elements, so `isInRun` is false.
// Geometry.h defines tile, box, run, halo, step, unit and source.
//
// All of this folds to numbers if the block and thread ids are constants. That
// is how the planner counts the kernel's bank conflicts before any IR exists.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_OFFSETS_H
#define SWZ_LIB_KERNELS_PERMUTE_OFFSETS_H

#include "Kernels/Permute/BlockTile.h"

#include <map>

namespace mlir::swz::permute {

/// The vectors that one thread loads from the input, or stores to the output,
/// in its unrolled steps.
class ThreadWalk {
public:
  ThreadWalk(const BlockTile &tile, const TileSide &side, const Int &thread);

  struct Vector {
    /// Whether the vector lies within its run, and whether that run lies within
    /// the array. The two are separate because many steps share `isInRun`, and
    /// so can share a branch.
    Int isInRun, hasRow;
    /// The vector's offset in the input or the output, in elements.
    Int offset;
    /// Offsets in `getSource()`. A loaded vector has one, at which it is
    /// staged, or the first of its scattered elements is. A stored vector has
    /// one for each unit that it gathers.
    SmallVector<Int, 1> sourceOffsets;

    Int exists() const { return both(isInRun, hasRow); }
  };
  Vector get(int64_t step);
  /// Like `get`, for the single elements of `PermuteGeometry::heads` or
  /// `tails`.
  Vector getEnd(int64_t step);
  /// Whether the vector of `step` lies within the tile's box, and so has a slot
  /// in shared memory. It may still be past the array's edge.
  Int isInBox(int64_t step) const;

private:
  /// Values that a thread computes once, and shares among all steps whose runs
  /// have the same misalignment.
  struct Phase {
    /// `position` is the offset of the thread's first vector within its run. It
    /// is negative if alignment moves the vector before the run's start.
    /// `offset` is that vector's offset in the array, to which each step adds
    /// its own distance.
    Int position, offset;
    /// Maps `n` to the offsets in the source of the units of the vector at
    /// `position + n`. Each step adds the distance to its own run.
    std::map<int64_t, SmallVector<Int>> sourceOffsets;
    /// Maps `n` to whether the vector at `position + n` lies within the run.
    std::map<int64_t, Int> isInRun;
  };
  /// The phase of `step`, whose run lies `toRow` after the first step's run.
  Phase &getPhase(int64_t step, const Int &toRow);
  /// These two describe the vector `later` elements after `phase.position`.
  SmallVector<Int, 1> getSources(Phase &phase, int64_t later, const Int &toRow);
  Int isInRun(Phase &phase, int64_t later) const;
  /// The offsets in the source of `count` units of the thread's first run, from
  /// its element `position` on.
  SmallVector<Int> locateUnits(const Int &position, int64_t count) const;
  /// The distance in the source that `elements` elements of an output run span,
  /// ignoring carries and where in the run they start.
  Int getLinearDistance(int64_t elements) const;
  /// Whether the run at the thread's coordinates plus `at` is in the array.
  Int hasRow(ArrayRef<Int> at) const;
  /// Converts an offset in the source to the type in which adding a constant is
  /// free: `index` for global memory, `i32` for shared memory.
  Int widen(const Int &offset) const;

  const BlockTile &tile;
  const TileSide &side;
  bool isInput;
  /// The input or the output, whichever `side` describes, and the source.
  const BlockTile::Frame &array, &source;
  /// This thread's coordinates in the tile, and the largest of any thread.
  SmallVector<Int> own, most;
  /// Whether the thread has any vectors, and the length of this block's runs.
  Int isActive, length;
  /// The offset of the thread's first run in `array`, and in `source`.
  Int arrayRow, sourceRow;
  std::map<int64_t, Phase> phases;
};

/// Splits `number` into the mixed-radix `digits`. Returns a coordinate for each
/// axis of the tile, followed by the index of the vector within its run.
SmallVector<Int> getCoordinates(const PermuteGeometry &g,
                                ArrayRef<TileDigit> digits, Int number);

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_OFFSETS_H
