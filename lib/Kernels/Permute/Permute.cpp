//===- Permute.cpp - The permutation generator ----------------------------===//

#include "Kernels/Permute/Emitter.h"
#include "Kernels/Permute/Planner.h"
#include "Kernels/Permute/Tiles.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

static std::string describeAxes(const PermuteProblem &problem) {
  auto order = llvm::to_vector(llvm::reverse(problem.inputOrder));
  SmallVector<ptrdiff_t> perm;
  for (unsigned axis = order.size(); axis-- > 0;)
    perm.push_back(llvm::find(order, axis) - order.begin());
  return llvm::formatv("Merged: {0} of {1}, under ({2})\n",
                       problem.describeShape(), problem.source,
                       llvm::iterator_range(perm));
}

llvm::Expected<std::vector<PermutePlan>>
planPermute(const PermuteOptions &options, size_t count) {
  llvm::Expected<PermuteProblem> problem = PermuteProblem::get(options);
  if (!problem)
    return problem.takeError();
  if (!problem->elements.factor)
    return std::vector<PermutePlan>{{options, "There is no element to move\n"}};
  std::vector<PermutePlan> plans;
  llvm::Expected<std::vector<CostedPlan>> found =
      findPlans(*problem, std::max<size_t>(count, 1));
  if (!found)
    return found.takeError();
  for (const CostedPlan &plan : *found) {
    const PermuteGeometry &g = plan.geometry;
    plans.push_back({options, describeAxes(*problem) + explain(plan)});
    PermuteOptions &complete = plans.back().options;
    complete.method = g.method;
    complete.tile = writeTile(*g.problem, g.tile);
    complete.threads = g.threads;
    complete.storeBytes = g.storeWidth * problem->targetBytes;
  }
  return plans;
}

llvm::Expected<OwningOpRef<ModuleOp>>
generatePermute(const PermuteOptions &options) {
  llvm::Expected<PermuteProblem> problem = PermuteProblem::get(options);
  if (!problem)
    return problem.takeError();
  if (!problem->elements.factor)
    return emitNothing(*problem);
  llvm::Expected<std::vector<CostedPlan>> plans = findPlans(*problem, 1);
  if (!plans)
    return plans.takeError();
  return emitPermute(plans->front().geometry);
}

} // namespace mlir::swz
