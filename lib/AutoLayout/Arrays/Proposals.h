//===- Proposals.h - The layouts that an array could have -------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_PROPOSALS_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_PROPOSALS_H

#include "AutoLayout/Arrays/Declaration.h"
#include "AutoLayout/Arrays/Recount.h"
#include "Search/LayoutSearch.h"

namespace mlir::swz {

/// What the declaration of a region and all of its accesses, reached or not,
/// allow of a layout.
struct ArrayLimits {
  int64_t elementBytes = 0;
  /// The name of the element type, if it is known.
  std::string type;
  /// The elements in a declared row, or 0.
  int64_t declaredRow = 0;
  /// The bytes of the narrowest access, and those that must stay together.
  int64_t narrowest = kMaxAccessBytes, widest = 1;
  /// If wmma accesses the region: its pitches in bytes, with 0 for unknown.
  SetVector<int64_t> matrixPitches;
  /// Whether the trace shows all bytes that any launch touches.
  bool isComplete = true;
};

ArrayLimits findArrayLimits(const SharedRegion &region,
                            const ArrayDeclaration *declaration,
                            Recounter &recounter);

/// The layouts that the search finds for `region`, within `limits`. `present`
/// is its count as it is.
std::vector<ArrayLayout> proposeArrayLayouts(const SharedRegion &region,
                                             const ArrayLimits &limits,
                                             const RegionCount &present,
                                             Recounter &recounter,
                                             const BankModel &banks);

/// The `count` layouts of `space` with the fewest wavefronts, among those that
/// `isAllowed`.
std::vector<Layout> searchArray(const SearchProblem &problem, SearchSpace space,
                                size_t count,
                                function_ref<bool(const Layout &)> isAllowed);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_PROPOSALS_H
