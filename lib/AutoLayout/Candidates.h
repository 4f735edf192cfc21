//===- Candidates.h - Shared buffers whose layout may change ----*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_CANDIDATES_H
#define SWZ_LIB_AUTOLAYOUT_CANDIDATES_H

#include "Analysis/Buffers.h"
#include "Analysis/Launch.h"

namespace mlir::swz {

/// Allocations of shared memory that must all have one layout.
struct Candidate {
  SmallVector<Value> roots;
  /// Why the pass cannot change the layout and what would let it, or empty.
  std::string obstacle;
  /// Whether the buffer's author can safely change the layout all the same.
  bool isAdvisable = false;
};

/// Every shared buffer except pools, which are represented by their views.
SmallVector<Candidate> findCandidates(const BufferAnalysis &buffers);

/// Whether `root` is an allocation whose type the pass can change.
bool isOwned(Value root, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_CANDIDATES_H
