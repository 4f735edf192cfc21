//===- Counting.h - Counting the wavefronts of patterns ---------*- C++ -*-===//

#ifndef SWZ_LIB_SEARCH_COUNTING_H
#define SWZ_LIB_SEARCH_COUNTING_H

#include "swz/Search/Search.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::swz {

/// The wavefronts of all patterns with elements stored at `toPhysical(offset)`.
double countWavefronts(const SearchProblem &problem,
                       llvm::function_ref<int64_t(int64_t)> toPhysical);

/// The wavefronts of all patterns if none had a conflict.
double countIdealWavefronts(const SearchProblem &problem);

/// `problem` with about `count` patterns at most. Their weights are raised to
/// stand for those that are left out.
SearchProblem samplePatterns(SearchProblem problem, size_t count);

/// `problem` for layouts that keep only `chunk` elements together: each wider
/// pattern becomes several. A pattern's elements are `step` apart in logical
/// offsets.
SearchProblem splitPatterns(SearchProblem problem, int64_t chunk, int64_t step);

/// Counts one problem under thousands of layouts, several times as fast as the
/// bank model. It leaves out the model's rule for partly idle warps, so it is
/// for picking candidates only.
class QuickCounter {
public:
  explicit QuickCounter(const SearchProblem &problem);

  /// The logical offset of each lane's element, for all groups of lanes.
  llvm::ArrayRef<int64_t> getOffsets() const { return offsets; }
  double getIdeal() const { return ideal; }

  /// The wavefronts if the element `getOffsets()[i]` is stored at
  /// `toPhysical(i)`. Counting stops once it reaches `limit`.
  template <typename F>
  double count(F toPhysical, double limit) const {
    double total = ideal;
    std::array<uint64_t, kWarpLanes> words;
    for (const Group &group : groups) {
      if (total >= limit)
        break;
      for (unsigned lane = 0; lane < group.size; ++lane)
        words[lane] = static_cast<uint64_t>(toPhysical(group.first + lane)) *
                      elementBytes / kBankBytes;
      total += group.weight * (getWays(group, words) - 1);
    }
    return total;
  }

  double count(const Layout &layout,
               double limit = std::numeric_limits<double>::infinity()) const;

private:
  /// Lanes that are served together, and so can conflict.
  struct Group {
    size_t first;
    unsigned size;
    double weight;
    /// Whether two of its lanes can be served from one word.
    bool sharesWords;
  };

  unsigned getWays(const Group &group,
                   const std::array<uint64_t, kWarpLanes> &words) const;

  uint64_t elementBytes, banks;
  std::vector<int64_t> offsets;
  /// Those that lose most to conflicts under the plain layout come first.
  std::vector<Group> groups;
  double ideal = 0;
};

} // namespace mlir::swz

#endif // SWZ_LIB_SEARCH_COUNTING_H
