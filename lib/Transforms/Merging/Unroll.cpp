//===- Unroll.cpp - Unrolling loops so that accesses can merge ------------===//
//
// UnrollPlan.h says which loops are unrolled. After a loop that is unrolled in
// part, its remaining iterations follow.
//
// Upstream's unrolling does not fit. It needs constant bounds to remove a loop,
// where `t to t + 8` will do here, and it bypasses the caller's rewriter.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Merging/UnrollPlan.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace mlir::swz {

/// Ends `loop` at `distance` from its start, and returns a loop that goes on
/// from there.
static Operation *splitLoop(RewriterBase &b, Operation *loop,
                            int64_t distance) {
  b.setInsertionPointAfter(loop);
  Operation *tail = b.clone(*loop);
  b.replaceAllUsesWith(loop->getResults(), tail->getResults());
  b.modifyOpInPlace(loop, [&] {
    for (auto [init, result] :
         llvm::zip(cast<LoopLikeOpInterface>(tail).getInitsMutable(),
                   loop->getResults()))
      init.set(result);
    if (auto head = dyn_cast<affine::AffineForOp>(loop)) {
      AffineMap middle = b.getSingleDimShiftAffineMap(distance).compose(
          head.getLowerBoundMap());
      SmallVector<Value> operands = head.getLowerBoundOperands();
      head.setUpperBound(operands, middle);
      cast<affine::AffineForOp>(tail).setLowerBound(operands, middle);
      return;
    }
    auto head = cast<scf::ForOp>(loop);
    b.setInsertionPoint(loop);
    Value middle = b.createOrFold<arith::AddIOp>(
        loop->getLoc(), head.getLowerBound(),
        arith::ConstantOp::create(
            b, loop->getLoc(),
            b.getIntegerAttr(head.getStep().getType(), distance)));
    head.setUpperBound(middle);
    cast<scf::ForOp>(tail).setLowerBound(middle);
  });
  return tail;
}

/// Folds the integer arithmetic in `ops` whose first operand has become a
/// constant, such as a `select` on the induction variable.
static void foldIndices(RewriterBase &b, ArrayRef<Operation *> ops) {
  OpBuilder::InsertionGuard guard(b);
  for (Operation *top : ops)
    top->walk([&](Operation *op) {
      if (!isa_and_present<arith::ArithDialect>(op->getDialect()) ||
          !op->getNumOperands() ||
          !llvm::all_of(op->getOperandTypes(), isNumber) ||
          !matchPattern(op->getOperand(0), m_Constant()))
        return;
      b.setInsertionPoint(op);
      if (SmallVector<Value> results;
          succeeded(b.tryFold(op, results)) && !results.empty())
        b.replaceOp(op, results);
    });
}

static void unroll(RewriterBase &b, const Unrolling &plan) {
  Operation *loop = plan.loop;
  Location loc = loop->getLoc();
  Block &body = loop->getRegion(0).front();
  Operation *yield = body.getTerminator();
  auto affineFor = dyn_cast<affine::AffineForOp>(loop);
  bool isWhole = plan.factor == plan.iterations;
  if (int64_t rest = plan.iterations % plan.factor) {
    Operation *tail = splitLoop(b, loop, (plan.iterations - rest) * plan.step);
    unroll(b, {tail, rest, plan.step, rest});
  }
  Value start = body.getArgument(0);
  auto makeConstant = [&](int64_t number) -> Value {
    return arith::ConstantOp::create(b, loc,
                                     b.getIntegerAttr(start.getType(), number));
  };

  b.setInsertionPoint(loop);
  SmallVector<Value> carried = cast<LoopLikeOpInterface>(loop).getInits();
  if (isWhole) {
    start = affineFor ? b.createOrFold<affine::AffineApplyOp>(
                            loc, affineFor.getLowerBoundMap(),
                            affineFor.getLowerBoundOperands())
                      : loop->getOperand(0);
  } else {
    b.modifyOpInPlace(loop, [&] {
      if (affineFor)
        affineFor.setStep(plan.step * plan.factor);
      else
        cast<scf::ForOp>(loop).setStep(makeConstant(plan.step * plan.factor));
    });
    carried = yield->getOperands();
    b.setInsertionPoint(yield);
  }
  auto ops =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  SmallVector<Operation *> copies;
  for (int64_t iteration = isWhole ? 0 : 1; iteration < plan.factor;
       ++iteration) {
    IRMapping mapping;
    int64_t distance = iteration * plan.step;
    mapping.map(body.getArgument(0),
                affineFor
                    ? b.createOrFold<affine::AffineApplyOp>(
                          loc, b.getSingleDimShiftAffineMap(distance), start)
                    : b.createOrFold<arith::AddIOp>(loc, start,
                                                    makeConstant(distance)));
    mapping.map(body.getArguments().drop_front(), carried);
    for (Operation *op : ops)
      copies.push_back(b.clone(*op, mapping));
    carried = llvm::map_to_vector(yield->getOperands(), [&](Value value) {
      return mapping.lookupOrDefault(value);
    });
  }
  if (isWhole)
    b.replaceOp(loop, carried);
  else
    b.modifyOpInPlace(yield, [&] { yield->setOperands(carried); });
  foldIndices(b, copies);
}

int64_t unrollLoops(RewriterBase &rewriter, Operation *top,
                    MergeAnalysis &analysis, bool assertsFacts) {
  SmallVector<Unrolling> unrollings = planUnrolling(top, analysis);
  for (const Unrolling &unrolling : unrollings) {
    if (assertsFacts)
      assertIterations(rewriter, unrolling.loop,
                       {unrolling.iterations, unrolling.step});
    unroll(rewriter, unrolling);
  }
  return static_cast<int64_t>(unrollings.size());
}

} // namespace mlir::swz
