//===- Choice.h - The fastest layout for each buffer ------------*- C++ -*-===//
//
// The choice narrows in three steps. The bank model reduces hundreds of layouts
// to a shortlist. The time model ranks those. The winners are then applied to a
// copy, which is merged and traced as `swz compile` would see it. A winner
// whose count is worse than predicted gives way to the next.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_CHOICE_H
#define SWZ_LIB_AUTOLAYOUT_CHOICE_H

#include "AutoLayout/Budget.h"
#include "AutoLayout/TimeModel.h"

namespace mlir::swz {

struct ChoiceOptions {
  /// The bytes by which each allocation may grow.
  int64_t maxPaddingBytes = 0;
  SmallVector<int64_t, 3> blockSize;
  /// Whether `LayoutChoice::denied` is wanted, which takes another trace.
  bool findsDenied = false;
  /// The GPU whose limits decide the occupancy.
  const Gpu *gpu = &Gpu::getH100();
};

struct LayoutOption : BufferWork {
  Layout layout;
  /// Simpler forms have lower numbers.
  size_t number = 0;
  double time = 0;
  /// Whether `wavefronts` comes from a trace of the IR with this layout.
  bool isTraced = false;
  bool isExact = false;
};

struct LayoutChoice {
  Location loc;
  /// Why the buffer has no options, or empty.
  std::string obstacle;
  /// The layouts that it can have, fastest first. One of them is the identity.
  std::vector<LayoutOption> options;
  /// A layout that is faster than all options, but exceeds the byte budget.
  std::optional<LayoutOption> denied;
  /// The name of an op that needs a constant row pitch, and so rules out
  /// swizzles; or empty.
  std::string needsPitch;
  /// Why some of its accesses are missing from the counts, or empty.
  std::string uncounted;
  double ideal = 0;
  bool isCutShort = false;
  SharedMemoryBudget budget;
  Surroundings kernel;

  const LayoutOption &getPlain() const;
  /// Null if there is an obstacle.
  const Layout *getBest() const {
    return options.empty() ? nullptr : &options.front().layout;
  }
};

/// One choice for each of `findCandidates`' buffers. `top` is not changed.
std::vector<LayoutChoice> chooseLayouts(Operation *top,
                                        const ChoiceOptions &options);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_CHOICE_H
