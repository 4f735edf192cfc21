//===- Room.h - How far a shared buffer can grow ----------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_ROOM_H
#define SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_ROOM_H

#include "Transforms/AutoSwizzle/Candidates.h"

namespace mlir::swz {

struct Room {
  /// The static shared bytes of the kernels that have the buffer, at most.
  int64_t usedBytes = 0;
  /// The allocations that grow with the buffer: 0 if it is in a pool that
  /// cannot.
  int64_t allocations = 0;

  /// The bytes by which each of those can grow.
  int64_t getFreeBytes() const;
};

Room findRoom(const Candidate &candidate, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_ROOM_H
