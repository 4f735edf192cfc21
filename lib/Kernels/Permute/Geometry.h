//===- Geometry.h - How a block moves its tile ------------------*- C++ -*-===//
//
// A block moves one tile, which has some extent along each axis. In either
// array the tile falls into runs: stretches of consecutive elements. A run
// spans the innermost axes that the tile covers fully, and part of one more. Of
// 100x6x5 under (1, 2, 0), a tile of 32x6x5 is
//
//     in the input     1 run of 960      in the output    30 runs of 32
//
// Stores gather their vectors from the source, which is either the input or
// shared memory. One load from the source gives a unit: a part of a vector.
//
// A staged tile is copied to shared memory in aligned vectors, and each aligned
// vector of the output is gathered from there. The tile's strides in shared
// memory equal the input's strides modulo a vector. So every run keeps its
// alignment, whatever that is, and an element's offset there is still a sum
// over its coordinates.
//
// If the tile is a single run of the output, it can be scattered instead. Each
// loaded element then goes straight to its offset in that run, and whole
// vectors are stored from there. That suits few rows, such as 95 of bytes: the
// elements of a loaded vector are evenly spaced in the output, whereas those of
// a stored vector wrap around from the last row to the first.
//
// An unaligned output run has ends that fill no vector, and are stored element
// by element. A halo avoids most of them: the block reads a few more slices
// along the run's last axis, and each run is cut at the next sector instead.
// The box is the tile with its halo.
//
// A side is the tile as either the input or the output has it. Its vectors are
// numbered in a mixed radix. The thread id gives the low digits, and the index
// of an unrolled iteration, or step, gives the high ones. So a thread divides
// only once, and each step adds a constant.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_GEOMETRY_H
#define SWZ_LIB_KERNELS_PERMUTE_GEOMETRY_H

#include "Kernels/Permute/Problem.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz::permute {

/// What the planner decides. Lengths are in elements.
struct PlanSettings {
  /// An extent for each of the problem's axes.
  SmallVector<int64_t> tile;
  PermuteMethod method = PermuteMethod::Direct;
  int64_t threads = 0, loadWidth = 1, storeWidth = 1;
  /// Two ways to handle output runs that do not start at a sector. With
  /// `hasHalo`, the boundary between two tiles moves to the next sector. With
  /// `snaps`, the boundary stays, but a run is divided among warps at sectors.
  bool hasHalo = false, snaps = false;
  /// Whether shared memory holds the tile as the output does.
  bool scatters = false;
  /// The number of neighbouring output rows that a thread gathers at once and
  /// transposes in registers.
  int64_t transposedRows = 1;
  /// The order in which consecutive blocks go through the axes, fastest first.
  /// If `band` is not 0, they advance along the second axis after that many
  /// tiles along the first.
  SmallVector<unsigned> order;
  int64_t band = 0;
  /// The number of consecutive lanes that store to one run before the next lane
  /// takes another run. 0 means one lane for each vector of the run. With
  /// `scatters`, it applies to the loads.
  int64_t lanesAlong = 0;
  /// The vectors of padding after each row in shared memory.
  int64_t padding = 0;
  /// The swizzle of the flat tile in shared memory.
  std::optional<XorMap> encoding;
  /// The most registers that a thread may have. With 0, ptxas decides.
  int64_t registers = 0;

  bool isStaged() const { return method != PermuteMethod::Direct; }
  /// For a batch of matrices: `order` and `band` as the height of a band.
  int64_t getBandHeight() const {
    if (band)
      return band;
    return order.front() == 1 ? 1 : INT64_MAX;
  }
};

/// One digit of the number of a vector in the tile: a coordinate along an axis,
/// or part of the vector's index in its run.
struct TileDigit {
  unsigned axis;
  int64_t radix, scale = 1;
};

/// The tile as the input or the output stores it, and how its vectors are
/// divided among the threads.
struct TileSide {
  /// The axes of a run, innermost first, and those that number the runs.
  SmallVector<unsigned> run, rows;
  int64_t length = 1, rowCount = 1;
  /// The offset of each run is a multiple of this.
  int64_t alignment = 1;
  /// The elements in a vector, and the most vectors in a run.
  int64_t width = 1, vectors = 1;
  /// The offset of a run's first vector is a multiple of this.
  int64_t cut = 1;

  /// The digits of the thread id and of the step's index, lowest first.
  SmallVector<TileDigit> threadDigits, stepDigits;
  int64_t activeThreads = 1, steps = 1;

  bool isAligned() const { return alignment >= cut; }
};

class PermuteGeometry : public PlanSettings {
public:
  PermuteGeometry(const PermuteProblem &problem, PlanSettings settings);

  /// The `axis` of the digits that count the vectors of a run.
  unsigned getVectorAxis() const { return tile.size(); }
  /// Whether some blocks have less than a whole tile along `axis`.
  bool hasEdge(unsigned axis) const;
  /// The stride of `axis` in the source, if it is static.
  std::optional<int64_t> getSourceStride(unsigned axis) const;
  /// Whether the carries of the output run's joined axis affect offsets in the
  /// source.
  bool hasSourceCarries() const;

  /// The elements of an output run, without the halo.
  int64_t getOwnLength() const;
  /// The number of elements of an output run after which the pattern of their
  /// offsets in the source repeats.
  int64_t getPeriod() const;
  /// The elements that one load takes from the source.
  int64_t getGatherWidth() const { return unit * transposedRows; }
  /// The distance in shared memory between the elements of a loaded vector.
  int64_t getSpacing() const {
    return scatters ? out.length / box[out.run.back()] : 1;
  }
  /// The elements of shared memory in front of a scattered tile. They take what
  /// a vector loads from before the start of its run.
  int64_t getMargin() const;
  bool canHaveHalo() const;
  bool canSnap() const;
  bool canScatter() const;
  /// The largest `transposedRows` that the alignment allows.
  int64_t getMaxTransposedRows() const;
  /// The number of squares, with rows of 16 bytes, that the method `Blocks`
  /// transposes in registers for one tile.
  int64_t countSquares() const;

  const PermuteProblem *problem;
  /// The tile with its halo.
  SmallVector<int64_t> box;
  /// The tile in the input and in the output. `heads` and `tails` describe the
  /// elements at the start and at the end of output runs that no aligned vector
  /// covers, as vectors of width 1.
  TileSide in, out, heads, tails;
  /// The strides in shared memory, rounded down to whole vectors. The true
  /// stride adds the input's stride modulo `in.width`.
  SmallVector<int64_t> pitches;
  int64_t sharedElements = 0;

  /// The flat tile in shared memory, under `encoding`.
  Layout getSharedLayout() const {
    return encoding ? llvm::cantFail(Layout::get({sharedElements}, *encoding))
                    : Layout::getIdentity({sharedElements});
  }

  /// The elements in a unit: a part of a stored vector that is contiguous in
  /// the source, and so is gathered with one load.
  int64_t unit = 1;
  /// The axes of an output run, joined where they are neighbours in the source.
  SmallVector<TileDigit> runDigits;
  /// Whether the distances in the source from a stored vector's first unit to
  /// its others are the same for all vectors.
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

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_GEOMETRY_H
