//===- CheckKernels.cpp - The swz-check-kernels pass ----------------------===//

#include "Analysis/Launch.h"
#include "IR/Diagnostics.h"
#include "Layout/Hardware.h"
#include "Target/Passes.h"
#include "Target/Refusals.h"

namespace mlir::swz {

#define GEN_PASS_DEF_CHECKKERNELSPASS
#include "Target/Passes.h.inc"

static llvm::Error checkMeaning(Operation *op) {
  if (isMappedLoop(op))
    return fail("'{0}' is mapped to threads or blocks, but every thread would "
                "run all of it; distribute it first, as "
                "transform.gpu.map_nested_forall_to_threads does",
                op->getName());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    if (!function.isExternal() && function.getName().starts_with("__nv_"))
      return fail("names that start with __nv_ are libdevice's, and this "
                  "function would replace a math op");
    return checkVectorWork(op);
  }
  if (auto rounding = dyn_cast<arith::TruncFOp>(op);
      rounding &&
      rounding.getRoundingmode() == arith::RoundingMode::to_nearest_away)
    return fail("a GPU does not round ties away from zero");
  if (auto matrix = dyn_cast<gpu::SubgroupMmaElementwiseOp>(op);
      matrix &&
      llvm::is_contained(
          {gpu::MMAElementwiseOp::MAXF, gpu::MMAElementwiseOp::MINF},
          matrix.getOpType()) &&
      cast<gpu::MMAMatrixType>(matrix.getType()).getElementType().isF16())
    return fail("upstream converts maxf and minf of matrices only for f32");
  if (auto alloca = dyn_cast<LLVM::AllocaOp>(op);
      alloca && !llvm::is_contained({kGenericSpace, kLocalSpace},
                                    alloca.getType().getAddressSpace()))
    return fail("'llvm.alloca' makes private memory, whatever its type says; "
                "use a memref.alloca or an llvm.mlir.global");
  return checkWarpgroupOp(op);
}

namespace {

struct CheckKernelsPass : impl::CheckKernelsPassBase<CheckKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    gpu::GPUModuleOp module = getOperation();
    auto check = [&](Operation *op) -> WalkResult {
      ++numChecked;
      return report(checkMeaning(op), op->getLoc());
    };
    if (failed(report(checkLimits(module), module.getLoc())) ||
        module.walk<WalkOrder::PreOrder>(check).wasInterrupted())
      signalPassFailure();
  }
};

} // namespace

} // namespace mlir::swz
