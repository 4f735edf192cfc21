//===- Geometry.h - How a block moves its tile ------------------*- C++ -*-===//
//
// A tile is a box: some extent along each axis. In either array it falls into
// runs of neighbouring elements, which span the innermost axes that it has
// whole, and part of one more. Of 100x6x5 under (1, 2, 0), a tile of 32x6x5 is
//
//     in the input     1 run of 960      in the output    30 runs of 32
//
// A staged tile is copied to shared memory in aligned vectors, and each aligned
// vector of the output is gathered from there. Its strides in shared memory
// equal the input's modulo a vector. So every run keeps its alignment, whatever
// that is, and an element's place is still a sum over its coordinates.
//
// An unaligned output run has ends that fill no vector, and go by elements. A
// halo avoids most of them: the block reads a few more slices along the run's
// last axis, and each run is cut at the next sector instead.
//
// The vectors of a side are numbered in a mixed radix. A thread's number gives
// the low digits and an unrolled step the high ones, so a thread divides only
// once, and a step adds a constant.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_GEOMETRY_H
#define SWZ_LIB_KERNELS_PERMUTE_GEOMETRY_H

#include "Kernels/Permute/Problem.h"
#include "swz/Layout/Encoding.h"

namespace mlir::swz {

/// What the planner decides. Lengths are in elements.
struct PermuteChoice {
  /// An extent for each of the problem's axes.
  SmallVector<int64_t> tile;
  PermuteMethod method = PermuteMethod::Direct;
  int64_t threads = 0, loadWidth = 1, storeWidth = 1;
  /// For output runs that do not start at a sector: whether each is cut at one,
  /// or else whether at least the parts that its warps store are.
  bool hasHalo = false, snaps = false;
  /// The neighbouring rows of the output that a thread gathers for at once. It
  /// turns them in registers.
  int64_t turn = 1;
  /// The axes as blocks step through them, fastest first. After `band` tiles
  /// along the first, if that is not 0, they step along the second.
  SmallVector<unsigned> order;
  int64_t band = 0;
  /// The lanes that store along a run before the next lane takes another row,
  /// or 0 for as many as it has vectors.
  int64_t lanesAlong = 0;
  /// The vectors of padding after each row in shared memory.
  int64_t padding = 0;
  std::optional<Encoding> encoding;

  bool isStaged() const { return method != PermuteMethod::Direct; }
};

/// One digit of the number of a vector in the tile: a coordinate along an axis,
/// or part of the vector's place in its run.
struct TileDigit {
  unsigned axis;
  int64_t radix, scale = 1;
};

/// The tile as one of the two arrays has it, and how threads share it.
struct TileSide {
  /// The axes of a run, innermost first, and those that number the runs.
  SmallVector<unsigned> run, rows;
  int64_t length = 1, rowCount = 1;
  /// What the offset of each run is a multiple of.
  int64_t alignment = 1;
  /// The elements in a vector, and the most vectors in a run.
  int64_t width = 1, vectors = 1;
  /// What the offset of a run's first vector is a multiple of.
  int64_t cut = 1;

  /// The digits of a thread's number, and of a step's, lowest first.
  SmallVector<TileDigit> threadDigits, stepDigits;
  int64_t activeThreads = 1, steps = 1;

  bool isAligned() const { return alignment >= cut; }
};

class PermuteGeometry : public PermuteChoice {
public:
  PermuteGeometry(const PermuteProblem &problem, PermuteChoice choice);

  /// The `axis` of the digits that count the vectors of a run.
  unsigned getVectorAxis() const { return tile.size(); }
  /// Whether some blocks have less than a whole tile along `axis`.
  bool hasEdge(unsigned axis) const;
  /// The distance along `axis` in what stores gather from, if it is static.
  std::optional<int64_t> getSourceStride(unsigned axis) const;
  /// Whether the carries of the output's run move a place in that source.
  bool hasSourceCarries() const;

  /// The elements of an output run, without the halo.
  int64_t getOwnLength() const;
  /// After this many elements of an output run, their distances repeat.
  int64_t getPeriod() const;
  int64_t getGatherWidth() const { return unit * turn; }
  bool canHaveHalo() const;
  int64_t getMaxTurn() const;
  /// The squares with rows of 16 bytes that the method `Blocks` turns.
  int64_t countTurnedBlocks() const;

  const PermuteProblem *problem;
  /// The tile with its halo.
  SmallVector<int64_t> box;
  /// `ends` is `out` with a vector for each element that may be left over:
  /// first `heads` from the start of a run, and then those before its end.
  TileSide in, out, ends;
  int64_t heads = 0;
  /// The strides in shared memory, less the input's modulo `in.width`.
  SmallVector<int64_t> pitches;
  int64_t sharedElements = 0;
  /// The elements that a store gathers at a time.
  int64_t unit = 1;
  /// The axes of an output run, joined where they are neighbours in the source.
  SmallVector<TileDigit> runDigits;
  /// Whether the units of every store lie at the same distances from its first.
  bool isRegular = false;
  /// Whether the input's last vector may reach past its end.
  bool overhangs = false;

private:
  TileSide describeSide(ArrayRef<unsigned> order, Size Axis::*stride) const;
  void share(TileSide &side, ArrayRef<TileDigit> digits) const;
  void describeOutput();
  void layOutSharedMemory();
  void describeGathers();
  void shareVectors();
};

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_GEOMETRY_H
