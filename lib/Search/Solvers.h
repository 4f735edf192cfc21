//===- Solvers.h - XORs and gaps for one order and chunk --------*- C++ -*-===//

#ifndef SWZ_LIB_SEARCH_SOLVERS_H
#define SWZ_LIB_SEARCH_SOLVERS_H

#include "Search/Counting.h"
#include "Search/LayoutSearch.h"

namespace mlir::swz {

/// Up to `count` swizzles of row-major storage that have fewer wavefronts than
/// it has: fewest first, and simpler forms first among equals. They are
/// `#swz.shared`, and with `hasXorMaps` also CuTe's swizzles. Their chunk is at
/// least `problem.minChunk`, and `isWanted` holds for them.
std::vector<SearchResult>
findSwizzles(const SearchProblem &problem, const QuickCounter &counter,
             size_t count, bool hasXorMaps,
             llvm::function_ref<bool(const Layout &)> isWanted);

/// The divisions into panels with no XOR that save wavefronts. They interleave
/// the rows: `[r][c]` is stored as `[c / w][r][c % w]`.
std::vector<Layout> findPanels(const SearchProblem &problem,
                               const QuickCounter &counter);

/// Improves `start` greedily: toggles one bank bit of one basis at a time,
/// while that saves wavefronts and `work` lasts. This finds maps with few
/// shifts that the solver cannot reach in a large problem.
SearchResult improveXorMap(const SearchProblem &problem,
                           const QuickCounter &counter, SearchResult start,
                           int64_t &work);

struct XorSolution {
  XorMap map;
  /// Whether the search ran out of its budget of work, or left out light
  /// patterns. Otherwise `map` is optimal.
  bool isCutShort = false;
};

/// The best XOR map that keeps words and chunks whole.
XorSolution solveXorMap(const SearchProblem &problem,
                        int64_t work = kSolverWork);

/// The intervals after which a gap may help: the strides of the dimensions and
/// their small multiples, the distances between lanes that conflict, and a row
/// of banks.
llvm::SmallVector<int64_t> listIntervals(const SearchProblem &problem);

struct GapLimits {
  llvm::ArrayRef<int64_t> intervals;
  unsigned maxGaps;
  int64_t extraElements;
};

/// Gaps that save wavefronts when they are added to `start`, which has none:
/// the best length for each interval, and then the best of those with further
/// gaps. Chunks stay whole.
std::vector<SearchResult> findGaps(const SearchProblem &problem,
                                   const QuickCounter &counter,
                                   const Layout &start, GapLimits limits);

} // namespace mlir::swz

#endif // SWZ_LIB_SEARCH_SOLVERS_H
