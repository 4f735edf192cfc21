//===- ExpandAllReduce.cpp - The swz-expand-all-reduce pass ---------------===//
//
// Each reduction has a shared array with an element for each warp.
//
//     each warp reduces into its first lane
//     the first lane of warp w > 0 stores array[w]
//     barrier
//     the first warp reduces its own sum and those, into thread 0
//     thread 0 stores array[0]
//     barrier
//     all threads load array[0]
//
// No partial sum passes through array[0], so a reduction that runs again stores
// there only after a barrier, and needs no third one.
//
// Upstream's expansion does not serve: all lanes of its second stage store to
// array[0], and they disagree unless their number is a power of two.
//
//===----------------------------------------------------------------------===//

#include "IR/CreatedDialects.h"
#include "Layout/Hardware.h"
#include "Target/Passes.h"
#include "Target/Rewrites/Rewrites.h"
#include "Transforms/Aligner.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

#define GEN_PASS_DEF_EXPANDALLREDUCEPASS
#include "Target/Passes.h.inc"

using Predicate = arith::CmpIPredicate;

namespace {

/// Builds the expansion of one reduction before it. Counts are `i32`.
class Expansion {
public:
  explicit Expansion(gpu::AllReduceOp op) : op(op), b(op.getLoc(), op) {}

  Value build();

private:
  Value getNumber(int64_t number) {
    return arith::ConstantIntOp::create(b, number, /*width=*/32);
  }
  Value compare(Predicate predicate, Value left, Value right) {
    return b.createOrFold<arith::CmpIOp>(predicate, left, right);
  }
  Value toIndex(Value number) {
    return arith::IndexCastOp::create(b, b.getIndexType(), number);
  }
  void buildIf(Value condition, function_ref<void()> body);
  Value choose(Value condition, function_ref<Value()> ifTrue,
               function_ref<Value()> ifFalse);
  std::pair<Value, Value> getThreadAndBlockSize();
  Value combine(Value left, Value right);
  Value reduceLanes(Value value, Value lanes);

  gpu::AllReduceOp op;
  ImplicitLocOpBuilder b;
};

} // namespace

void Expansion::buildIf(Value condition, function_ref<void()> body) {
  scf::IfOp::create(b, condition, [&](OpBuilder &, Location) {
    body();
    scf::YieldOp::create(b);
  });
}

Value Expansion::choose(Value condition, function_ref<Value()> ifTrue,
                        function_ref<Value()> ifFalse) {
  return scf::IfOp::create(
             b, condition,
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, ifTrue()); },
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, ifFalse()); })
      .getResult(0);
}

/// The thread's number in its block, and the number of threads.
std::pair<Value, Value> Expansion::getThreadAndBlockSize() {
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  auto known = kernel ? kernel.getKnownBlockSize() : std::nullopt;
  auto narrow = [&](Value index) -> Value {
    return arith::IndexCastOp::create(b, b.getI32Type(), index);
  };
  Value thread = getNumber(0), threads = getNumber(1);
  for (auto dim : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z}) {
    Value id = narrow(gpu::ThreadIdOp::create(b, dim));
    Value size = known ? getNumber((*known)[static_cast<unsigned>(dim)])
                       : narrow(gpu::BlockDimOp::create(b, dim));
    thread =
        arith::AddIOp::create(b, thread, arith::MulIOp::create(b, id, threads));
    threads = b.createOrFold<arith::MulIOp>(threads, size);
  }
  return {thread, threads};
}

Value Expansion::combine(Value left, Value right) {
  if (std::optional<gpu::AllReduceOperation> kind = op.getOp())
    return vector::makeArithReduction(
        b, b.getLoc(), gpu::convertReductionKind(*kind), left, right);
  auto copy = scf::ExecuteRegionOp::create(b, op.getType());
  IRMapping arguments;
  arguments.map(op.getBody().getArguments(), ValueRange{left, right});
  op.getBody().cloneInto(&copy.getRegion(), arguments);
  IRRewriter rewriter(b);
  for (Block &block : copy.getRegion())
    if (auto yield = dyn_cast<gpu::YieldOp>(block.getTerminator())) {
      rewriter.setInsertionPoint(yield);
      rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield.getValues());
    }
  return copy.getResult(0);
}

