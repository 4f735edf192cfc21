//===- RewriteUnconverted.cpp - The swz-rewrite-unconverted pass ----------===//

#include "Arithmetic/IntegerOps.h"
#include "IR/MemRefs.h"
#include "Target/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

#define GEN_PASS_DEF_REWRITEUNCONVERTEDPASS
#include "Target/Passes.h.inc"

/// LLVM has no atomic product.
static LogicalResult lowerAtomicProduct(memref::AtomicRMWOp op,
                                        PatternRewriter &rewriter) {
  if (op.getKind() != arith::AtomicRMWKind::mulf &&
      op.getKind() != arith::AtomicRMWKind::muli)
    return failure();
  auto loop = memref::GenericAtomicRMWOp::create(
      rewriter, op.getLoc(), op.getMemref(), op.getIndices());
  rewriter.setInsertionPointToStart(loop.getBody());
  memref::AtomicYieldOp::create(
      rewriter, op.getLoc(),
      arith::getReductionOp(op.getKind(), rewriter, op.getLoc(),
                            loop.getCurrentValue(), op.getValue()));
  rewriter.replaceOp(op, loop);
  return success();
}

/// Upstream's compare-and-swap loop takes only integers, and only a new value
/// that its body computes.
static LogicalResult lowerGenericAtomic(memref::GenericAtomicRMWOp op,
                                        PatternRewriter &rewriter) {
  Operation *yield = op.getBody()->getTerminator();
  Value next = yield->getOperand(0);
  if (next.getParentBlock() != op.getBody()) {
    rewriter.replaceOpWithNewOp<memref::AtomicRMWOp>(
        op, arith::AtomicRMWKind::assign, next, op.getMemref(),
        op.getIndices());
    return success();
  }
  Type real = op.getType();
  if (!isa<FloatType>(real))
    return failure();

  // The two memrefs become the same LLVM descriptor, and the cast goes away.
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type bits = b.getIntegerType(real.getIntOrFloatBitWidth());
  Value integers =
      UnrealizedConversionCastOp::create(
          b, getMemRefType(op.getMemref()).clone(bits), op.getMemref())
          .getResult(0);
  auto loop = memref::GenericAtomicRMWOp::create(b, integers, op.getIndices());
  Value result = arith::BitcastOp::create(b, real, loop);
  b.setInsertionPointToStart(loop.getBody());
  Value current = arith::BitcastOp::create(b, real, loop.getCurrentValue());
  rewriter.mergeBlocks(op.getBody(), loop.getBody(), current);
  b.setInsertionPoint(yield);
  Value stored = arith::BitcastOp::create(b, bits, yield->getOperand(0));
  rewriter.modifyOpInPlace(yield, [&] { yield->setOperand(0, stored); });
  rewriter.replaceOp(op, result);
  return success();
}

static LogicalResult lowerNumSubgroups(gpu::NumSubgroupsOp op,
                                       PatternRewriter &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value threads = gpu::BlockDimOp::create(b, gpu::Dimension::x);
  for (gpu::Dimension dim : {gpu::Dimension::y, gpu::Dimension::z})
    threads =
        arith::MulIOp::create(b, threads, gpu::BlockDimOp::create(b, dim));
  rewriter.replaceOpWithNewOp<arith::CeilDivUIOp>(
      op, threads, arith::ConstantIndexOp::create(b, kWarpLanes));
  return success();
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

/// For `math` ops that LLVM has, but the conversion to libdevice lacks.
template <typename From, typename To, bool... Flags>
static LogicalResult lowerToIntrinsic(From op, PatternRewriter &rewriter) {
  if (!LLVM::isCompatibleType(op.getType()))
    return failure();
  rewriter.replaceOpWithNewOp<To>(op, op.getType(), op.getOperand(), Flags...);
  return success();
}

/// Upstream's expansion of this op confuses the two bounds.
static LogicalResult lowerClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value capped = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                           op.getMax(), op.getFastmath());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin(),
                                                 op.getFastmath());
  return success();
}

/// Upstream would rename a `func.func` declaration for its C interface, and
/// libdevice would then not define it.
static LogicalResult lowerLibdeviceDeclaration(func::FuncOp op,
                                               PatternRewriter &rewriter) {
  Operation *module = op->getParentOp();
  auto uses = op.getSymbolUses(module);
  if (!op.isExternal() || !op.getName().starts_with("__nv_") ||
      op.getNumResults() != 1 || !uses ||
      !llvm::all_of(
          llvm::concat<const Type>(op.getArgumentTypes(), op.getResultTypes()),
          LLVM::isCompatibleType) ||
      !llvm::all_of(*uses, [](const auto &use) {
        return isa<func::CallOp>(use.getUser());
      }))
    return failure();
  auto declaration = rewriter.replaceOpWithNewOp<LLVM::LLVMFuncOp>(
      op, op.getName(),
      LLVM::LLVMFunctionType::get(op.getResultTypes()[0],
                                  op.getArgumentTypes()));
  for (const SymbolTable::SymbolUse &use : *uses) {
    rewriter.setInsertionPoint(use.getUser());
    rewriter.replaceOpWithNewOp<LLVM::CallOp>(use.getUser(), declaration,
                                              use.getUser()->getOperands());
  }
  return success();
}

