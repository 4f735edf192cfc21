//===- Subgroups.cpp - What the lanes of a warp do together ---------------===//

#include "Arithmetic/IntegerOps.h"
#include "IR/CreatedDialects.h"
#include "Target/Rewrites/Rewrites.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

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

static bool isMadeOfNumbers(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  Type element = vector ? vector.getElementType() : type;
  return element.isIntOrIndexOrFloat() && !(vector && vector.isScalable());
}

/// The same bits as another `type` of that size, which holds signless integers
/// or is what `value` was made from.
static Value reinterpret(ImplicitLocOpBuilder &b, Value value, Type type) {
  Type from = getElementTypeOrSelf(value), to = getElementTypeOrSelf(type);
  if (from == to)
    return value;
  if (from.isIndex() || to.isIndex())
    return arith::IndexCastOp::create(b, type, value);
  if (from.isFloat() || to.isFloat())
    return arith::BitcastOp::create(b, type, value);
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

/// A shuffle moves 32 bits. Cuts `value` into such words, and puts together
/// what `move` makes of them.
static Value moveWords(ImplicitLocOpBuilder &b, Value value,
                       function_ref<Value(Value)> move) {
  Type type = value.getType(), element = getElementTypeOrSelf(type);
  auto vector = dyn_cast<VectorType>(type);
  Type integer = b.getIntegerType(
      element.isIndex() ? 64 : element.getIntOrFloatBitWidth());
  int64_t count = vector ? vector.getNumElements() : 1;
  int64_t bits = count * integer.getIntOrFloatBitWidth();
  int64_t words = llvm::divideCeilSigned(bits, 32);
  // The value passes through these types, and comes back the same way.
  Type integers = withElement(type, integer);
  Type row = vector ? VectorType::get(count, integer) : integer;
  Type exact = b.getIntegerType(bits), padded = b.getIntegerType(32 * words);
  Type split = VectorType::get(words, b.getI32Type());

  value = reinterpret(b, value, integers);
  if (vector)
    value = b.createOrFold<vector::ShapeCastOp>(row, value);
  if (exact != padded)
    value = LLVM::ZExtOp::create(b, padded,
                                 b.createOrFold<LLVM::BitcastOp>(exact, value));
  auto pieces = vector::ToElementsOp::create(
      b, b.createOrFold<LLVM::BitcastOp>(split, value));
  value = vector::FromElementsOp::create(
      b, split, llvm::map_to_vector(pieces.getResults(), move));
  if (exact != padded)
    value = LLVM::TruncOp::create(b, exact,
                                  LLVM::BitcastOp::create(b, padded, value));
  value = b.createOrFold<LLVM::BitcastOp>(row, value);
  if (vector)
    value = b.createOrFold<vector::ShapeCastOp>(integers, value);
  return reinterpret(b, value, type);
}

static LogicalResult splitShuffle(gpu::ShuffleOp op,
                                  PatternRewriter &rewriter) {
  Type type = op.getValue().getType();
  if (type.isSignlessInteger(32) || type.isF32() || !isMadeOfNumbers(type) ||
      getElementTypeOrSelf(type).isInteger(0))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value isValid;
  Value result = moveWords(b, op.getValue(), [&](Value word) {
    auto shuffle = gpu::ShuffleOp::create(b, word, op.getOffset(),
                                          op.getWidth(), op.getMode());
    isValid = shuffle.getValid();
    return shuffle.getShuffleResult();
  });
  rewriter.replaceOp(op, {result, isValid});
  return success();
}

/// Whether all threads of a kernel plainly come to `op` together.
static bool isReachedByAll(Operation *op) {
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (!kernel || !kernel.isKernel())
    return false;
  auto isUniform = [&](Value bound) {
    return matchPattern(bound, m_Constant()) ||
           llvm::is_contained(kernel.getArguments(), bound);
  };
  for (; op->getParentOp() != kernel; op = op->getParentOp()) {
    auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
    if (!loop || !llvm::all_of(loop->getOperands().take_front(3), isUniform))
      return false;
  }
  return op->getBlock()->isEntryBlock();
}

/// The hardware's mask of active lanes may lack those that have not rejoined
/// after a branch, so it is asked only where some lanes may really be absent.
static LogicalResult lowerBroadcast(gpu::SubgroupBroadcastOp op,
                                    PatternRewriter &rewriter) {
  if (!isMadeOfNumbers(op.getType()) ||
      getElementTypeOrSelf(op.getType()).isInteger(0))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type word = b.getI32Type();
  Value mask =
      isReachedByAll(op)
          ? Value(arith::ConstantIntOp::create(b, word, -1))
          : LLVM::CallIntrinsicOp::create(
                b, word, b.getStringAttr("llvm.nvvm.activemask"), ValueRange())
                .getResult(0);
  Value lane = op.getLane();
  if (!lane)
    lane = LLVM::CountTrailingZerosOp::create(b, word, mask,
                                              /*is_zero_poison=*/true);
  Value lastLane = arith::ConstantIntOp::create(b, word, kWarpLanes - 1);
  rewriter.replaceOp(op, moveWords(b, op.getSrc(), [&](Value value) -> Value {
                       return NVVM::ShflOp::create(
                           b, word, mask, value, lane, lastLane,
                           NVVM::ShflKind::idx, UnitAttr());
                     }));
  return success();
}

void populateSubgroupRewrites(RewritePatternSet &patterns) {
  populateGpuSubgroupIdPatterns(patterns);
  // Each reduction takes the narrowest shuffles that upstream can use for it.
  for (auto [bits, benefit] : {std::pair{32U, 3U}, {64U, 2U}, {128U, 1U}}) {
    populateGpuBreakDownSubgroupReducePatterns(patterns, bits, benefit);
    populateGpuLowerSubgroupReduceToShufflePatterns(patterns, kWarpLanes, bits,
                                                    benefit);
    populateGpuLowerClusteredSubgroupReduceToShufflePatterns(
        patterns, kWarpLanes, bits, benefit);
  }
  patterns.add(endWithBarrier);
  patterns.add(lowerBroadcast);
  patterns.add(lowerNumSubgroups);
  patterns.add(lowerShuffleUp);
  patterns.add(lowerSubgroupSize);
  patterns.add(splitShuffle);
}

} // namespace mlir::swz
