//===- Workload.h - What a plan asks of the GPU -----------------*- C++ -*-===//
//
// These are counts. Cost.cpp turns them into a time.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_WORKLOAD_H
#define SWZ_LIB_KERNELS_PERMUTE_WORKLOAD_H

#include "Kernels/Permute/Geometry.h"
#include "Layout/Hardware.h"

namespace mlir::swz {

/// The most that the L2 cache fetches at once.
inline constexpr double kFetchBytes = 256;

/// How the blocks go through one array. All is in bytes.
struct Stream {
  double total = 0;
  /// An average run, and what the address of each is a multiple of.
  double run = 0, alignment = 0;
  /// The part of a run that a warp moves with one instruction.
  double piece = 0;
  /// The run of all tiles that are under way at about the same time.
  double window = 0;
  /// What is moved between a tile and the one that goes on with its runs.
  double distance = 0;

  /// The share of runs that start inside a piece of `unit` bytes.
  double getMisfit(double unit) const {
    return std::max(1 - alignment / unit, 0.0);
  }
  /// The same for their first whole sectors.
  double getSectorMisfit(double unit) const {
    return std::min(getMisfit(unit), 1 - kSectorBytes / unit);
  }
};

struct Workload {
  explicit Workload(const PermuteGeometry &g);

  double blocks = 1, warps = 0;
  int64_t sharedBytes = 0;
  Stream in, out;
  /// The share of output runs that end inside a sector, and that of the pieces.
  double splitRuns = 0, splitPieces = 0;
  /// Whether lanes load for different rows of the output straight from memory.
  bool turnsLoads = false;
  /// Whether the ends of output runs are stored element by element.
  bool hasEnds = false;
  /// The share of a cache line that the loads for a row of blocks leave unused.
  double shortLoads = 0;
  /// Whether both arrays fit in the L2 cache, and whether that should fetch
  /// more of the input than a load asks for.
  bool isCached = false, prefetches = false;
  /// For one thread. `trips` is how often it waits for global memory.
  double instructions = 0, stagedLoads = 0, gathers = 0, stores = 0;
  int64_t registers = 0, trips = 1;
  /// Whether ptxas has to be held to those registers.
  bool limitsRegisters = false;
  /// For one warp: a wavefront for each cache line of global memory, and those
  /// of shared memory if it has no conflicts.
  double lines = 0, wavefronts = 0;
};

/// The tiles along `axis`, with a typical extent if that is dynamic.
double countTiles(const PermuteGeometry &g, unsigned axis);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_WORKLOAD_H
