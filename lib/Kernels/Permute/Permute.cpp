//===- Permute.cpp - The permutation generator ----------------------------===//

#include "Kernels/Permute/Emitter.h"
#include "Kernels/Permute/Planner.h"
#include "Support/Failure.h"
#include "swz/Kernels/Transpose.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

/// `problem` as a batch of dense matrices, if it is one.
static std::optional<TransposeOptions>
asTranspose(const PermuteProblem &problem) {
  ArrayRef<Axis> axes = problem.axes;
  if (axes.size() < 2 || axes.size() > 3 || !problem.elements.isStatic() ||
      problem.source != problem.target ||
      problem.sourceBytes == kMaxAccessBytes ||
      std::min(problem.alignment, problem.outputAlignment) < kMaxAccessBytes ||
      !(axes[1].inStride == 1 && axes[0].inStride == axes[1].extent) ||
      (axes.size() == 3 && !(axes[2].inStride == axes[2].outStride)))
    return std::nullopt;
  TransposeOptions options{axes[0].extent.factor, axes[1].extent.factor,
                           std::nullopt, problem.source};
  if (axes.size() == 3)
    options.batch = axes[2].extent.factor;
  return options;
}

/// Whether the transposes take `problem`, which they do unless a flag is meant
/// for another method.
static llvm::Expected<bool> usesTranspose(const PermuteProblem &problem) {
  bool can = asTranspose(problem) && problem.tile.empty() && !problem.threads &&
             !problem.storeBytes;
  if (problem.method == PermuteMethod::Transpose && !can)
    return fail("the method 'transpose' takes only a batch of dense, aligned, "
                "static matrices, with no conversion and no other choice");
  return can && (problem.method == PermuteMethod::Auto ||
                 problem.method == PermuteMethod::Transpose);
}

/// A value for each axis, in the order of the input.
template <typename Function>
static auto listAxes(const PermuteProblem &problem, Function get) {
  return llvm::map_to_vector(llvm::reverse(problem.inputOrder), get);
}

static std::string describeAxes(const PermuteProblem &problem) {
  auto order = llvm::to_vector(llvm::reverse(problem.inputOrder));
  SmallVector<ptrdiff_t> perm;
  for (unsigned axis = order.size(); axis-- > 0;)
    perm.push_back(llvm::find(order, axis) - order.begin());
  auto extents = listAxes(
      problem, [&](unsigned axis) { return problem.axes[axis].extent.str(); });
  return llvm::formatv("Merged: {0:$[x]} of {1}, under ({2})\n",
                       llvm::iterator_range(extents), problem.source,
                       llvm::iterator_range(perm));
}

llvm::Expected<std::vector<PermutePlan>>
planPermute(const PermuteOptions &options, size_t count) {
  llvm::Expected<PermuteProblem> problem = PermuteProblem::get(options);
  if (!problem)
    return problem.takeError();
  if (!problem->elements.factor)
    return std::vector<PermutePlan>{{options, "There is no element to move\n"}};
  llvm::Expected<bool> isTranspose = usesTranspose(*problem);
  if (!isTranspose)
    return isTranspose.takeError();
  std::vector<PermutePlan> plans;
  if (*isTranspose) {
    plans.push_back(
        {options, describeAxes(*problem) +
                      "It is a transpose, with the tile and threads "
                      "of 'swz gen transpose'\n"});
    plans.back().options.method = PermuteMethod::Transpose;
    if (count <= 1 || options.method == PermuteMethod::Transpose)
      return plans;
  }
  llvm::Expected<std::vector<CostedPlan>> found =
      findPlans(*problem, std::max<size_t>(count, 1) - plans.size());
  if (!found)
    return found.takeError();
  for (const CostedPlan &plan : *found) {
    const PermuteGeometry &g = plan.geometry;
    plans.push_back({options, describeAxes(*problem) + explain(plan)});
    PermuteOptions &complete = plans.back().options;
    auto tile = listAxes(*problem, [&](unsigned axis) { return g.tile[axis]; });
    complete.method =
        g.isStaged ? PermuteMethod::Staged : PermuteMethod::Direct;
    complete.tile.assign(tile.begin(), tile.end());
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
  llvm::Expected<bool> isTranspose = usesTranspose(*problem);
  if (!isTranspose)
    return isTranspose.takeError();
  if (std::optional<TransposeOptions> matrices = asTranspose(*problem);
      matrices && *isTranspose) {
    llvm::Expected<OwningOpRef<ModuleOp>> module = generateTranspose(*matrices);
    if (module)
      adoptTranspose(**module, *problem);
    return module;
  }
  llvm::Expected<std::vector<CostedPlan>> plans = findPlans(*problem, 1);
  if (!plans)
    return plans.takeError();
  return emitPermute(plans->front().geometry);
}

} // namespace mlir::swz
