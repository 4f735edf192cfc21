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

/// The largest remainder of a multiple of `step` modulo `unit`. If `step` is
/// the length of the output's rows, a cut comes at most this many elements
/// early.
int64_t getMaxLead(int64_t step, int64_t unit);

/// The rows of the output that one block has a part of.
struct RowCuts {
  /// The elements in a store, and what the offset of a cut is a multiple of.
  int64_t width, unit;
  /// The type of `top` and `target`. Coordinates in the tile are `i32`.
  Type wide;
  /// `top` is the tile's first row in the input. `target` is the offset at
  /// which the first output row that the tile writes to starts.
  Int top, target;
  /// The number of the tile's columns that lie within the input.
  Int columns;
};

/// Calls `copy` for each of the block's elements that no aligned vector store
/// covers. `r` and `c` are its coordinates in the tile, where `r` is negative
/// in the halo, and `row` is its row in the input.
void forEachRowEnd(KernelBuilder &b, const TransposeShape &shape,
                   const RowCuts &cuts, const Int &thread,
                   function_ref<void(Int r, Int c, Int row)> copy);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_TRANSPOSE_ROWCUTS_H
