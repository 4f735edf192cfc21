//===- Bounds.h - Static buffers for ragged tiles ---------------*- C++ -*-===//
//
// Where a tile size does not divide its problem, a promoted tile has an extent
// such as `min(32, 100 - k)`. Shared memory and encodings need a static shape,
// so the tile becomes the corner of a buffer of its bound:
//
//     %tile = memref.alloc(%n) : memref<32x?xf32>
//       =>  %buffer = memref.alloc() : memref<32x32xf32>
//           %tile = memref.subview %buffer[0, 0] [32, %n] [1, 1]
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_BOUNDS_H
#define SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_BOUNDS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// The least constant upper bound that can be proved for each of `sizes`.
std::optional<SmallVector<int64_t>> findBounds(ArrayRef<OpFoldResult> sizes);

/// Whether a buffer of the memref `type` needs bounds to take an encoding.
/// Outside shared memory, an encoded buffer can have a dynamic number of rows.
bool needsBounds(Type type);

/// If `allocation` makes a tensor that needs bounds and has them, replaces
/// it by a slice of a static one. Returns the op that now allocates.
Operation *boundTensor(RewriterBase &rewriter, Operation *allocation);

/// The op that reads the elements of `memref`, if there is just one.
Operation *getOnlyUser(Value memref);

/// Promotion allocates bytes and views them with a type. Returns that view, if
/// nothing else accesses `bytes`.
memref::ViewOp getWholeView(Value bytes);

/// Makes the allocation `buffer` one of the static `type`. The caller must
/// update its users, or its whole view.
void setStaticType(RewriterBase &rewriter, Value buffer, MemRefType type);

/// If `buffer` is an allocation, or one with a whole view, whose dynamic
/// extents have bounds, gives the allocation that static shape and erases the
/// view.
llvm::Error boundMemRef(RewriterBase &rewriter, Value buffer);

/// `boundMemRef` for each allocation of shared memory under `top`.
llvm::Error boundSharedTiles(RewriterBase &rewriter, Operation *top);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_TRANSFORMOPS_BOUNDS_H
