//===- Regions.h - Shared arrays, and the parts of a pool -------*- C++ -*-===//
//
// A kernel that uses pointers has static arrays, and one pool of dynamic shared
// memory. A pool holds several tiles, side by side or one after the other:
//
//     store A to bytes 0-1023, and B to 1024-2047; load both; barrier
//     store C to bytes 0-2047; load it
//
// These are three *regions*, and each can have a layout of its own. A load is
// in the region of the stores whose values it may read.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_REGIONS_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_REGIONS_H

#include "Analysis/SharedArrays.h"
#include "Conflicts/TracedModule.h"

namespace mlir::swz {

/// A static array, or a region of the pool or of a struct.
struct SharedRegion {
  SharedArrays::Array array;
  StringRef arrayName;
  /// Its bytes in the array. Of a pool or a struct, those that the trace
  /// touches.
  int64_t begin = 0, end = 0;
  /// Whether its array has other regions.
  bool isPart = false;
  /// The accesses that the trace shows in it, and those that `ptxas` merges
  /// into them.
  SmallVector<OpOperand *> uses;
  /// The accesses that may reach it, but have no requests.
  SmallVector<OpOperand *> unseen;
  /// Why it must keep its layout, or empty.
  std::string obstacle;
  /// How far the advice for earlier arrays moves it.
  int64_t shift = 0;
  /// Whether the pool may hold something after it.
  bool isFollowed = false;

  /// Those of `unseen` that are not just unrolled copies of one of `uses`.
  SmallVector<OpOperand *> getUnseenLines() const;
  /// The accesses in code from a file whose path has one of `names`.
  SmallVector<OpOperand *> findUsesIn(ArrayRef<StringRef> names) const;
  int64_t getAddress() const { return array.address + shift + begin; }
  bool isInPool() const { return !array.bytes; }
  bool holds(const TracedRequest &request) const {
    return request.root == Root(array.global.operator->());
  }
};

/// The regions that `kernel` accesses, in the order of their addresses. A
/// static array that `isStruct` is split as the pool is.
std::vector<SharedRegion>
findRegions(TracedModule &traced, const TracedKernel &kernel,
            function_ref<bool(const SharedRegion &)> isStruct);

/// "line 7" or "lines 7, 12 and 30", for at least one name.
std::string joinLineNames(ArrayRef<std::string> names);

/// The lines at which the author has written `uses`, in that form.
std::string describeLines(ArrayRef<OpOperand *> uses);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_REGIONS_H
