//===- BindClusterSizes.cpp - The swz-bind-cluster-sizes pass -------------===//

#include "Target/Passes.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

#define GEN_PASS_DEF_BINDCLUSTERSIZESPASS
#include "Target/Passes.h.inc"

namespace {

struct BindClusterSizesPass
    : impl::BindClusterSizesPassBase<BindClusterSizesPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](gpu::LaunchOp launch) {
      std::optional<gpu::KernelDim3> sizes = launch.getClusterSize();
      if (!sizes)
        return;
      ++numLaunches;
      rewriter.setInsertionPointToStart(&launch.getBody().front());
      for (auto [size, dim] : {std::pair{sizes->x, gpu::Dimension::x},
                               {sizes->y, gpu::Dimension::y},
                               {sizes->z, gpu::Dimension::z}})
        if (!size.use_empty())
          rewriter.replaceAllUsesWith(size, gpu::ClusterDimBlocksOp::create(
                                                rewriter, size.getLoc(), dim));
    });
  }
};

} // namespace

} // namespace mlir::swz
