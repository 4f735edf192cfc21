//===- LayoutSearch.h - The one search for layouts --------------*- C++ -*-===//
//
// The automatic choice, the report's suggestions, the tuner, the permutation
// planner and `findBestLayout` all call `searchLayouts`. A layout is made of
// four choices:
//
//     order    of the dimensions in memory
//     chunk    the elements that stay together; wider accesses are split
//     XOR      a `#swz.shared`, perhaps in panels, or any XOR map
//     gaps     up to a few, of any length, at any intervals
//
// For each order and chunk, the cost with no conflict at all is a lower bound.
// They are visited from the lowest bound up, while one can still win. In each,
// the XORs and gaps with the fewest wavefronts go to the caller's cost.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_SEARCH_LAYOUTSEARCH_H
#define SWZ_LIB_SEARCH_LAYOUTSEARCH_H

#include "swz/Search/Search.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::swz {

/// No GPU has nearly this much shared memory.
inline constexpr int64_t kMaxSearchBytes = 16 << 20;

/// The work budget of one search for an XOR map, in words examined. It takes
/// some tens of milliseconds.
inline constexpr int64_t kSolverWork = 4'000'000;

/// How a buffer is stored before any XOR or further gap. It decides which of a
/// thread's accesses are neighbours, and so can merge.
struct Storage {
  /// Dimensions, fastest first.
  llvm::SmallVector<int64_t, 4> order;
  /// The unused elements after each stored row, which align the next.
  int64_t rowPadding = 0;

  /// The order of `layout`.
  static Storage get(const Layout &layout);

  /// This storage of `shape`, as a layout.
  Layout getLayout(llvm::ArrayRef<int64_t> shape) const;
  /// The logical distance between elements that are stored side by side.
  int64_t getStep(llvm::ArrayRef<int64_t> shape) const;
};

/// The layouts that a search may propose, and how hard it tries.
struct SearchSpace {
  /// The storage under which each pattern's elements are neighbours.
  Storage storage;
  /// Whether another dimension may become the fastest, which splits every
  /// access into its elements.
  bool changesFastest = true;
  bool hasSwizzles = true;
  /// The most gaps in a layout, and whether they may be added to a swizzle.
  unsigned maxGaps = 0;
  bool padsSwizzles = false;
  /// The only intervals for gaps, if any are given.
  llvm::SmallVector<int64_t> intervals;
  /// The best layouts are found both within this many extra elements and
  /// beyond.
  int64_t extraElements = 0;
  /// The cost of what the caller has already. Orders and chunks that cannot
  /// beat it are not searched.
  double toBeat = std::numeric_limits<double>::infinity();
  /// Whether to go on where a cheaper layout has been found, as a tuner wants.
  bool isExhaustive = false;
  /// The swizzles kept for each order and width. Those with equal wavefronts
  /// can still differ in their address arithmetic.
  size_t swizzles = 1;
  /// Candidates are picked on a sample of this many patterns.
  size_t samplePatterns = SIZE_MAX;
  int64_t solverWork = kSolverWork;
};

/// A layout, and what the accesses come to under it.
struct Proposal {
  Layout layout;
  /// The elements that stay together. Wider accesses are split.
  int64_t chunk = 1;
  double requests = 0, wavefronts = 0, ideal = 0;
  /// The part of `wavefronts` from patterns that are random.
  double randomWavefronts = 0;
  double cost = 0;
  /// Whether this is no real layout, but the best that one of `chunk` could do.
  bool isBound = false;
};

struct Proposals {
  /// Cheapest first; among equals, fewer extra elements and then simpler forms.
  std::vector<Proposal> layouts;
  /// Whether the search for an XOR map stopped before it was sure of the best.
  bool isCutShort = false;
};

/// What a proposal costs, or infinity if the buffer cannot have it. No layout
/// may cost less than the plain one would with the same counts.
using LayoutCost = llvm::function_ref<double(const Proposal &)>;

/// The elements in the widest pattern, and at least `problem.minChunk`.
int64_t getWidestChunk(const SearchProblem &problem);

/// The promising layouts of `space` for a valid `problem`, whose offsets may
/// lie outside the buffer. Patterns are split down to `problem.minChunk`
/// elements.
Proposals searchLayouts(const SearchProblem &problem, const SearchSpace &space,
                        LayoutCost cost);

} // namespace mlir::swz

#endif // SWZ_LIB_SEARCH_LAYOUTSEARCH_H
