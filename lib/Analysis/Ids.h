//===- Ids.h - Ids, and what ops promise about integers ---------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_IDS_H
#define SWZ_LIB_ANALYSIS_IDS_H

#include "swz/IR/KernelInterfaces.h"
#include "llvm/IR/ConstantRange.h"

namespace mlir::swz {

/// Which id, size or kernel argument `value` is, if it is one.
std::optional<LaunchQuery> describeId(Value value);

/// Whether the threads of one block can get different answers to `query`.
inline bool variesByThread(const LaunchQuery &query) {
  using Kind = LaunchQuery::Kind;
  return llvm::is_contained({Kind::ThreadId, Kind::GlobalId,
                             Kind::LinearThreadId, Kind::LaneId, Kind::WarpId},
                            query.kind);
}

/// The source and the divisor of `value`, if it is the result of a hint op.
std::optional<Hint> describeHint(Value value);

/// The numbers that the integer `value` can be, going by its own op alone. For
/// an id, that includes the hardware's limits and its kernel's block size. The
/// range is full unless `value` is an id or a hint.
llvm::ConstantRange getStatedRange(Value value);

/// The `n` of `affine.linearize_index disjoint [%i] by (n)`, if that is what
/// defines `value`. The op returns `%i`, and promises that it is in [0, n).
std::optional<int64_t> getStatedBound(Value value);

/// The id in `dim` of the thread with this `number` in its block.
inline int64_t getThreadId(int64_t number, const Dim3 &block, unsigned dim) {
  for (unsigned inner = 0; inner < dim; ++inner)
    number /= block[inner];
  return number % block[dim];
}

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_IDS_H
