//===- Room.h - How far a shared buffer can grow ----------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ROOM_H
#define SWZ_LIB_AUTOLAYOUT_ROOM_H

#include "Analysis/Launch.h"
#include "AutoLayout/Candidates.h"
#include "Layout/Hardware.h"

namespace mlir::swz {

struct Room {
  /// The static shared bytes of the kernels that have the buffer, at most.
  int64_t usedBytes = 0;
  /// The allocations that grow with the buffer: 0 if it is in a pool that
  /// cannot.
  int64_t allocations = 0;

  /// The most dynamic shared memory of those kernels, if it is known.
  std::optional<int64_t> dynamicBytes = 0;
  /// The static bytes that they can have.
  int64_t limit = kMaxStaticSharedBytes;

  /// The bytes by which each allocation can grow.
  int64_t getFreeBytes() const;
};

Room findRoom(const Candidate &candidate, ArrayRef<Launch> launches,
              const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ROOM_H
