//===- Solvers.h - The searches behind findBestLayout -----------*- C++ -*-===//

#ifndef SWZ_LIB_SEARCH_SOLVERS_H
#define SWZ_LIB_SEARCH_SOLVERS_H

#include "swz/Search/Search.h"

namespace mlir::swz {

/// No GPU has nearly this much shared memory.
inline constexpr int64_t kMaxSearchBytes = 16 << 20;

/// `findBestLayout` for a problem that is known to be valid, and whose
/// `minChunk` covers every pattern. Offsets may lie outside the buffer.
SearchResult searchLayouts(const SearchProblem &problem);

/// The best XOR map that keeps words and chunks whole. It is optimal unless the
/// problem is so large that the search runs out of its fixed budget of work.
XorMap solveXorMap(const SearchProblem &problem);

} // namespace mlir::swz

#endif // SWZ_LIB_SEARCH_SOLVERS_H
