//===- Merge.h - Neighbouring accesses as one -------------------*- C++ -*-===//
//
// LLVM and `ptxas` merge a thread's neighbouring accesses, but not reliably,
// and hardly ever once an XOR is in the address. So swz does it first, on
// logical indices. The report, the automatic choice and the compiled code then
// see the same accesses.
//
//     for k in 0..32                       for k in 0..32 step 4
//       s += tile[t, k]           =>         v = vector.load tile[t, k]
//                                            s += v[0]; ... s += v[3]
//
// First, small callees are inlined, and buffers that are not stored by rows are
// transposed so that they are. Then loops whose iterations touch neighbouring
// elements are unrolled, loop-invariant loads are hoisted, and each block is
// merged.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_MERGE_H
#define SWZ_LIB_TRANSFORMS_MERGING_MERGE_H

#include "Analysis/Buffers.h"
#include "mlir/IR/PatternMatch.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// Which of the buffers in shared memory to work on.
enum class Buffers { All, Swizzled };

struct MergeResult {
  /// Each merged access, with the bytes of the widest access that it replaces.
  /// A load has the location of the first of those, and a store of the last.
  SmallVector<std::pair<OpOperand *, int64_t>> merged;
  /// The location of each erased access, and that of the access that replaces
  /// it.
  SmallVector<std::pair<Location, Location>> absorbed;
  int64_t unrolled = 0, hoisted = 0;
};

/// The dimensions of `layout` as they are stored, slowest first, or none if
/// that is their own order. Merging transposes a buffer in this way if it can.
SmallVector<int64_t, 4> getStoredDimensions(const Layout &layout);

/// Transposes each shared buffer under `top` that is not stored by rows, if all
/// its uses can follow.
void transposeToStoredOrder(RewriterBase &rewriter, Operation *top,
                            bool assertsFacts);

/// Merges the loads and stores of shared memory under `top`, after expanding
/// its compound ops. Merged accesses state their alignment, which the caller
/// has to give to their allocations. `assertsFacts` is described in
/// Assertions.h.
MergeResult mergeAccesses(RewriterBase &rewriter, Operation *top,
                          Buffers chosen, bool assertsFacts = false);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_MERGE_H
