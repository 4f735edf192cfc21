//===- RowCuts.h - Cutting unaligned output rows into tiles -----*- C++ -*-===//
//
// Stores are fast only if they are aligned and fill whole sectors. So each row
// of the output is cut into tiles at aligned addresses of its own, which can
// lie a few elements before the tile's first row. A block reads that many rows
// more. Only the two ends of a row are then left to store by elements.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_TRANSPOSE_ROWCUTS_H
#define SWZ_LIB_KERNELS_TRANSPOSE_ROWCUTS_H

#include "Kernels/Transpose/Methods.h"

namespace mlir::swz {

/// The most by which a multiple of `step` lies past a multiple of `unit`. With
/// the length of the output's rows as `step`, that is how early a cut can come.
int64_t getMaxLead(int64_t step, int64_t unit);

/// The rows of the output that one block has a part of.
struct RowCuts {
  /// The elements in a store, and what the offset of a cut is a multiple of.
  int64_t width, unit;
  /// The type of `top` and `target`. Places in the tile are `i32`.
  Type wide;
  /// The tile's first row in the input, and the offset of the first of its rows
  /// in the output.
  Int top, target;
  /// The tile's columns that exist.
  Int columns;
};

/// Calls `copy` for each element that is in the block's part, but in no whole
/// store: with its place in the tile, in which `r` can be negative, and its row
/// in the input.
void forEachRowEnd(KernelBuilder &b, const TransposeShape &shape,
                   const RowCuts &cuts, const Int &thread,
                   function_ref<void(Int r, Int c, Int row)> copy);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_TRANSPOSE_ROWCUTS_H
