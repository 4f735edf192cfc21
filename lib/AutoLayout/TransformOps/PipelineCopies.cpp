//===- PipelineCopies.cpp - Filling tiles some iterations ahead -----------===//
//
// With three stages, and `fill(i)` for the copies of iteration i:
//
//                              barrier
//                              fill(0), commit, fill(1), commit
//     for i {                  for i {
//       barrier                  wait for all groups but one, barrier
//       fill(i)          =>      use stage i mod 3
//       barrier
//       use the tiles            fill(i + 2), commit
//     }                        }
//
// `fill(i + 2)` overwrites the stage that iteration i - 1 used, so the one
// barrier guards both that stage and the new one. A fill past the loop's end is
// skipped, and its group is empty. So any trip count works.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Arithmetic/Int.h"
#include "Analysis/Buffers.h"
#include "Analysis/Effects.h"
#include "AutoLayout/TransformOps/Allocations.h"
#include "AutoLayout/TransformOps/Copies.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "swz/IR/SwzOps.h"

using llvm::Error;

namespace mlir::swz {

namespace {

/// The ops with effects that a loop's body starts with.
struct LoopHead {
  SmallVector<CopyOp> copies;
  SmallVector<Operation *> barriers;
  /// The allocations that the copies fill.
  SetVector<memref::AllocOp> tiles;
};

} // namespace

static LoopHead findLoopHead(scf::ForOp loop) {
  LoopHead head;
  for (Operation &op : loop.getOps()) {
    if (isMemoryEffectFree(&op) || isa<memref::AllocOp>(op))
      continue;
    if (isa<gpu::BarrierOp>(op)) {
      head.barriers.push_back(&op);
      if (head.copies.empty())
        continue;
    }
    auto copy = dyn_cast<CopyOp>(op);
    if (!copy || copy.getAsync() || isShared(copy.getSource().getType()) ||
        !isShared(copy.getTarget().getType()))
      break;
    auto tile = llvm::cantFail(findOrigin(copy.getTarget()))
                    .getDefiningOp<memref::AllocOp>();
    if (!tile || tile->getParentOp() != loop)
      break;
    head.copies.push_back(copy);
    head.tiles.insert(tile);
  }
  return head;
}

/// The ops in `loop` that `copies` depend on, and the copies, in their order.
static SmallVector<Operation *> getCopySlice(scf::ForOp loop,
                                             ArrayRef<CopyOp> copies) {
  SetVector<Operation *> slice(copies.begin(), copies.end());
  for (size_t next = 0; next < slice.size(); ++next)
    for (Value operand : slice[next]->getOperands())
      if (Operation *op = operand.getDefiningOp(); op && loop->isAncestor(op))
        slice.insert(op);
  SmallVector<Operation *> ordered = slice.takeVector();
  llvm::sort(ordered,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return ordered;
}

static Error checkRunsEarly(scf::ForOp loop, const LoopHead &head) {
  for (Operation *op : getCopySlice(loop, head.copies))
    if (op->getNumRegions() ||
        llvm::any_of(loop.getRegionIterArgs(), [&](Value carried) {
          return llvm::is_contained(op->getOperands(), carried);
        }))
      return failAt(op->getLoc(),
                    "a copy cannot start early, because this '{0}' does not "
                    "follow from the induction variable alone",
                    op->getName());
  BufferAnalysis buffers(getOutermostOp(loop));
  auto isSource = [&](Value written) {
    return !isa<BaseMemRefType>(written.getType()) ||
           llvm::any_of(head.copies, [&](CopyOp copy) {
             return &buffers.getBuffer(copy.getSource()) ==
                    &buffers.getBuffer(written);
           });
  };
  Operation *writer = nullptr;
  loop.walk([&](Operation *op) {
    Effects effects = getEffects(op);
    bool isHarmless =
        isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op) ||
        isBlockBarrier(op);
    if ((effects.isFence && !isHarmless) ||
        llvm::any_of(effects.writes, isSource))
      writer = op;
  });
  if (writer)
    return failAt(writer->getLoc(),
                  "a copy cannot start early, because this '{0}' may change "
                  "its source",
                  writer->getName());
  return Error::success();
}

/// Starts the copies in `slice` for the iteration that lies `ahead` steps after
/// the one at `start`, if the loop has it.
static void startCopies(IntRewriter &b, scf::ForOp loop,
                        ArrayRef<Operation *> slice, Value start,
                        int64_t ahead) {
  // Upstream's `convert-vector-to-gpu` fails on any `arith.addi` in a function.
  Value index = getValueOrCreateConstantIndexOp(
      b, b.getLoc(),
      affine::makeComposedFoldedAffineApply(
          b, b.getLoc(), b.getAffineDimExpr(0) + b.getAffineDimExpr(1) * ahead,
          {start, loop.getStep()}));
  if (Int exists = b.wrap(index) < b.wrap(loop.getUpperBound());
      !exists.is(0)) {
    OpBuilder::InsertionGuard restore(b);
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), index);
    if (!exists.is(1))
      b.setInsertionPointToStart(
          scf::IfOp::create(b, exists.getValue()).thenBlock());
    for (Operation *op : slice)
      if (auto copy = dyn_cast<CopyOp>(b.clone(*op, mapping)))
        b.rewriter.modifyOpInPlace(copy, [&] { copy.setAsync(true); });
  }
  CommitCopiesOp::create(b);
}

Error pipelineCopies(RewriterBase &rewriter, Operation *op, unsigned stages) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || !loop.getInductionVar().getType().isIndex())
    return fail("'{0}' is no scf.for over an index", op->getName());
  LoopHead head = findLoopHead(loop);
  if (head.copies.empty())
    return fail("this loop does not start with a swz.copy from global memory "
                "into a tile that the loop allocates");
  if (Error error = checkRunsEarly(loop, head))
    return error;
  for (memref::AllocOp tile : head.tiles) {
    if (Error error = addStages(rewriter, tile, stages, /*skipsAnalysis=*/true)
                          .takeError())
      return error;
  }

  SmallVector<Operation *> slice = getCopySlice(loop, head.copies);
  int64_t ahead = stages - 1;
  IntRewriter b(rewriter);
  b.moveTo(loop);
  gpu::BarrierOp::create(b);
  for (int64_t iteration = 0; iteration < ahead; ++iteration)
    startCopies(b, loop, slice, loop.getLowerBound(), iteration);

  b.moveTo(head.copies.back());
  WaitCopiesOp::create(b, b.getI32IntegerAttr(static_cast<int32_t>(ahead - 1)));
  gpu::BarrierOp::create(b);
  // The copies come last, so that they do not delay the use of the new tiles.
  b.setInsertionPoint(loop.getBody()->getTerminator());
  startCopies(b, loop, slice, loop.getInductionVar(), ahead);
  for (Operation *replaced : head.barriers)
    rewriter.eraseOp(replaced);
  for (Operation *replaced : llvm::reverse(slice))
    if (replaced->use_empty())
      rewriter.eraseOp(replaced);
  return Error::success();
}

} // namespace mlir::swz
