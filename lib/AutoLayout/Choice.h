//===- Choice.h - The fastest layout for each buffer ------------*- C++ -*-===//
//
// The choice narrows in three steps. The bank model sifts hundreds of layouts
// down to a shortlist; the time model ranks those; and the winners are applied
// to a copy, which is merged and traced as `swz compile` would see it. A winner
// whose count turns out worse than foreseen gives way to the next.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_CHOICE_H
#define SWZ_LIB_AUTOLAYOUT_CHOICE_H

#include "AutoLayout/Room.h"
#include "AutoLayout/TimeModel.h"

namespace mlir::swz {

struct ChoiceOptions {
  /// The bytes by which each allocation may grow.
  int64_t maxPaddingBytes = 0;
  SmallVector<int64_t, 3> blockSize;
  /// Whether `Choice::denied` is wanted, which takes another trace.
  bool findsDenied = false;
};

struct Option : Work {
  Layout layout;
  /// Simpler forms have lower numbers.
  size_t number = 0;
  double time = 0;
  /// Whether `wavefronts` comes from a trace of the IR with this layout.
  bool isTraced = false;
  bool isExact = false;
};

struct Choice {
  Location loc;
  /// Why the buffer has no options, or empty.
  std::string obstacle;
  /// The layouts that it can have, fastest first. One of them is the identity.
  std::vector<Option> options;
  /// The fastest that needs more bytes than it may take, if that is faster yet.
  std::optional<Option> denied;
  /// The op that rules out swizzles, or empty.
  std::string needsPitch;
  /// Why some of its accesses are missing from the counts, or empty.
  std::string uncounted;
  double ideal = 0;
  bool isCutShort = false;
  Room room;
  Surroundings kernel;

  const Option &getPlain() const;
  /// Null if there is an obstacle.
  const Layout *getBest() const {
    return options.empty() ? nullptr : &options.front().layout;
  }
};

/// One choice for each of `findCandidates`' buffers. `module` is not changed.
std::vector<Choice> chooseLayouts(Operation *top, const ChoiceOptions &options);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_CHOICE_H
