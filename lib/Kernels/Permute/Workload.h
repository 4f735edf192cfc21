//===- Workload.h - What a plan asks of the GPU -----------------*- C++ -*-===//
//
// These are counts. Cost.h computes a time from them.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_WORKLOAD_H
#define SWZ_LIB_KERNELS_PERMUTE_WORKLOAD_H

#include "Kernels/Permute/Geometry.h"

namespace mlir::swz::permute {

/// Roughly the bytes of all tiles that a GPU works on at once.
inline constexpr double kWindowBytes = 8 << 20;

inline double toReal(int64_t number) { return static_cast<double>(number); }

/// How the blocks go through the input or the output. All fields are in bytes.
struct Stream {
  double total = 0;
  /// The average length of a run, and the alignment of each run's address.
  double run = 0, alignment = 0;
  /// The part of a run that a warp moves with one instruction.
  double piece = 0;
  /// The contiguous length that the tiles in flight at one time cover together.
  double window = 0;
  /// The traffic between a tile and the later tile that continues its runs.
  double distance = 0;
};

struct Workload {
  explicit Workload(const PermuteGeometry &g);

  /// The counts for the whole kernel. `conflicts` is the ratio of the
  /// wavefronts in shared memory to the ideal number.
  Counts count(const PermuteGeometry &g, double conflicts) const;
  /// Whether the L2 cache should fetch more of the input than a load asks for.
  bool prefetches(const PermuteProblem &problem) const;

  double blocks = 1;
  int64_t sharedBytes = 0;
  Stream in, out;
  /// The instructions of one thread: all of them, those that compute offsets
  /// along runs, and each kind of access.
  double instructions = 0, indexing = 0, loads = 0, gathers = 0, stores = 0;
  /// How many more instructions it spends on the ends of runs if dynamic
  /// extents are short.
  double shortEnds = 0;
  /// The registers with which a thread has all its loads in flight at once.
  int64_t registers = 0;
  /// Counts for one warp: the cache lines that it accesses in global memory,
  /// and its wavefronts in shared memory if there are no conflicts.
  double lines = 0, wavefronts = 0;
};

/// The ratio of whole tiles to `extent`, which is a multiple of `step`, if the
/// last tile is half empty.
double getPadding(double extent, double side, double step);

/// The tiles along `axis`, with a typical extent if that is dynamic.
double countTiles(const PermuteGeometry &g, unsigned axis);

/// How many blocks are resident on a multiprocessor, with `registers` for each
/// thread.
int64_t countResident(const PermuteGeometry &g, const Workload &work,
                      int64_t registers);

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_WORKLOAD_H
