//===- Lower.cpp - The swz-lower pass -------------------------------------===//
//
// The pass checks everything, expands compound ops, merges neighbours, plans
// every access while the IR stands still, rewrites them, and last takes the
// encodings off.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Legality.h"
#include "Expansion/Expand.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Merging/Merge.h"
#include "Transforms/Aligner.h"
#include "Transforms/Lower/Addresses.h"
#include "Transforms/Lower/Aliases.h"
#include "Transforms/Lower/DropEncodings.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "swz/IR/SwzOps.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_LOWERPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct LowerPass : impl::LowerPassBase<LowerPass> {
  using Base::Base;
  void runOnOperation() override;
  void rewriteUses(RewriterBase &rewriter);
};

/// A use and what to do with it. Rewriting one operand of an op can move its
/// others, so the use is named by its place among the op's memref operands.
struct Rewrite {
  Operation *op;
  size_t ordinal;
  std::variant<AccessPlan, HardwareTile, MatrixUse> plan;
};

} // namespace

static SmallVector<OpOperand *, 2> getMemRefOperands(Operation *op) {
  SmallVector<OpOperand *, 2> operands;
  for (OpOperand &operand : op->getOpOperands())
    if (isa<MemRefType>(operand.get().getType()))
      operands.push_back(&operand);
  return operands;
}

static void eraseUnusedViews(RewriterBase &rewriter,
                             const BufferAnalysis &buffers) {
  for (const Buffer &buffer : buffers.getBuffers())
    for (Value value : llvm::reverse(buffer.values))
      if (Operation *op = value.getDefiningOp();
          buffer.isSwizzled && isView(op) && op->use_empty())
        rewriter.eraseOp(op);
}

void LowerPass::rewriteUses(RewriterBase &rewriter) {
  AccessPlanner planner(getOperation());
  const BufferAnalysis &buffers = planner.getBuffers();
  Aligner aligner(buffers);
  std::vector<Rewrite> rewrites;
  getOperation()->walk([&](Operation *op) {
    bool isOwn = isa_and_present<SwzDialect>(op->getDialect());
    for (auto [ordinal, use] : llvm::enumerate(getMemRefOperands(op))) {
      Value memref = use->get();
      if (!isOwn && !buffers.getBuffer(memref).isSwizzled)
        continue;
      if (isHardwareUse(*use)) {
        HardwareTile tile = llvm::cantFail(describeHardwareUse(*use, planner));
        aligner.require(memref, tile.alignment);
        rewrites.push_back({op, ordinal, std::move(tile)});
      } else if (isMatrixUse(*use)) {
        aligner.require(memref, kMatrixAlignment);
        rewrites.push_back({op, ordinal,
                            llvm::cantFail(describeMatrixUse(
                                *use, planner.getLayout(memref), planner))});
      } else if (std::optional<Access> access = describeAccess(*use)) {
        aligner.require(memref, access->alignment);
        if (!isOwn && planner.getLayout(memref).isIdentity())
          continue;
        AccessPlan plan = planner.plan(*use, *access);
        for (const Piece &piece : plan.pieces)
          if (access->isSplittable && piece.elements > 1)
            aligner.require(memref, piece.alignment);
        numSplit += plan.pieces.size() > 1;
        if (remarks && plan.hasUnknownStart)
          emitRemark(op->getLoc())
              << "split into " << access->elements
              << " single elements, because its start is not known to be "
                 "aligned; if it is, say so with an alignment attribute";
        rewrites.push_back({op, ordinal, std::move(plan)});
      }
    }
  });

  numAccesses += rewrites.size();
  IntRewriter b(rewriter);
  AddressEmitter addresses(b, planner);
  for (const auto &[op, ordinal, plan] : rewrites) {
    OpOperand &use = *getMemRefOperands(op)[ordinal];
    if (const auto *tile = std::get_if<HardwareTile>(&plan))
      rewriteHardwareUse(use, *tile, b, addresses);
    else if (const auto *matrix = std::get_if<MatrixUse>(&plan))
      rewriteMatrixUse(use, *matrix, b, addresses);
    else
      rewriteAccess(use, std::get<AccessPlan>(plan), b, addresses);
  }
  eraseUnusedViews(rewriter, buffers);
  aligner.apply(rewriter);
}

void LowerPass::runOnOperation() {
  IRRewriter rewriter(&getContext());
  {
    AccessPlanner planner(getOperation());
    Location loc = getOperation()->getLoc();
    if (failed(report(checkSelfContained(planner.getBuffers()), loc)) ||
        failed(report(checkLowerable(getOperation(), planner), loc)))
      return signalPassFailure();
    numExpanded +=
        expandCompoundOps(rewriter, getOperation(), [&](OpOperand &use) {
          return planner.getBuffers().getBuffer(use.get()).isSwizzled;
        });
  }
  if (merge)
    mergeAccesses(rewriter, getOperation(), Buffers::Swizzled);
  exposeAliases(rewriter, getOperation());
  rewriteUses(rewriter);
  dropEncodings(rewriter, getOperation());
}

} // namespace mlir::swz
