//===- Search.h - The layout with the fewest wavefronts ---------*- C++ -*-===//

#ifndef SWZ_SEARCH_SEARCH_H
#define SWZ_SEARCH_SEARCH_H

#include "swz/Layout/BankModel.h"
#include "swz/Layout/Layout.h"

#include <vector>

namespace mlir::swz {

/// A request whose offsets are logical bytes, and how often it is made.
struct Pattern {
  WarpRequest request;
  double weight = 1;
  /// Whether the offsets are one draw of addresses that depend on data.
  bool isRandom = false;
};

/// A buffer, and how warps access it.
struct SearchProblem {
  /// Static, and at most 16 MiB.
  llvm::SmallVector<int64_t, 4> shape;
  /// 1, 2, 4, 8 or 16.
  int64_t elementBytes = 4;
  /// The fewest elements that must stay together, a power of two.
  /// `findBestLayout` splits no pattern, whatever this says.
  int64_t minChunk = 1;
  std::vector<Pattern> patterns;
  BankModel model;
};

struct SearchResult {
  /// The identity, with no swizzle, if nothing beats row-major storage.
  Layout layout;
  /// The weighted sum over the patterns.
  double wavefronts;
};

/// The best layout. Among equals it prefers none, then `SharedParams`, then a
/// single CuTe swizzle, then any XOR map.
llvm::Expected<SearchResult> findBestLayout(SearchProblem problem);

} // namespace mlir::swz

#endif // SWZ_SEARCH_SEARCH_H
