//===- Methods.h - A permutation's kernel, by each method -------*- C++ -*-===//
//
// `Direct` and `Staged` take any permutation. They gather each vector of the
// output from smaller units, as Geometry.h describes.
//
// `Blocks`, `Tma` and the textbook methods only transpose dense, static
// matrices. So they index the arrays by matrix, row and column. Rows and
// columns are always those of the input.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_METHODS_H
#define SWZ_LIB_KERNELS_PERMUTE_METHODS_H

#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Geometry.h"
#include "Kernels/TileGrid.h"

namespace mlir::swz::permute {

/// The longest side of a tile that a user can give for a matrix.
inline constexpr int64_t kMaxTileSide = 1 << 17;

/// Checks a `problem` that `hasFixedTile`, and fills in its method's defaults.
llvm::Error fixMatrixTile(PermuteProblem &problem);

/// How the blocks of a kernel divide the matrices.
struct MatrixTiling {
  /// Takes the settings that the user gave in `problem`. All others are 0.
  explicit MatrixTiling(const PermuteProblem &problem);
  /// Takes the settings of the plan `g`.
  explicit MatrixTiling(const PermuteGeometry &g);

  /// `{first, second}`, preceded by `matrix` if the arrays have a batch.
  template <typename T>
  SmallVector<T, 3> batched(T matrix, T first, T second) const {
    if (hasBatch)
      return {matrix, first, second};
    return {first, second};
  }

  TileGrid getGrid() const;
  /// Checks that rows of the input are whole chunks, for TMA also those of the
  /// output, and that the tile's sides are multiples of `tileStep`.
  llvm::Error checkAlignment(int64_t tileStep) const;
  /// Adds the kernel's arguments. Returns the input and the output, viewed as
  /// matrices.
  std::pair<Value, Value> addArrays(KernelBuilder &b) const;

  const PermuteProblem &problem;
  int64_t matrices, rows, cols;
  bool hasBatch;
  int64_t tileRows = 0, tileCols = 0, threads, bandHeight;
  /// The elements in 16 bytes, and in a sector.
  int64_t chunk, sector;
};

OwningOpRef<ModuleOp> emitGather(const PermuteGeometry &g);
Generated emitBlocks(const MatrixTiling &tiling);
Generated emitTma(const MatrixTiling &tiling);
Generated emitTextbook(const MatrixTiling &tiling);

/// Plans `problem`, and makes the kernel with the method of the best plan.
Generated generate(const PermuteProblem &problem);

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_METHODS_H
