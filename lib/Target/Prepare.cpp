//===- Prepare.cpp - What upstream's conversions leave undone -------------===//

#include "Target/Arguments.h"
#include "Target/Stages.h"
#include "Transforms/Expand.h"
#include "Transforms/PassDialects.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

/// convert-vector-to-llvm does not understand named address spaces.
static void numberAddressSpaces(Operation *top) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](BaseMemRefType type) -> std::optional<Type> {
    auto named =
        dyn_cast_if_present<gpu::AddressSpaceAttr>(type.getMemorySpace());
    if (!named)
      return std::nullopt;
    int64_t number = named.getValue() == gpu::AddressSpace::Workgroup ? 3
                     : named.getValue() == gpu::AddressSpace::Global  ? 1
                                                                      : 0;
    Attribute space = Builder(type.getContext()).getI64IntegerAttr(number);
    if (auto ranked = dyn_cast<MemRefType>(type))
      return MemRefType(MemRefType::Builder(ranked).setMemorySpace(space));
    return UnrankedMemRefType::get(type.getElementType(), space);
  });
  replacer.recursivelyReplaceElementsIn(top, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {

struct PreparePass : PassWrapper<PreparePass, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PreparePass)

  StringRef getArgument() const override { return "swz-prepare-kernels"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    createLowerPass()->getDependentDialects(registry);
    registry.insert<ub::UBDialect>();
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    expandCompoundOps(module, [](OpOperand &) { return true; });
    if (failed(checkLimits(module)) || failed(materializeSharedMemory(module)))
      return signalPassFailure();
    numberAddressSpaces(module);
    for (auto function : module.getOps<gpu::GPUFuncOp>())
      if (function.isKernel() && failed(flattenArguments(function)))
        return signalPassFailure();

    RewritePatternSet patterns(&getContext());
    populateUnconvertedOpPatterns(patterns);
    (void)applyPatternsGreedily(module, std::move(patterns));
  }
};

} // namespace

std::unique_ptr<Pass> createPreparePass() {
  return std::make_unique<PreparePass>();
}

} // namespace mlir::swz
