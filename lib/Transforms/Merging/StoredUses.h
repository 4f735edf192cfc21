//===- StoredUses.h - What can follow a transposed buffer -------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_STOREDUSES_H
#define SWZ_LIB_TRANSFORMS_MERGING_STOREDUSES_H

#include "Analysis/AccessPlanner.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::swz {

/// Whether the result of the view `op` has its source's shape and encoding.
bool keepsEncoding(Operation *op);

/// Why `buffer` cannot be given another shape, or empty.
StringRef findObstacleToTransposing(const Buffer &buffer,
                                    AccessPlanner &planner);

/// Views the elements of `slice`, a copy's operand that starts at the indices
/// `starts` of its buffer, as that buffer will be once its `dimensions` are
/// permuted to give the type `stored`. Returns the new subview of the buffer,
/// and the view.
std::pair<Operation *, Value> buildStoredSlice(ImplicitLocOpBuilder &b,
                                               Value slice,
                                               ArrayRef<OpFoldResult> starts,
                                               MemRefType stored,
                                               ArrayRef<int64_t> dimensions);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_STOREDUSES_H
