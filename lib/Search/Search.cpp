//===- Search.cpp - The layout with the fewest wavefronts -----------------===//

#include "swz/Search/Search.h"

#include "Layout/Requests.h"
#include "Search/LayoutSearch.h"
#include "swz/Layout/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;

namespace mlir::swz {

/// The wavefronts of `proposal`, and a trifle more for a less simple form.
static double rankByWavefronts(const Proposal &proposal) {
  const Layout &layout = proposal.layout;
  if (layout.getExtraElements())
    return std::numeric_limits<double>::infinity();
  int form = layout.hasSwizzle();
  if (const std::optional<XorMap> &map = layout.getXorMap())
    form = map->getAsCute() ? 2 : 3;
  constexpr double kTrifle = 1e-12;
  return proposal.wavefronts * (1 + kTrifle * form);
}

Expected<SearchResult> findBestLayout(SearchProblem problem) {
  if (Error error = problem.model.verify())
    return error;
  if (!isAccessWidth(problem.elementBytes))
    return fail("an element has 1, 2, 4, 8 or 16 bytes");
  uint64_t bytes = problem.elementBytes;
  for (int64_t size : problem.shape)
    bytes = SaturatingMultiply<uint64_t>(bytes, size);
  if (!bytes || bytes > kMaxSearchBytes)
    return fail("the buffer needs a static size of 1 byte to 16 MiB");
  if (problem.minChunk < 1 || problem.minChunk > kMaxSearchBytes ||
      !isPowerOf2_64(problem.minChunk))
    return fail("minChunk must be a power of two, up to 2^24");
  for (auto [index, pattern] : enumerate(problem.patterns)) {
    if (Error error =
            checkRequest(pattern.request, static_cast<int64_t>(bytes)))
      return fail("pattern {0}: {1}", index, toString(std::move(error)));
    if (!std::isfinite(pattern.weight) || pattern.weight < 0)
      return fail("pattern {0}: its weight must be 0 or more", index);
    problem.minChunk = std::max(problem.minChunk,
                                pattern.request.bytes / problem.elementBytes);
  }
  Proposal best =
      searchLayouts(problem, {{getRowMajorOrder(problem.shape.size())}},
                    rankByWavefronts)
          .layouts.front();
  return SearchResult{best.layout, best.wavefronts};
}

} // namespace mlir::swz
