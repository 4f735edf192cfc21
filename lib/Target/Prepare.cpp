//===- Prepare.cpp - What upstream's conversions leave undone -------------===//

#include "Target/Arguments.h"
#include "Target/Stages.h"
#include "Transforms/Expand.h"
#include "Transforms/PassDialects.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "swz/Layout/BankModel.h"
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

static LogicalResult lowerSubgroupSize(gpu::SubgroupSizeOp op,
                                       PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(op, kWarpLanes);
  return success();
}

/// convert-nvgpu-to-nvvm has no case for bf16 operands.
static LogicalResult lowerBFloatMma(nvgpu::MmaSyncOp op,
                                    PatternRewriter &rewriter) {
  VectorType sumType = op.getMatrixC().getType();
  if (!op.getMatrixA().getType().getElementType().isBF16() ||
      !sumType.getElementType().isF32())
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  auto getRegisters = [&](Value matrix) {
    SmallVector<Value> words;
    for (int64_t row = 0;
         row < cast<VectorType>(matrix.getType()).getDimSize(0); ++row)
      words.push_back(LLVM::BitcastOp::create(
          b, b.getI32Type(), vector::ExtractOp::create(b, matrix, row)));
    return words;
  };
  SmallVector<Value> left = getRegisters(op.getMatrixA()),
                     right = getRegisters(op.getMatrixB());
  SmallVector<Value> sums;
  for (int64_t index = 0; index < sumType.getNumElements(); ++index)
    sums.push_back(vector::ExtractOp::create(
        b, op.getMatrixC(), ArrayRef<int64_t>{index / 2, index % 2}));
  Value result = NVVM::MmaOp::create(
      b,
      LLVM::LLVMStructType::getLiteral(
          b.getContext(), SmallVector<Type>(sums.size(), b.getF32Type())),
      left, right, sums, op.getMmaShapeAsArray(), /*b1Op=*/std::nullopt,
      /*intOverflow=*/std::nullopt,
      std::array{NVVM::MMATypes::bf16, NVVM::MMATypes::bf16},
      std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
  for (auto [index, sum] : llvm::enumerate(sums))
    sum = LLVM::ExtractValueOp::create(b, result, static_cast<int64_t>(index));
  rewriter.replaceOpWithNewOp<vector::FromElementsOp>(op, sumType, sums);
  return success();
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
    if (failed(checkLimits(module)))
      return signalPassFailure();
    expandCompoundOps(module, [](OpOperand &) { return true; });
    if (failed(materializeSharedMemory(module)))
      return signalPassFailure();
    numberAddressSpaces(module);
    for (auto function : module.getOps<gpu::GPUFuncOp>())
      if (function.isKernel() && failed(flattenArguments(function)))
        return signalPassFailure();

    RewritePatternSet patterns(&getContext());
    vector::populateVectorMultiReductionLoweringPatterns(
        patterns, vector::VectorMultiReductionLowering::InnerParallel);
    vector::populateVectorScanLoweringPatterns(patterns);
    populateGpuSubgroupIdPatterns(patterns);
    populateGpuBreakDownSubgroupReducePatterns(patterns);
    populateGpuLowerSubgroupReduceToShufflePatterns(patterns, kWarpLanes);
    populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns,
                                                             kWarpLanes);
    patterns.add(lowerSubgroupSize);
    patterns.add(lowerBFloatMma);
    (void)applyPatternsGreedily(module, std::move(patterns));
  }
};

} // namespace

std::unique_ptr<Pass> createPreparePass() {
  return std::make_unique<PreparePass>();
}

} // namespace mlir::swz
