//===- TracedModule.cpp - A module's kernels, traced ----------------------===//

#include "Conflicts/TracedModule.h"

#include "Expansion/Expand.h"
#include "IR/MemRefs.h"
#include "Search/Solvers.h"

#include <map>

namespace mlir::swz {

TracedModule::TracedModule(ModuleOp original, ArrayRef<int64_t> blockSize,
                           const BankModel &model)
    : copy(cast<ModuleOp>(original->clone(mapping))), model(model) {
  // Expansions inherit a location, so one can carry the way back.
  original.walk([&](Operation *op) {
    if (op != original)
      mapping.lookup(op)->setLoc(OpaqueLoc::get<Operation *>(op, op->getLoc()));
  });
  {
    BufferAnalysis buffers(*copy);
    IRRewriter rewriter(original.getContext());
    expandCompoundOps(rewriter, *copy, [&](OpOperand &use) {
      return isShared(use.get().getType()) ||
             llvm::any_of(buffers.getBuffer(use.get()).roots,
                          [](Value root) { return isShared(root.getType()); });
    });
  }
  planner.emplace(*copy);

  for (Launch &launch : findLaunches(*copy)) {
    TracedKernel &kernel = kernels.emplace_back(TracedKernel{launch});
    if (!launch.block && blockSize.empty()) {
      kernel.problem = "the block size is unknown; add known_block_size to the "
                       "kernel, or give the size as an option";
      continue;
    }
    llvm::Expected<Dim3> block = getBlockSize(
        launch.block ? ArrayRef<int64_t>(*launch.block) : blockSize);
    if (!block) {
      kernel.problem = llvm::toString(block.takeError());
      continue;
    }
    kernel.launch.block = *block;
    llvm::Expected<KernelTrace> trace =
        traceKernel(launch, *block, *planner, model);
    if (trace)
      kernel.trace = std::move(*trace);
    else
      kernel.problem = llvm::toString(trace.takeError());
  }
}

Operation *TracedModule::getOriginal(Operation *access) {
  return OpaqueLoc::getUnderlyingLocationOrNull<Operation *>(access->getLoc());
}

bool canSearchLayouts(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  int64_t bytes = memref ? getStaticBytes(memref) : 0;
  return bytes > 0 && bytes <= kMaxSearchBytes &&
         dropEncoding(memref).getLayout().isIdentity() &&
         llvm::isPowerOf2_64(getElementBytes(memref.getElementType())) &&
         getElementBytes(memref.getElementType()) <= kMaxAccessBytes;
}

SearchProblem TracedModule::getProblem(ArrayRef<Value> roots,
                                       int64_t mergedBytes) {
  MemRefType type = getMemRefType(roots.front());
  SearchProblem problem;
  problem.shape.assign(type.getShape().begin(), type.getShape().end());
  problem.elementBytes = getElementBytes(type.getElementType());
  problem.model = model;
  auto keepWhole = [&](int64_t bytes) {
    bytes = std::min<int64_t>(llvm::PowerOf2Ceil(bytes), kMaxAccessBytes);
    problem.minChunk = std::max(problem.minChunk, bytes / problem.elementBytes);
  };
  for (Value root : roots)
    for (OpOperand *use : planner->getBuffers().getBuffer(root).uses)
      if (std::optional<Access> access = describeAccess(*use);
          access && !access->mask)
        keepWhole(access->elements * problem.elementBytes);

  std::map<std::tuple<AccessKind, int64_t, uint32_t, Lanes>, double> weights;
  for (const TracedKernel &kernel : kernels)
    for (const auto &[site, access] : kernel.trace)
      for (const TracedRequest &traced : access.requests) {
        if (!llvm::is_contained(roots, traced.root))
          continue;
        WarpRequest request = traced.logical;
        int64_t width =
            std::max(request.bytes, std::min(access.mergedBytes, mergedBytes));
        keepWhole(width);
        for (int64_t &offset : request.offsets)
          offset -= offset % width;
        weights[{request.kind, width, request.mask, request.offsets}] +=
            traced.weight * static_cast<double>(request.bytes) /
            static_cast<double>(width);
      }
  for (const auto &[key, weight] : weights) {
    const auto &[kind, bytes, mask, offsets] = key;
    problem.patterns.push_back({{kind, bytes, mask, offsets}, weight});
  }
  return problem;
}

} // namespace mlir::swz
