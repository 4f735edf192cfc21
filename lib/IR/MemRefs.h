//===- MemRefs.h - Questions about memref types -----------------*- C++ -*-===//

#ifndef SWZ_LIB_IR_MEMREFS_H
#define SWZ_LIB_IR_MEMREFS_H

#include "Layout/Hardware.h"
#include "mlir/IR/Value.h"
#include "swz/IR/SwzDialect.h"

namespace mlir::swz {

/// Vectors are taken apart element by element, so their size needs a limit.
inline constexpr int64_t kMaxVectorElements = 1 << 16;

/// Sizes saturate at this value, so that adding them up cannot overflow.
inline constexpr int64_t kHugeSize = int64_t{1} << 40;

inline MemRefType getMemRefType(Value value) {
  return cast<MemRefType>(value.getType());
}

/// Whether `type` is a memref in workgroup memory, however that is spelled.
bool isShared(Type type);

/// Whether every thread of a block sees the same elements through `type`.
bool isGlobalOrShared(MemRefType type);

/// The elements of a `type` with a static shape, up to `kHugeSize`.
int64_t countElements(ShapedType type);

/// The length of `vector`'s last dimension, or 1 if it has none.
inline int64_t getRowLength(VectorType vector) {
  return vector.getRank() ? vector.getShape().back() : 1;
}

/// Whether a vector of `element` has the same bytes as a run of them in memory.
/// It does not for `i1`, which takes a bit in one and a byte in the other.
bool packsLikeMemory(Type element);

/// The elements from the start of `type`'s buffer to just past its last one, or
/// `kDynamic` if that is not static.
int64_t getSpan(MemRefType type);

/// `getSpan` in bytes, up to `kHugeSize`, or 0 if `type` has a dynamic part.
int64_t getStaticBytes(MemRefType type);

/// The unused elements that the encoding of `type` adds to its allocation; 0 if
/// it has no encoding, or one that does not fit.
int64_t getExtraElements(Type type);

/// A 1-D memref of `length` with the element type and memory space of `type`.
MemRefType getFlatType(MemRefType type, int64_t length);

/// `type` with its encoding replaced by the identity layout.
MemRefType dropEncoding(MemRefType type);

} // namespace mlir::swz

#endif // SWZ_LIB_IR_MEMREFS_H