/// Reduces over the first `lanes` lanes of a warp. Only lane 0 gets the result.
Value Expansion::reduceLanes(Value value, Value lanes) {
  std::optional<int64_t> known = getConstantIntValue(lanes);
  bool allHavePartners = known && llvm::isPowerOf2_64(*known);
  for (int64_t step = 1; step < known.value_or(kWarpLanes); step *= 2) {
    auto partner = gpu::ShuffleOp::create(b, value, getNumber(step), lanes,
                                          gpu::ShuffleMode::XOR);
    auto join = [&] { return combine(value, partner.getShuffleResult()); };
    value = allHavePartners
                ? join()
                : choose(partner.getValid(), join, [&] { return value; });
  }
  return value;
}

Value Expansion::build() {
  Value thread, threads;
  std::tie(thread, threads) = getThreadAndBlockSize();
  Value zero = getNumber(0), warpSize = getNumber(kWarpLanes);
  Value array = createGlobalBuffer(
      b, op.getLoc(),
      MemRefType::get(kMaxBlockThreads / kWarpLanes, op.getType(), AffineMap(),
                      b.getI64IntegerAttr(kSharedSpace)),
      kMaxAccessBytes);

  Value lastLanes = b.createOrFold<arith::RemUIOp>(threads, warpSize);
  auto reduceWhole = [&] { return reduceLanes(op.getValue(), warpSize); };
  Value ofWarp;
  if (isZeroInteger(lastLanes))
    ofWarp = reduceWhole();
  else
    ofWarp = choose(compare(Predicate::ult, thread,
                            arith::SubIOp::create(b, threads, lastLanes)),
                    reduceWhole,
                    [&] { return reduceLanes(op.getValue(), lastLanes); });

  Value isFirstThread = compare(Predicate::eq, thread, zero);
  Value isFirstLane =
      compare(Predicate::eq, arith::RemUIOp::create(b, thread, warpSize), zero);
  buildIf(arith::XOrIOp::create(b, isFirstLane, isFirstThread), [&] {
    memref::StoreOp::create(
        b, ofWarp, array, toIndex(arith::DivUIOp::create(b, thread, warpSize)));
  });
  gpu::BarrierOp::create(b);

  Value warps = b.createOrFold<arith::CeilDivUIOp>(threads, warpSize);
  buildIf(compare(Predicate::ult, thread, warps), [&] {
    Value part = choose(
        isFirstThread, [&] { return ofWarp; },
        [&] { return memref::LoadOp::create(b, array, toIndex(thread)); });
    Value total = reduceLanes(part, warps);
    buildIf(isFirstThread,
            [&] { memref::StoreOp::create(b, total, array, toIndex(zero)); });
  });
  gpu::BarrierOp::create(b);
  return memref::LoadOp::create(b, array, toIndex(zero));
}

namespace {

struct ExpandAllReducePass
    : impl::ExpandAllReducePassBase<ExpandAllReducePass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<gpu::AllReduceOp> reductions;
    getOperation().walk([&](gpu::AllReduceOp op) { reductions.push_back(op); });
    if (reductions.empty())
      return markAllAnalysesPreserved();
    numReductions += reductions.size();
    IRRewriter rewriter(&getContext());
    for (gpu::AllReduceOp op : reductions) {
      if (!op.getUniform()) {
        emitError(op.getLoc(), "all threads of a block must come to a "
                               "gpu.all_reduce together; if they do, mark it "
                               "'uniform'");
        return signalPassFailure();
      }
      rewriter.replaceOp(op, Expansion(op).build());
    }
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    populateShuffleRewrites(patterns);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};

} // namespace

} // namespace mlir::swz
