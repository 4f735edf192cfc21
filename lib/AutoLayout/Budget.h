//===- Budget.h - How far a kernel's shared buffers can grow ----*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_BUDGET_H
#define SWZ_LIB_AUTOLAYOUT_BUDGET_H

#include "Analysis/Buffers.h"
#include "Layout/Hardware.h"

namespace mlir::swz {

struct SharedMemoryBudget {
  /// An upper bound on the kernel's static shared bytes.
  int64_t usedBytes = 0;
  /// The part of `usedBytes` that allows for alignment gaps between arrays.
  /// Such gaps are rare, so the occupancy leaves them out.
  int64_t gapBytes = 0;
  /// Its dynamic shared memory, if that is known.
  std::optional<int64_t> dynamicBytes;
  /// The most static shared bytes that it may have.
  int64_t limit = kMaxStaticSharedBytes;

  /// The bytes that decide its occupancy.
  int64_t getResidentBytes() const {
    return usedBytes - gapBytes + dynamicBytes.value_or(0);
  }
};

/// The budget of each of the kernels of `buffers.getLaunches()`.
std::vector<SharedMemoryBudget> findBudgets(const BufferAnalysis &buffers);

/// The number of allocations that grow with `roots`: 0 if they are in a pool
/// that cannot grow.
int64_t countAllocations(ArrayRef<Value> roots, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_BUDGET_H
