//===- Overlap.h - What may touch the same bytes ----------------*- C++ -*-===//
//
// Each memref has *footprints*: for each allocation that it may lie in, the
// bytes of that allocation that it may reach. Merging, the automatic choice and
// the transform ops all decide by comparing footprints.
//
//     %pool = gpu.dynamic_shared_memory                all of the dynamic pool
//     memref.view %pool[256] : ... to memref<8xf32>    its bytes 256 to 287
//     llvm.mlir.addressof @array_of_no_bytes           all of it again
//     an argument of a public function                 anything
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_OVERLAP_H
#define SWZ_LIB_ANALYSIS_OVERLAP_H

#include "Analysis/Buffers.h"

namespace mlir::swz {

/// The bytes of its pool that `view` covers, if they are constant.
std::optional<std::pair<int64_t, int64_t>>
getByteRange(memref::ViewOp view, const BufferAnalysis &buffers);

/// The bytes of dynamic shared memory that the constant views in `kernel` and
/// its callees span. Empty if that memory has any other use.
std::optional<int64_t> measurePool(Operation *kernel,
                                   const BufferAnalysis &buffers);

/// Whether the memref or pointer `other` can reach bytes of the memref `shared`
/// while that is in shared memory.
bool mayOverlap(Value shared, Value other, const BufferAnalysis &buffers);

/// Another memref or pointer through which the bytes of a buffer are reached.
struct Alias {
  /// The root of another buffer. Null for a raw pointer, and for a call of a
  /// function whose body cannot be seen.
  Value root;
  /// An op that may touch the bytes through this alias.
  Operation *user;
};

/// All the other ways in which a block of threads may touch bytes of `root`,
/// which lies in an allocation or in dynamic shared memory.
SmallVector<Alias> findAliases(Value root, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_OVERLAP_H
