//===- Recorder.h - From executed accesses to requests ----------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H

#include "Conflicts/Interpreter/KernelTrace.h"
#include "Layout/Requests.h"

#include <map>

namespace mlir::swz {

/// Turns each execution of an access into the instructions that `swz compile`
/// would make of it, and adds those to a trace.
class Recorder {
public:
  Recorder(KernelTrace &trace, WarpValues &values, AccessPlanner &planner)
      : trace(trace), values(values), planner(planner) {}

  /// Returns the number of instructions.
  int64_t record(Site site, uint32_t mask, double weight);

  /// Ends a stretch of code within which the back end can merge accesses.
  void endStretch();

private:
  struct Description {
    std::optional<Access> access;
    SmallVector<ByteRun, 1> instructions;
  };

  const Description &describe(OpOperand &use);
  Doubt explainUnknown(Value value);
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

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H
