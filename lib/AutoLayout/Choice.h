//===- Choice.h - The fastest layout for each buffer ------------*- C++ -*-===//
//
// The pass, the tuner and the report all make this one choice, in four steps:
//
//     probe     Trace the kernels once for each dimension that could be stored
//               fastest. That decides which accesses merge, and how wide.
//     propose   Search each probe's requests for layouts (LayoutSearch.h), and
//               predict the work under each (Options.h).
//     rank      Pick for all buffers together, under each kernel's budget of
//               bytes, by the kernel's estimated time (ModuleCost.h).
//     confirm   Apply the picks to a copy, and trace it as `swz compile` would
//               see it. Rank again with the true counts, until the picks stand.
//
// Each trace serves all buffers of all kernels, and there are only a few.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_CHOICE_H
#define SWZ_LIB_AUTOLAYOUT_CHOICE_H

#include "AutoLayout/BufferTrace.h"
#include "AutoLayout/ModuleCost.h"

namespace mlir::swz {

/// The options of every shared buffer under `top`, and the best of each. `top`
/// is not changed.
class ModuleChoice {
public:
  /// `traced` is the trace of `top` as it is.
  ModuleChoice(Operation *top, TracedModule &traced,
               const ChoiceOptions &options);

  /// Every shared buffer except pools, which are represented by their views.
  ArrayRef<LayoutChoice> getChoices() const { return choices; }
  /// The kernels with option `picks[i]` for buffer `i`, or as they are.
  ModuleCost getCost(ArrayRef<size_t> picks) const;
  const ModuleCost &getCost() const { return cost; }

  /// Traces the module with option `picks[i]` for buffer `i`. The traced counts
  /// replace the predicted ones.
  void trace(ArrayRef<size_t> picks);

private:
  class Trial;

  void propose(LayoutChoice &choice, const Storage &storage,
               TracedModule &traced, const BufferTrace &buffer);
  void listOptions(TracedModule &traced, const BufferTraces &traces);
  void confirm();

  Operation *top;
  ChoiceOptions options;
  std::vector<LayoutChoice> choices;
  ModuleCost cost;
};

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_CHOICE_H
