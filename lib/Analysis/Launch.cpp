//===- Launch.cpp - What the IR says about a kernel's launch --------------===//

#include "Analysis/Launch.h"

#include "Layout/Failure.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::swz {

static std::optional<Dim3> getConstants(gpu::KernelDim3 sizes) {
  auto values = getConstantIntValues({sizes.x, sizes.y, sizes.z});
  if (!values)
    return std::nullopt;
  return Dim3{(*values)[0], (*values)[1], (*values)[2]};
}

template <typename OpT>
static Launch describeSite(OpT site) {
  Value shared = site.getDynamicSharedMemorySize();
  return {site, "", getConstants(site.getGridSizeOperandValues()),
          getConstants(site.getBlockSizeOperandValues()),
          shared ? getConstantIntValue(shared) : std::nullopt};
}

SmallVector<Launch> findLaunches(Operation *top) {
  SymbolTableCollection symbols;
  DenseMap<Operation *, Launch> sites;
  top->walk([&](gpu::LaunchFuncOp site) {
    Launch next = describeSite(site);
    Launch &all =
        sites
            .try_emplace(
                symbols.lookupNearestSymbolFrom(site, site.getKernel()), next)
            .first->second;
    if (all.grid != next.grid)
      all.grid.reset();
    if (all.block != next.block)
      all.block.reset();
    all.dynamicSharedBytes =
        std::max(all.dynamicSharedBytes, next.dynamicSharedBytes);
  });

  SmallVector<Launch> launches;
  top->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto site = dyn_cast<gpu::LaunchOp>(op)) {
      // This is the name that outlining gives it.
      Launch &launch = launches.emplace_back(describeSite(site));
      auto parent = op->getParentOfType<FunctionOpInterface>();
      launch.name = parent ? parent.getName().str() + "_kernel" : "kernel";
    }
    auto function = dyn_cast<gpu::GPUFuncOp>(op);
    if (!function || !function.isKernel())
      return;
    Launch &launch = launches.emplace_back(sites.lookup(op));
    launch.kernel = op;
    launch.name = function.getName().str();
    if (auto grid = function.getKnownGridSize())
      launch.grid = {(*grid)[0], (*grid)[1], (*grid)[2]};
    if (auto block = function.getKnownBlockSize())
      launch.block = {(*block)[0], (*block)[1], (*block)[2]};
  });
  return launches;
}

llvm::Expected<Dim3> getBlockSize(ArrayRef<int64_t> sizes) {
  constexpr int64_t kMaxThreads = 1024, kMaxDepth = 64;
  Dim3 block{1, 1, 1};
  llvm::copy(sizes.take_front(3), block.begin());
  if (sizes.size() > 3 ||
      llvm::any_of(block,
                   [&](int64_t n) { return n < 1 || n > kMaxThreads; }) ||
      block[2] > kMaxDepth || block[0] * block[1] * block[2] > kMaxThreads)
    return fail("a block has 1 to {0} threads in x, y and z, at most {1} of "
                "them in z, but this one is {2:$[x]}",
                kMaxThreads, kMaxDepth, llvm::iterator_range(sizes));
  return block;
}

} // namespace mlir::swz
