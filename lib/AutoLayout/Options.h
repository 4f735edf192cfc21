//===- Options.h - The layouts that one buffer can have ---------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_OPTIONS_H
#define SWZ_LIB_AUTOLAYOUT_OPTIONS_H

#include "AutoLayout/BufferTrace.h"
#include "Layout/Hardware.h"
#include "Layout/TimeModel.h"
#include "Search/LayoutSearch.h"

namespace mlir::swz {

struct ChoiceOptions {
  /// The bytes by which each allocation may grow.
  int64_t maxPaddingBytes = 0;
  /// Its `arch` must be valid. That GPU decides the occupancy.
  ConflictOptions tracing;
  /// The names of the buffers to choose for, or none for all.
  std::vector<std::string> buffers;
  /// Whether `LayoutChoice::denied` is wanted.
  bool findsDenied = false;
  /// Whether to choose also for buffers whose layout only their author can
  /// change, such as those that have an encoding.
  bool advises = false;
  /// Whether to list options that cannot win, as a tuner wants.
  bool isExhaustive = false;
};

/// One layout of a buffer, and the work of its accesses under it.
struct LayoutOption {
  Layout layout;
  /// The elements that stay together, as far as an access is that wide.
  int64_t chunk = kAnyAlignment;
  /// What the layout adds to each allocation.
  int64_t extraBytes = 0;
  Work work;
  double ideal = 0;
  /// The part of the wavefronts whose addresses were drawn at random.
  double randomWavefronts = 0;
  /// Whether the counts come from a trace of the IR with this layout.
  bool isTraced = false;
  bool isExact = false;
  /// If it is traced: the wavefronts of each op of the original module, in the
  /// kernel of each index.
  llvm::MapVector<std::tuple<size_t, Operation *, AccessKind>, double>
      wavefrontsByOp;
};

struct LayoutChoice {
  Location loc;
  StringRef name;
  /// Its roots in the original module.
  SmallVector<Value> roots;
  /// Its roots in the trace of the unchanged module.
  SmallVector<Root> tracedRoots;
  int64_t elementBytes = 0;
  /// Why the pass cannot change it and what would let it, or empty.
  std::string obstacle;
  /// Whether it has options even so, for advice.
  bool isAdvised = false;
  /// Whether the options of the choice ask for a layout for it.
  bool isWanted = true;

  /// The layout that it has, and then others. Empty if it was not counted.
  std::vector<LayoutOption> options;
  /// The best option, and the best of those that need no more bytes.
  size_t best = 0, unpadded = 0;
  /// An option that is faster than the best, but needs too many bytes.
  std::optional<size_t> denied;
  /// Whether only `ChoiceOptions::maxPaddingBytes` rules it out.
  bool deniedFits = false;

  /// The indices of the kernels that access it, with their shares of its work.
  SmallVector<std::pair<size_t, double>, 1> kernels;
  /// The indices of the kernels whose shared memory it may take.
  SmallVector<size_t, 1> holders;
  /// The allocations that grow with it: 0 if it cannot grow.
  int64_t allocations = 0;
  /// The instructions that compute its addresses under the layout that it has.
  double addressInstructions = 0;
  /// The difference in `randomWavefronts` that chance can explain.
  double noise = 0;

  /// The name of an op that needs a constant row pitch, and so rules out
  /// swizzles; or empty.
  std::string needsPitch;
  /// The name of a vector op whose alignment is not known; or empty.
  std::string unaligned;
  Certainty certainty = Certainty::Exact;
  /// Why some of its accesses are missing from the counts, or empty.
  std::string uncounted;
  bool isCutShort = false;

  bool canChange() const { return obstacle.empty() && !options.empty(); }
};

/// The ways to store a buffer of `type` under which other accesses merge than
/// under row-major storage: with another dimension fastest, or with its rows
/// padded so that they are aligned.
SmallVector<Storage> listStorages(MemRefType type, bool canPad);

/// The counts of `buffer`, a trace of `choice` under `layout`.
LayoutOption measureOption(const LayoutChoice &choice, const Layout &layout,
                           TracedModule &traced, const BufferTrace &buffer);

/// Notes in `choice` what limits the options of `buffer`, a trace of it as it
/// is.
void findLimits(LayoutChoice &choice, TracedModule &traced,
                const BufferTrace &buffer);

/// Adds options to `choice`. `buffer` is a trace of it under `space.storage`.
/// `cost` gives the estimated time under an option.
void proposeOptions(LayoutChoice &choice, SearchSpace space,
                    TracedModule &traced, const BufferTrace &buffer,
                    function_ref<double(const LayoutOption &)> cost);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_OPTIONS_H
