//===- GatherGeometry.h - The arithmetic of gathering -----------*- C++ -*-===//
//
// Global memory is fast only for aligned 16-byte loads and for stores that fill
// whole 32-byte sectors. Shared memory has time to spare for single elements.
// So a block copies aligned chunks of the input into a tile unchanged, and
// gathers each aligned run of the output from there.
//
// The tile's pitch equals the input's modulo 16 bytes, so every chunk keeps its
// alignment, and element (r, c) is at `shift + r * pitch + c`. The first `halo`
// rows are those that RowCuts.h asks for.
//
// A tile that spans whole rows of the input, or of the output, is contiguous on
// that side. One that spans both takes several matrices of a batch.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_TRANSPOSE_GATHERGEOMETRY_H
#define SWZ_LIB_KERNELS_TRANSPOSE_GATHERGEOMETRY_H

#include "Kernels/Transpose/Methods.h"
#include "Search/Cost.h"

namespace mlir::swz {

/// Where a block works. Offsets in the arrays are as wide as those need to be,
/// and everything inside the tile is 32-bit.
struct GatherPlace {
  TileGrid::Tile tile;
  /// The input offset of the tile's element (0, 0), and that modulo a chunk.
  Int origin, shift;
  /// The output offset of the first of the tile's rows there.
  Int target;
  /// The tile's columns that exist, over all of its matrices.
  Int columns;
};

/// What one thread stores at a time: `width` elements, if they all exist.
struct GatherRun {
  Int target, isWhole;
  /// The tile index of each element. Building them is left to the user.
  std::function<Int(int64_t)> getSource;
};

/// The arithmetic of the kernel. Given constants it folds to numbers, which is
/// how pitch and swizzle are chosen before any IR exists.
class GatherGeometry : public TransposeShape {
public:
  explicit GatherGeometry(const TransposeShape &shape);

  GatherPlace locate(const Int &block) const;
  GatherRun getRun(const GatherPlace &place, const Int &thread,
                   int64_t step) const;
  Int getFlatSource(const GatherPlace &place, const Int &offset) const;
  Int getLead(const Int &target) const;
  int64_t getTileSize() const;
  std::optional<Encoding> chooseLayout();

  bool isFlatIn, isFlatOut;
  /// Elements in a store; matrices in a tile.
  int64_t width, group = 1;
  int64_t halo, height, pitch, rowChunks = 0, maxShift, maxLead;
  /// Lanes that store along one row of the output.
  int64_t lanesAlong = kWarpLanes;
  TileGrid grid;
  Type narrow, wide;

  int64_t getRunCount() const;

private:
  GatherRun getFlatRun(const GatherPlace &place, const Int &thread,
                       int64_t step) const;
  SearchProblem getProblem() const;
};

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_TRANSPOSE_GATHERGEOMETRY_H
