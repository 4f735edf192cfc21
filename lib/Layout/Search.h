//===- Search.h - The layout with the fewest wavefronts ---------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_SEARCH_H
#define SWZ_LIB_LAYOUT_SEARCH_H

#include "swz/Layout/BankModel.h"
#include "swz/Layout/Layout.h"

#include <vector>

namespace mlir::swz {

/// A request whose offsets are logical bytes, and how often it is made.
struct Pattern {
  WarpRequest request;
  double weight = 1;
};

struct SearchProblem {
  llvm::SmallVector<int64_t, 4> shape;
  /// A power of two.
  int64_t elementBytes = 4;
  /// The narrowest chunk allowed, in elements. It covers every pattern's width.
  int64_t minChunk = 1;
  std::vector<Pattern> patterns;
  BankModel model;
};

struct Choice {
  /// Empty if nothing beats row-major storage.
  std::optional<Encoding> encoding;
  double wavefronts = 0;
};

/// `request` with each element moved to `place(its logical offset)`.
WarpRequest placeRequest(WarpRequest request, int64_t elementBytes,
                         llvm::function_ref<int64_t(int64_t)> place);

/// The wavefronts of all patterns with elements stored at `place(offset)`.
/// Counting may stop once it reaches `limit`.
double countWavefronts(const SearchProblem &problem,
                       llvm::function_ref<int64_t(int64_t)> place,
                       double limit = std::numeric_limits<double>::infinity());
double countWavefronts(const SearchProblem &problem, const Layout &layout,
                       double limit = std::numeric_limits<double>::infinity());

/// The wavefronts of all patterns if none had a conflict.
double countIdealWavefronts(const SearchProblem &problem);

/// Calls `visit` for each distinct `SharedParams` with this `order` that fits
/// `shape`, widest `vec` first, until it returns false.
void forEachSharedParams(llvm::ArrayRef<int64_t> shape,
                         llvm::ArrayRef<int64_t> order,
                         llvm::function_ref<bool(const SharedParams &)> visit);

/// The best encoding. Among equals it prefers none, then `SharedParams`, then a
/// single CuTe swizzle, then any XOR map.
Choice findBestEncoding(const SearchProblem &problem);

/// The best XOR map that keeps words and chunks whole. It is optimal unless the
/// problem is so large that the search runs out of its fixed budget of work.
XorMap solveXorMap(const SearchProblem &problem);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_SEARCH_H
