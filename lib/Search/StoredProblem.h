//===- StoredProblem.h - A problem in the order of its storage --*- C++ -*-===//

#ifndef SWZ_LIB_SEARCH_STOREDPROBLEM_H
#define SWZ_LIB_SEARCH_STOREDPROBLEM_H

#include "Search/LayoutSearch.h"

namespace mlir::swz {

/// A problem whose buffer has been permuted, and its rows lengthened, so that a
/// `Storage` of the original is row-major storage of it. The solvers know only
/// that case.
class StoredProblem : public SearchProblem {
public:
  StoredProblem(const SearchProblem &original, Storage storage);

  /// Whether the storage is row-major with no gaps, so that nothing has
  /// changed.
  bool isPlain() const;
  /// The stored length of a row, if every gap must come after whole rows.
  std::optional<int64_t> getPaddedRow() const;

  /// The layout of the original buffer that stores each element where `stored`
  /// does, if an encoding can say that.
  std::optional<Layout> getOriginal(const Layout &stored) const;

private:
  llvm::SmallVector<int64_t, 4> originalShape;
  Storage storage;
};

} // namespace mlir::swz

#endif // SWZ_LIB_SEARCH_STOREDPROBLEM_H
