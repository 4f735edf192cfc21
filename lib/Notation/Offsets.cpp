//===- Offsets.cpp - The layout of a list of offsets ----------------------===//

#include "Notation/Placement.h"
#include "Notation/TileLimits.h"
#include "swz/Notation/IndexFunction.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace mlir::swz {

/// "[3, 7]" for the element whose row-major number is `number`.
static std::string formatIndices(ArrayRef<int64_t> shape, int64_t number) {
  SmallVector<int64_t> indices;
  for (int64_t extent : reverse(shape)) {
    indices.insert(indices.begin(), number % extent);
    number /= extent;
  }
  return formatv("[{0}]", iterator_range(indices));
}

Error checkOffsets(ArrayRef<int64_t> shape, ArrayRef<int64_t> offsets) {
  int64_t elements = 0;
  if (Error error = checkListable(shape).moveInto(elements))
    return error;
  if (static_cast<int64_t>(offsets.size()) != elements)
    return fail("{0} elements need as many offsets", elements);
  DenseMap<int64_t, int64_t> owners;
  for (int64_t number : seq(elements)) {
    int64_t offset = offsets[number];
    if (offset < 0 || offset >= elements + kMaxListed)
      return fail("the function gives the element {0} the offset {1}, which is "
                  "not from 0 to {2}",
                  formatIndices(shape, number), offset,
                  elements + kMaxListed - 1);
    if (auto [owner, isNew] = owners.try_emplace(offset, number); !isNew)
      return fail("the function is not injective: it gives the elements {0} "
                  "and {1} the offset {2}",
                  formatIndices(shape, owner->second),
                  formatIndices(shape, number), offset);
  }
  return Error::success();
}

/// Gaps that leave exactly the `sorted` offsets in use, if a few will do.
static std::optional<SmallVector<Gap>>
findRegularGaps(ArrayRef<int64_t> sorted) {
  constexpr size_t kMaxGaps = 8;
  SmallVector<Gap> gaps;
  for (int64_t rank : seq<int64_t>(sorted.size())) {
    int64_t unexplained = sorted[rank] - rank;
    for (Gap gap : gaps)
      unexplained -= rank / gap.interval * gap.padding;
    if (unexplained < 0 || (unexplained && (!rank || gaps.size() == kMaxGaps)))
      return std::nullopt;
    if (unexplained)
      gaps.push_back({rank, unexplained});
  }
  return gaps;
}

std::optional<Layout> findLayoutWithOffsets(ArrayRef<int64_t> shape,
                                            ArrayRef<int64_t> offsets) {
  auto ifExact = [&](Expected<Layout> candidate) {
    std::optional<Layout> layout = expectedToOptional(std::move(candidate));
    bool isExact =
        layout && all_of(seq<int64_t>(offsets.size()), [&](int64_t number) {
          return layout->apply(number) == offsets[number];
        });
    return isExact ? layout : std::nullopt;
  };
  // Gaps are put in last, so first fit the order in which elements are stored.
  std::vector<int64_t> sorted = offsets.vec();
  sort(sorted);
  auto getRank = [&](ArrayRef<int64_t> indices) {
    return lower_bound(sorted, offsets[getLogicalOffset(shape, indices)]) -
           sorted.begin();
  };
  std::optional<SmallVector<Gap>> gaps = findRegularGaps(sorted);
  std::optional<Layout> dense =
      gaps ? expectedToOptional(fitLayout(shape, getRank)) : std::nullopt;
  if (dense && dense->isIdentity())
    dense = Layout::getIdentity(shape);
  if (dense && gaps)
    return ifExact(gaps->empty() ? *dense : dense->withGaps(*gaps));

  // An XOR can also move elements past the tile's end.
  SmallVector<int64_t> bases;
  for (size_t number = 1; number < offsets.size(); number *= 2)
    bases.push_back(offsets[number]);
  std::optional<XorMap> map = expectedToOptional(XorMap::get(bases));
  return map ? ifExact(Layout::get(shape, *map)) : std::nullopt;
}

} // namespace mlir::swz
