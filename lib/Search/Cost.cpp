//===- Cost.cpp - What a layout costs -------------------------------------===//

#include "Search/Cost.h"

#include "Layout/Requests.h"

using namespace llvm;

namespace mlir::swz {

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

} // namespace mlir::swz
