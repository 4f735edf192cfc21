//===- Recorder.h - From executed accesses to requests ----------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_RECORDER_H
#define SWZ_LIB_ANALYSIS_RECORDER_H

#include "Analysis/Trace.h"

#include <map>

namespace mlir::swz {

/// Whether `use` may touch elements in shared memory through a lane's own
/// addresses. TMA and wgmma do not: their access patterns are fixed.
bool isSharedAccess(OpOperand &use, AccessPlanner &planner);

/// Turns each execution of an access into the instructions that `swz compile`
/// would make of it, and adds those to a trace.
class Recorder {
public:
  Recorder(KernelTrace &trace, WarpValues &values, AccessPlanner &planner)
      : trace(trace), values(values), planner(planner) {}

  /// Returns the number of instructions.
  int64_t record(OpOperand &use, uint32_t mask, double weight);

  /// Ends a stretch of code within which the back end can merge accesses.
  void endStretch();

private:
  /// An instruction: `bytes` from byte `first` of the access on.
  struct Instruction {
    int64_t first, bytes;
  };
  struct Description {
    std::optional<Access> access;
    SmallVector<Instruction, 1> instructions;
  };

  const Description &describe(OpOperand &use);
  void add(OpOperand &use, TracedRequest request);

  KernelTrace &trace;
  WarpValues &values;
  AccessPlanner &planner;
  DenseMap<OpOperand *, Description> descriptions;
  /// Each distinct request's place in its access's list.
  std::map<std::tuple<OpOperand *, void *, int64_t, uint32_t, Lanes>, size_t>
      places;
  SmallVector<std::pair<OpOperand *, size_t>> stretch;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_RECORDER_H
