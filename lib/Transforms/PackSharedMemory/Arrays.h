//===- Arrays.h - Shared arrays and their offsets ---------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_PACKSHAREDMEMORY_ARRAYS_H
#define SWZ_LIB_TRANSFORMS_PACKSHAREDMEMORY_ARRAYS_H

#include "Analysis/Buffers.h"
#include "Transforms/PackSharedMemory/Timeline.h"

namespace mlir::swz {

/// An allocation, an attribution or a global that can move into the pool.
struct PackedArray {
  /// There are several if a kernel gets a global more than once.
  SmallVector<Value, 1> roots;
  memref::GlobalOp global;
  int64_t bytes = 0, alignment = 0, offset = 0;
  /// Whether it states an alignment such as `swz-lower` gives a tile for TMA or
  /// wgmma.
  bool isAlignedForHardware = false;
  Lifetime lifetime;
  SmallVector<Operation *, 1> deallocations;
};

struct KernelArrays {
  std::vector<PackedArray> arrays;
  /// A lower bound on the bytes that all of the kernel's arrays take if they
  /// stay static, including those that cannot move.
  int64_t staticBytes = 0;
};

KernelArrays findArrays(Operation *kernel, const BufferAnalysis &buffers);

/// Gives each of `arrays` an offset from `start` on, and returns where they
/// end.
int64_t assignOffsets(MutableArrayRef<PackedArray> arrays, Operation *kernel,
                      int64_t start, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_PACKSHAREDMEMORY_ARRAYS_H
