//===- Permute.cpp - The permutation generator ----------------------------===//

#include "Kernels/Permute/Methods.h"
#include "Kernels/Permute/Planner.h"
#include "Kernels/Permute/Tiles.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "swz/Layout/Failure.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

using namespace permute;

/// Sets the kernel's attributes for the L2 prefetch and the cap on registers.
static void addHints(ModuleOp module, const CostedPlan &plan) {
  const PermuteGeometry &g = plan.geometry;
  module.walk([&](gpu::GPUFuncOp kernel) {
    Builder b(kernel);
    if (plan.work.prefetches(*g.problem))
      kernel->setAttr(SwzDialect::kPrefetchAttrName, b.getUnitAttr());
    if (g.registers)
      kernel->setAttr(NVVM::NVVMDialect::getMaxnregAttrName(),
                      b.getI32IntegerAttr(static_cast<int32_t>(g.registers)));
  });
}

/// Replaces the planner's swizzle in the staged plan `g` with the user's.
static llvm::Error applyLayout(PermuteGeometry &g) {
  llvm::Expected<Layout> layout =
      g.problem->getSharedLayout({g.sharedElements}, std::nullopt);
  if (!layout)
    return layout.takeError();
  if (!layout->getGaps().empty())
    return fail("the method 'staged' takes no padded layout; use a swizzle, "
                "the method 'blocks' or the variant 'swizzled'");
  g.encoding = layout->getXorMap();
  return llvm::Error::success();
}

Generated permute::generate(const PermuteProblem &problem) {
  if (!problem.elements.factor) {
    KernelBuilder b(problem.source.getContext(), problem.name, 1, {1, 1});
    b.addArray("input", problem.inputType);
    b.addArray("output", problem.outputType);
    return b.finish();
  }
  if (llvm::Error error = checkSettings(problem))
    return error;
  if (problem.isTextbook())
    return emitTextbook(MatrixTiling(problem));
  llvm::Expected<std::vector<CostedPlan>> plans = findPlans(problem, 1);
  if (!plans)
    return plans.takeError();
  PermuteGeometry &g = plans->front().geometry;
  if (problem.method == PermuteMethod::Tma)
    return emitTma(MatrixTiling(g));
  if (g.method == PermuteMethod::Staged && !problem.layout.empty())
    if (llvm::Error error = applyLayout(g))
      return error;
  Generated module = g.method == PermuteMethod::Blocks
                         ? emitBlocks(MatrixTiling(g))
                         : emitGather(g);
  if (module)
    addHints(**module, plans->front());
  return module;
}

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
  if (llvm::Error error = checkSettings(*problem))
    return error;
  if (problem->hasFixedTile())
    return std::vector<PermutePlan>{{options, "The options fix the tile\n"}};
  std::vector<PermutePlan> plans;
  llvm::Expected<std::vector<CostedPlan>> found =
      findPlans(*problem, std::max<size_t>(count, 1));
  if (!found)
    return found.takeError();
  for (const CostedPlan &plan : *found) {
    const PermuteGeometry &g = plan.geometry;
    plans.push_back({options, describeAxes(*problem) + explain(plan),
                     plan.cost.total,
                     CostModel::list(plan.work.count(g, plan.conflicts)),
                     problem->isCached()});
    PermuteOptions &complete = plans.back().options;
    complete.method = g.method;
    complete.tile = writeTile(*g.problem, g.tile);
    complete.threads = g.threads;
    complete.storeBytes = g.storeWidth * problem->targetBytes;
    complete.details = writeDetails(g);
  }
  return plans;
}

llvm::Expected<OwningOpRef<ModuleOp>>
generatePermute(const PermuteOptions &options) {
  llvm::Expected<PermuteProblem> problem = PermuteProblem::get(options);
  return problem ? generate(*problem) : problem.takeError();
}

} // namespace mlir::swz
