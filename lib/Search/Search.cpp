//===- Search.cpp - The layout with the fewest wavefronts -----------------===//

#include "swz/Search/Search.h"

#include "Layout/Enumerate.h"
#include "Layout/Requests.h"
#include "Search/Cost.h"
#include "Search/Solvers.h"
#include "Support/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;

namespace mlir::swz {

SearchResult searchLayouts(const SearchProblem &problem) {
  ArrayRef<int64_t> shape = problem.shape;
  double ideal = countIdealWavefronts(problem);
  SearchResult best{Layout::getIdentity(shape),
                    countWavefronts(problem, Layout::getIdentity(shape))};

  // Every candidate, however it was found, is judged by the bank model.
  // Returns whether there is anything left to gain.
  auto consider = [&](const Encoding &encoding) {
    std::optional<Layout> layout =
        expectedToOptional(Layout::get(shape, encoding));
    if (layout && layout->isStatic() &&
        layout->getChunk() >= problem.minChunk) {
      double wavefronts = countWavefronts(problem, *layout, best.wavefronts);
      if (wavefronts < best.wavefronts)
        best = {*layout, wavefronts};
    }
    return best.wavefronts > ideal;
  };
  auto considerOrder = [&](ArrayRef<int64_t> order) {
    // Bits above one row of banks cannot change a bank.
    int64_t span = problem.model.banks * kBankBytes / problem.elementBytes;
    if (shape.size() >= 2 && best.wavefronts > ideal)
      forEachSharedParams(shape, order, [&](const SharedParams &params) {
        return params.vec * params.maxPhase > span || consider(params);
      });
  };

  SmallVector<int64_t, 4> order = getRowMajorOrder(shape.size());
  considerOrder(order);
  if (shape.size() >= 2) {
    std::swap(order[0], order[1]);
    considerOrder(order);
  }
  if (best.wavefronts <= ideal)
    return best;

  int64_t offsetBits = 0;
  for (int64_t size : shape)
    offsetBits += Log2_64_Ceil(std::max<int64_t>(size, 1));
  int64_t bankBits = Log2_64(std::max<int64_t>(
      problem.model.banks * kBankBytes / problem.elementBytes, 1));
  for (int64_t base = bankBits - 1; base >= 0; --base)
    for (int64_t bits = 1; base + bits <= bankBits; ++bits)
      for (int64_t shift = bits; base + shift + bits <= offsetBits; ++shift)
        if (!consider(cantFail(XorMap::get(CuteSwizzle{bits, base, shift}))))
          return best;

  consider(solveXorMap(problem));
  return best;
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
  return searchLayouts(problem);
}

} // namespace mlir::swz
