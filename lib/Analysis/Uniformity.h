//===- Uniformity.h - What all threads of a block agree on ------*- C++ -*-===//
//
//     %row = arith.muli %block_id, %c64       uniform
//     %flag = memref.load %flags[%row]        unknown
//     %first = arith.cmpi ult, %tid, %c32     varying, unless the block has 32
//                                             threads or fewer
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_UNIFORMITY_H
#define SWZ_LIB_ANALYSIS_UNIFORMITY_H

#include "Analysis/Buffers.h"
#include "Analysis/IndexRanges.h"

namespace mlir::swz {

/// Later is worse.
enum class Uniformity {
  /// Proved to be the same in all threads of a block.
  Uniform,
  /// It depends on memory, or on something else that is not followed.
  Unknown,
  /// It is computed from a thread's id or private memory.
  Varying
};

/// Answers questions about a module that is not changing.
class UniformityAnalysis {
public:
  UniformityAnalysis(const BufferAnalysis &buffers, IndexBits &bits)
      : buffers(buffers), ranges(bits) {}

  /// Whether the threads that reach `user` agree on all of `values`.
  Uniformity get(ValueRange values, Operation *user);

  /// Whether the threads that reach `op`, a branch or a loop, take the same
  /// path through its regions.
  Uniformity getControl(Operation *op);

  /// Whether all threads of a block reach `op` equally often.
  Uniformity getReach(Operation *op);

private:
  bool isConstant(Value value);
  Uniformity addInputs(Value value, SetVector<Value> &inputs);

  const BufferAnalysis &buffers;
  IndexRanges ranges;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_UNIFORMITY_H
