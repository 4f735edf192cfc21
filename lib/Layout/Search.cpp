//===- Search.cpp - The layout with the fewest wavefronts -----------------===//

#include "Layout/Search.h"

#include "Layout/Lanes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mlir::swz {

WarpRequest placeRequest(WarpRequest request, int64_t elementBytes,
                         function_ref<int64_t(int64_t)> place) {
  for (unsigned lane : getLanes(request.mask)) {
    int64_t &offset = request.offsets[lane];
    offset =
        place(offset / elementBytes) * elementBytes + offset % elementBytes;
  }
  return request;
}

double countWavefronts(const SearchProblem &problem,
                       function_ref<int64_t(int64_t)> place, double limit) {
  double total = 0;
  for (const Pattern &pattern : problem.patterns) {
    WarpRequest placed =
        placeRequest(pattern.request, problem.elementBytes, place);
    total += pattern.weight * problem.model.getCost(placed).wavefronts;
    if (total >= limit)
      break;
  }
  return total;
}

double countWavefronts(const SearchProblem &problem, const Layout &layout,
                       double limit) {
  return countWavefronts(
      problem, [&](int64_t offset) { return layout.apply(offset); }, limit);
}

double countIdealWavefronts(const SearchProblem &problem) {
  double total = 0;
  for (const Pattern &pattern : problem.patterns)
    total += pattern.weight * problem.model.getCost(pattern.request).ideal;
  return total;
}

void forEachSharedParams(ArrayRef<int64_t> shape, ArrayRef<int64_t> order,
                         function_ref<bool(const SharedParams &)> visit) {
  SharedParams params;
  params.order.assign(order.begin(), order.end());
  if (!visit(params) || shape.size() < 2 || shape[order[0]] < 1)
    return;
  int64_t group = int64_t{1} << countr_zero<uint64_t>(shape[order[0]]);
  int64_t rows = shape[order[1]];
  for (params.vec = group / 2; params.vec >= 1; params.vec /= 2)
    for (params.maxPhase = 2; params.vec * params.maxPhase <= group;
         params.maxPhase *= 2)
      for (params.perPhase = 1; params.perPhase * params.maxPhase / 2 < rows;
           params.perPhase *= 2)
        if (!visit(params))
          return;
}

Choice findBestEncoding(const SearchProblem &problem) {
  ArrayRef<int64_t> shape = problem.shape;
  double ideal = countIdealWavefronts(problem);
  Choice best{std::nullopt,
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
        best = {encoding, wavefronts};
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

} // namespace mlir::swz
