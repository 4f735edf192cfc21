//===- MemRefs.h - Questions about memref types -----------------*- C++ -*-===//

#ifndef SWZ_LIB_IR_MEMREFS_H
#define SWZ_LIB_IR_MEMREFS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace mlir::swz {

inline MemRefType getMemRefType(Value value) {
  return cast<MemRefType>(value.getType());
}

/// Whether `type` is a memref in workgroup memory, however that is spelled.
bool isShared(Type type);

/// The distance in bytes between elements of type `element`, or 0 if unknown.
int64_t getElementBytes(Type element);

/// Whether a vector of `element` has the same bytes as a run of them in memory.
/// It does not for `i1`, which takes a bit in one and a byte in the other.
bool packsLikeMemory(Type element);

/// The elements from the start of `type`'s buffer to just past its last one, or
/// `kDynamic` if that is not static.
int64_t getSpan(MemRefType type);

/// `type` with the identity layout in place of an encoding.
MemRefType dropEncoding(MemRefType type);

} // namespace mlir::swz

#endif // SWZ_LIB_IR_MEMREFS_H
