//===- ConvertBarriers.cpp - The barriers that new copies need ------------===//
//
// One walk keeps the accesses since the last barrier. It puts a barrier before
// the first op that conflicts with one of them, so several copies share one:
//
//     scf.for {
//       gpu.barrier             found in a second walk over the loop's body
//       swz.copy %a, %a_tile
//       swz.copy %b, %b_tile
//       gpu.barrier
//       linalg.matmul ins(%a_tile, %b_tile)
//     }
//
// An op with no new copy inside counts as a whole. So a barrier only goes into
// a block around a copy, which all threads reach.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Effects.h"
#include "Analysis/Overlap.h"
#include "IR/CreatedDialects.h"
#include "IR/MemRefs.h"
#include "Transforms/Copies/Convert.h"

namespace mlir::swz {

namespace {

struct MemoryUse {
  /// Null for an op that may touch any memory.
  Value memref;
  bool isWrite, isNewCopy;
};

using MemoryUses = SmallVector<MemoryUse>;

class BarrierInserter {
public:
  BarrierInserter(RewriterBase &rewriter, Operation *top,
                  ArrayRef<CopyOp> copies)
      : rewriter(rewriter), buffers(top) {
    for (Operation *op : copies)
      for (newCopies.insert(op); op; op = op->getParentOp())
        aroundCopies.insert(op->getParentOp());
  }

  /// `pending` has the uses since the last barrier, before and after `op`.
  void visitRegions(Operation *op, MemoryUses &pending);

private:
  void visit(Operation *op, MemoryUses &pending);
  MemoryUses collectUses(Operation *top) const;
  bool mayConflict(const MemoryUse &a, const MemoryUse &b) const;

  RewriterBase &rewriter;
  BufferAnalysis buffers;
  DenseSet<Operation *> newCopies, aroundCopies;
};

} // namespace

MemoryUses BarrierInserter::collectUses(Operation *top) const {
  MemoryUses uses;
  top->walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op) ||
        isBlockBarrier(op))
      return;
    Effects effects = getEffects(op);
    for (Value memref : effects.reads)
      uses.push_back({memref, /*isWrite=*/false, newCopies.contains(op)});
    for (Value memref : effects.writes)
      uses.push_back({memref, /*isWrite=*/true, newCopies.contains(op)});
    if (effects.isFence)
      uses.push_back({Value(), /*isWrite=*/true, /*isNewCopy=*/false});
  });
  return uses;
}

bool BarrierInserter::mayConflict(const MemoryUse &a,
                                  const MemoryUse &b) const {
  if (!(a.isNewCopy || b.isNewCopy) || !(a.isWrite || b.isWrite))
    return false;
  if (!a.memref || !b.memref)
    return true;
  if (isShared(a.memref.getType()))
    return mayOverlap(a.memref, b.memref, buffers);
  // Any two arrays in global memory may be the same.
  return !isShared(b.memref.getType()) ||
         mayOverlap(b.memref, a.memref, buffers);
}

void BarrierInserter::visit(Operation *op, MemoryUses &pending) {
  if (isBlockBarrier(op))
    return pending.clear();
  // A loop gets its barrier in front, so accesses can be hoisted out of it.
  if (aroundCopies.contains(op) && !isa<LoopLikeOpInterface>(op))
    return visitRegions(op, pending);
  MemoryUses uses = collectUses(op);
  auto conflictsWithOp = [&](const MemoryUse &earlier) {
    return llvm::any_of(
        uses, [&](const MemoryUse &use) { return mayConflict(earlier, use); });
  };
  if (llvm::any_of(pending, conflictsWithOp)) {
    rewriter.setInsertionPoint(op);
    gpu::BarrierOp::create(rewriter, op->getLoc());
    pending.clear();
  }
  if (aroundCopies.contains(op))
    visitRegions(op, pending);
  else
    llvm::append_range(pending, uses);
}

void BarrierInserter::visitRegions(Operation *op, MemoryUses &pending) {
  // The regions of a loop follow each other, and those of a branch do not. Any
  // of them may be the last to run, or none.
  bool isLoop = isa<LoopLikeOpInterface>(op);
  MemoryUses before = pending, inside = before;
  for (int walks = isLoop ? 2 : 1; walks; --walks)
    for (Region &region : op->getRegions()) {
      if (!isLoop)
        inside = before;
      for (Operation &inner : region.getOps())
        visit(&inner, inside);
      llvm::append_range(pending, inside);
    }
}

void addBarriersAround(RewriterBase &rewriter, Operation *top,
                       ArrayRef<CopyOp> copies) {
  SetVector<Operation *> kernels;
  for (CopyOp copy : copies)
    kernels.insert(getLaunchScope(copy));
  BarrierInserter inserter(rewriter, top, copies);
  for (Operation *kernel : kernels) {
    MemoryUses pending;
    inserter.visitRegions(kernel, pending);
  }
}

} // namespace mlir::swz