/// Upstream would hand libdevice's 32-bit parameter a narrow exponent as it is.
static LogicalResult widenExponent(math::FPowIOp op,
                                   PatternRewriter &rewriter) {
  Type type = op.getRhs().getType(), wide = rewriter.getI32Type();
  if (getIntegerWidth(type) >= getIntegerWidth(wide))
    return failure();
  if (auto vector = dyn_cast<VectorType>(type))
    wide = vector.clone(wide);
  Value exponent =
      arith::ExtSIOp::create(rewriter, op.getLoc(), wide, op.getRhs());
  rewriter.modifyOpInPlace(op, [&] { op.getRhsMutable().set(exponent); });
  return success();
}

/// Upstream's reduction ends with a read of its buffer, which would race with
/// the next time that it runs.
static LogicalResult endWithBarrier(gpu::AllReduceOp op,
                                    PatternRewriter &rewriter) {
  auto kernel = dyn_cast<gpu::GPUFuncOp>(op->getParentOp());
  if ((kernel && kernel.isKernel() && op->getBlock()->isEntryBlock()) ||
      isa_and_present<gpu::BarrierOp>(op->getNextNode()))
    return failure();
  rewriter.setInsertionPointAfter(op);
  gpu::BarrierOp::create(rewriter, op.getLoc());
  return success();
}

/// Upstream bounds a shuffle up from below by its width, so that in a width of
/// under 32 the first lanes keep their own values.
static LogicalResult lowerShuffleUp(gpu::ShuffleOp op,
                                    PatternRewriter &rewriter) {
  if (op.getMode() != gpu::ShuffleMode::UP ||
      getConstantIntValue(op.getWidth()) == kWarpLanes)
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value lane = arith::IndexCastOp::create(
      b, b.getI32Type(), gpu::LaneIdOp::create(b, /*upperBound=*/nullptr));
  Value isValid =
      arith::CmpIOp::create(b, arith::CmpIPredicate::uge, lane, op.getOffset());
  Value source = arith::SelectOp::create(
      b, isValid, arith::SubIOp::create(b, lane, op.getOffset()), lane);
  auto moved = gpu::ShuffleOp::create(b, op.getValue(), source, op.getWidth(),
                                      gpu::ShuffleMode::IDX);
  rewriter.replaceOp(op, {moved.getShuffleResult(), isValid});
  return success();
}

static void populatePatterns(RewritePatternSet &patterns) {
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerParallel);
  vector::populateVectorScanLoweringPatterns(patterns);
  populateGpuSubgroupIdPatterns(patterns);
  populateGpuBreakDownSubgroupReducePatterns(patterns);
  populateGpuLowerSubgroupReduceToShufflePatterns(patterns, kWarpLanes);
  populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns,
                                                           kWarpLanes);
  patterns.add(lowerClamp);
  patterns.add(lowerShuffleUp);
  patterns.add(widenExponent);
  patterns.add(endWithBarrier);
  patterns.add(lowerLibdeviceDeclaration);
  patterns.add(lowerToIntrinsic<math::TruncOp, LLVM::FTruncOp>);
  patterns.add(lowerToIntrinsic<math::CtPopOp, LLVM::CtPopOp>);
  patterns.add(
      lowerToIntrinsic<math::CountLeadingZerosOp, LLVM::CountLeadingZerosOp,
                       /*isZeroPoison=*/false>);
  patterns.add(
      lowerToIntrinsic<math::CountTrailingZerosOp, LLVM::CountTrailingZerosOp,
                       /*isZeroPoison=*/false>);
  patterns.add(lowerAtomicProduct);
  patterns.add(lowerGenericAtomic);
  patterns.add(lowerNumSubgroups);
  patterns.add(lowerSubgroupSize);
  patterns.add(lowerBFloatMma);
}

namespace {

struct RewriteUnconvertedPass
    : impl::RewriteUnconvertedPassBase<RewriteUnconvertedPass> {
  using Base::Base;

  void runOnOperation() override {
    struct Counter : RewriterBase::Listener {
      void notifyOperationReplaced(Operation *, ValueRange) override {
        ++count;
      }
      using Listener::notifyOperationReplaced;
      unsigned count = 0;
    } counter;
    RewritePatternSet patterns(&getContext());
    populatePatterns(patterns);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns),
                                GreedyRewriteConfig().setListener(&counter));
    numReplaced += counter.count;
  }
};

} // namespace

} // namespace mlir::swz
