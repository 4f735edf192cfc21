//===- Lower.cpp - The swz-lower pass -------------------------------------===//
//
// The pass checks everything, expands compound ops, merges neighbours, plans
// every access while the IR stands still, rewrites them, and last takes the
// encodings off.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Assertions.h"
#include "Analysis/Legality.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Transforms/Aligner.h"
#include "Transforms/Expansion/Expand.h"
#include "Transforms/Lower/Aliases.h"
#include "Transforms/Lower/DropEncodings.h"
#include "Transforms/Lower/ExpandClones.h"
#include "Transforms/Lower/UseRewriter.h"
#include "Transforms/Merging/Merge.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "swz/IR/EncodingGuard.h"
#include "swz/IR/SwzOps.h"
#include "swz/Transforms/Passes.h"

#include <variant>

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
/// others, so the use is named by its index among the op's memref operands.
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

/// A plan that relies on no fact about the indices: each element by itself,
/// unless the op cannot be split.
static AccessPlan planPlainly(OpOperand &use, const Access &access) {
  AccessPlan plan{locate(use.get())};
  int64_t bytes = getElementBytes(getMemRefType(use.get()).getElementType());
  if (!access.isSplittable)
    plan.pieces.push_back({0, access.elements, bytes});
  else
    for (int64_t element = 0; element < access.elements; ++element)
      plan.pieces.push_back({element, 1, bytes});
  return plan;
}

/// The alignment of a buffer in a pool rests on the known bits of its offset.
static void assertViewOffsets(RewriterBase &rewriter, Operation *top,
                              IndexBits &bits) {
  IntRewriter b(rewriter);
  top->walk([&](memref::ViewOp view) {
    b.moveTo(view);
    int64_t divisor = getDivisor(bits.get(view.getByteShift()));
    assertDerived(b, 1, equal(b.wrap(view.getByteShift()) % divisor, 0),
                  "this view starts at a multiple of " + Twine(divisor) +
                      " bytes");
  });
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
        AccessPlan plan =
            plain ? planPlainly(*use, *access) : planner.plan(*use, *access);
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
  AddressMode mode = assertFacts ? AddressMode::Asserted : AddressMode::Planned;
  if (plain)
    mode = AddressMode::Plain;
  if (mode == AddressMode::Asserted)
    assertViewOffsets(rewriter, getOperation(), planner.getBits());
  UseRewriter uses(rewriter, planner, mode);
  for (const Rewrite &each : rewrites) {
    OpOperand &use = *getMemRefOperands(each.op)[each.ordinal];
    std::visit([&](const auto &plan) { uses.rewrite(use, plan); }, each.plan);
  }
  eraseUnusedViews(rewriter, buffers);
  aligner.apply(rewriter);
}

static llvm::Error checkCopiesExpanded(Operation *top) {
  Operation *found = nullptr;
  top->walk([&](Operation *op) {
    if (!found && isa<CopyOp, CommitCopiesOp, WaitCopiesOp>(op))
      found = op;
  });
  if (!found)
    return llvm::Error::success();
  return failAt(found->getLoc(),
                "'{0}' has not been expanded; run swz-expand-copies first",
                found->getName());
}

void LowerPass::runOnOperation() {
  LayoutChange change(getOperation());
  IRRewriter rewriter(&getContext());
  std::optional<AccessPlanner> planner(std::in_place, getOperation());
  Location loc = getOperation()->getLoc();
  if (failed(report(checkCopiesExpanded(getOperation()), loc)) ||
      failed(report(checkSelfContained(planner->getBuffers()), loc)) ||
      failed(report(checkLowerable(getOperation(), *planner), loc)))
    return signalPassFailure();
  if (expandClones(rewriter, planner->getBuffers()))
    planner.emplace(getOperation());
  numExpanded +=
      expandCompoundOps(rewriter, getOperation(), [&](OpOperand &use) {
        return planner->getBuffers().getBuffer(use.get()).isSwizzled;
      });
  planner.reset();
  if (merge && !plain)
    mergeAccesses(rewriter, getOperation(), Buffers::Swizzled, assertFacts);
  exposeAliases(rewriter, getOperation());
  rewriteUses(rewriter);
  dropEncodings(rewriter, getOperation());
}

} // namespace mlir::swz
