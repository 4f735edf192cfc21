//===- Swizzles.cpp - The swizzles with the fewest wavefronts -------------===//

#include "Layout/Enumerate.h"
#include "Search/Solvers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::swz {

/// The elements in one row of banks. Higher bits cannot change a bank.
static int64_t getBankSpan(const SearchProblem &problem) {
  return problem.model.banks * kBankBytes / problem.elementBytes;
}

/// Visits each `#swz.shared`, each CuTe swizzle and each `#swz.shared` in
/// panels that fits the shape and can change a bank, while `visit` returns
/// true.
static void forEachSwizzle(const SearchProblem &problem, bool hasXorMaps,
                           llvm::function_ref<bool(const Layout &)> visit) {
  llvm::ArrayRef<int64_t> shape = problem.shape;
  bool goesOn = true;
  auto consider = [&](const auto &swizzle) {
    std::optional<Layout> layout =
        llvm::expectedToOptional(Layout::get(shape, swizzle));
    if (goesOn && layout && !layout->isIdentity() &&
        layout->getChunk() >= problem.minChunk)
      goesOn = visit(*layout);
    return goesOn;
  };

  int64_t span = getBankSpan(problem);
  llvm::SmallVector<int64_t, 4> order = getRowMajorOrder(shape.size());
  auto forEachShared = [&](bool hasPanels) {
    forEachSharedParams(shape, order, [&](SharedParams params) {
      params.hasLeadingOffset = hasPanels;
      int64_t group = params.vec * params.maxPhase;
      return group > span || params.maxPhase == 1 ||
             (hasPanels && group == shape.back()) || consider(params);
    });
  };
  if (shape.size() >= 2)
    forEachShared(/*hasPanels=*/false);

  int64_t offsetBits = 0;
  for (int64_t size : shape)
    offsetBits += llvm::Log2_64_Ceil(std::max<int64_t>(size, 1));
  int64_t bankBits = llvm::Log2_64(std::max<int64_t>(span, 1));
  for (int64_t base = bankBits - 1; hasXorMaps && base >= 0; --base)
    for (int64_t bits = 1; base + bits <= bankBits; ++bits)
      for (int64_t shift = bits; goesOn && base + shift + bits <= offsetBits;
           ++shift)
        consider(llvm::cantFail(XorMap::get(CuteSwizzle{bits, base, shift})));

  if (shape.size() >= 2 && goesOn)
    forEachShared(/*hasPanels=*/true);
}

std::vector<SearchResult>
findSwizzles(const SearchProblem &problem, const QuickCounter &counter,
             size_t count, bool hasXorMaps,
             llvm::function_ref<bool(const Layout &)> isWanted) {
  std::vector<SearchResult> best;
  double limit = counter.count(Layout::getIdentity(problem.shape));
  forEachSwizzle(problem, hasXorMaps, [&](const Layout &layout) {
    if (!isWanted(layout) || llvm::any_of(best, [&](const SearchResult &known) {
          return known.layout.isEquivalentTo(layout);
        }))
      return true;
    if (double own = counter.count(layout, limit); own < limit) {
      best.insert(llvm::partition_point(best,
                                        [&](const SearchResult &known) {
                                          return known.wavefronts <= own;
                                        }),
                  {layout, own});
      if (best.size() > count)
        best.pop_back();
      if (best.size() == count)
        limit = best.back().wavefronts;
    }
    return limit > counter.getIdeal();
  });
  return best;
}

std::vector<Layout> findPanels(const SearchProblem &problem,
                               const QuickCounter &counter) {
  std::vector<Layout> found;
  llvm::ArrayRef<int64_t> shape = problem.shape;
  double limit = counter.count(Layout::getIdentity(shape));
  for (int64_t width = getBankSpan(problem);
       shape.size() >= 2 && width >= std::max<int64_t>(problem.minChunk, 2);
       width /= 2) {
    std::optional<Layout> layout = llvm::expectedToOptional(Layout::get(
        shape, SharedParams{width, 1, 1, getRowMajorOrder(shape.size()),
                            /*hasLeadingOffset=*/true}));
    if (double own = layout ? counter.count(*layout, limit) : limit;
        own < limit) {
      found.push_back(*layout);
      limit = own;
    }
  }
  return found;
}

SearchResult improveXorMap(const SearchProblem &problem,
                           const QuickCounter &counter, SearchResult start,
                           int64_t &work) {
  unsigned bits = llvm::Log2_64_Ceil(llvm::product_of(problem.shape));
  int64_t lowest =
      std::max(problem.minChunk, kBankBytes / problem.elementBytes);
  llvm::ArrayRef<int64_t> offsets = counter.getOffsets();
  for (bool hasImproved = true;
       hasImproved && work > 0 && start.wavefronts > counter.getIdeal();) {
    llvm::SmallVector<int64_t> bases;
    for (unsigned bit = 0; bit < bits; ++bit)
      bases.push_back(start.layout.apply(int64_t{1} << bit));
    auto physical = llvm::map_to_vector(
        offsets, [&](int64_t offset) { return start.layout.apply(offset); });
    hasImproved = false;
    for (auto [bit, basis] : llvm::enumerate(bases))
      for (int64_t flip = lowest;
           flip < std::min(getBankSpan(problem), int64_t{1} << bit);
           flip *= 2) {
        double count = counter.count(
            [&, bit = bit](size_t lane) {
              --work;
              return physical[lane] ^ (offsets[lane] >> bit & 1) * flip;
            },
            start.wavefronts);
        if (count >= start.wavefronts)
          continue;
        basis ^= flip;
        std::optional<XorMap> map =
            llvm::expectedToOptional(XorMap::get(bases));
        basis ^= flip;
        std::optional<Layout> layout =
            map ? llvm::expectedToOptional(Layout::get(problem.shape, *map))
                : std::nullopt;
        if (!layout ||
            layout->getExtraElements() > start.layout.getExtraElements())
          continue;
        start = {*layout, count};
        hasImproved = true;
      }
  }
  return start;
}

} // namespace mlir::swz
