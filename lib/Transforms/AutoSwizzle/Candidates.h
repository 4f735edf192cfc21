//===- Candidates.h - Shared buffers whose layout may change ----*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_CANDIDATES_H
#define SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_CANDIDATES_H

#include "Analysis/Buffers.h"

namespace mlir::swz {

/// Allocations of shared memory that must all have one layout.
struct Candidate {
  SmallVector<Value> roots;
  /// Why the layout must stay as it is, or empty.
  std::string obstacle;
};

/// Every shared buffer except pools, which are represented by their views.
SmallVector<Candidate> findCandidates(const BufferAnalysis &buffers);

/// Whether the op of `use` is valid whatever the layout of that operand.
bool acceptsAnyLayout(OpOperand &use);

/// The bytes by which `applyPadding` can widen each root before a kernel has
/// too much static shared memory. It is not positive if rows cannot be padded.
int64_t getRoomForPadding(const Candidate &candidate,
                          const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_AUTOSWIZZLE_CANDIDATES_H
