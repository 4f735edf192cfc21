//===- Candidates.h - Shared buffers whose layout may change ----*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_CANDIDATES_H
#define SWZ_LIB_TRANSFORMS_CANDIDATES_H

#include "Analysis/Buffers.h"
#include "swz/Layout/Encoding.h"

namespace mlir::swz {

/// Allocations of shared memory that must all have one layout.
struct Candidate {
  SmallVector<Value> roots;
  /// Why the layout must stay as it is, or empty.
  std::string obstacle;
};

/// Every shared buffer except pools, which are represented by their views.
SmallVector<Candidate> findCandidates(const BufferAnalysis &buffers);

/// Puts `encoding` on the type of each root.
void applyEncoding(const Candidate &candidate, const Encoding &encoding,
                   const BufferAnalysis &buffers);

/// The bytes by which `applyPadding` can widen each root before a kernel has
/// too much static shared memory. It is not positive if rows cannot be padded.
int64_t getRoomForPadding(const Candidate &candidate,
                          const BufferAnalysis &buffers);

/// Adds `elements` to each row, and hides them behind a subview.
void applyPadding(const Candidate &candidate, int64_t elements,
                  const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_CANDIDATES_H
