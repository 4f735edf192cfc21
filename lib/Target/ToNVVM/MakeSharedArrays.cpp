//===- MakeSharedArrays.cpp - The swz-make-shared-arrays pass -------------===//

#include "Analysis/AccessPlanner.h"
#include "Analysis/Lifetimes.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Target/Passes.h"
#include "Transforms/Aligner.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

#define GEN_PASS_DEF_MAKESHAREDARRAYSPASS
#include "Target/Passes.h.inc"

/// Shared arrays belong to their module, and hold nothing at the start. One of
/// no bytes becomes external, which is how PTX names dynamic shared memory.
static llvm::Error defineGlobals(RewriterBase &rewriter,
                                 gpu::GPUModuleOp module) {
  for (auto global : module.getOps<memref::GlobalOp>()) {
    if (!isShared(global.getType()))
      continue;
    bool isPool = isDynamicPool(global);
    if (!isPool && !global.isExternal() && !global.isUninitialized())
      return failAt(global.getLoc(),
                    "shared memory cannot have an initial value");
    rewriter.modifyOpInPlace(global, [&] {
      if (isPool) {
        global.setPublic();
        global.removeInitialValueAttr();
      } else {
        global.setPrivate();
        global.setInitialValueAttr(rewriter.getUnitAttr());
      }
    });
  }
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    if (!isDynamicPool(global))
      continue;
    if (Block *initializer = global.getInitializerBlock())
      rewriter.eraseBlock(initializer);
    rewriter.modifyOpInPlace(global, [&] {
      global.setLinkage(LLVM::Linkage::External);
      global.removeValueAttr();
    });
  }
  return llvm::Error::success();
}

static llvm::Error checkRoot(Value root, const BufferAnalysis &buffers) {
  bool isAllocation =
      isa_and_present<memref::AllocOp, memref::AllocaOp>(root.getDefiningOp());
  if ((isAllocation || isAttribution(root)) &&
      !getMemRefType(root).hasStaticShape())
    return fail("shared memory needs a static size and strides; for a dynamic "
                "size, take a memref.view of gpu.dynamic_shared_memory");
  return isAllocation ? checkSingleLifetime(root.getDefiningOp(), buffers)
                      : llvm::Error::success();
}

namespace {

struct MakeSharedArraysPass
    : impl::MakeSharedArraysPassBase<MakeSharedArraysPass> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    IRRewriter rewriter(&getContext());
    if (failed(report(defineGlobals(rewriter, module), module.getLoc())))
      return signalPassFailure();
    BufferAnalysis buffers(module);
    SmallVector<Operation *> allocations, deallocations;
    for (const Buffer &buffer : buffers.getBuffers()) {
      bool isOwn = false;
      for (Value root : buffer.roots) {
        if (!isShared(root.getType()))
          continue;
        if (failed(report(checkRoot(root, buffers), root.getLoc())))
          return signalPassFailure();
        if (isa_and_present<memref::AllocOp, memref::AllocaOp>(
                root.getDefiningOp()))
          allocations.push_back(root.getDefiningOp());
        isOwn = true;
      }
      for (OpOperand *use : buffer.uses)
        if (isOwn && isa<memref::DeallocOp>(use->getOwner()))
          deallocations.push_back(use->getOwner());
    }
    for (Operation *op : deallocations)
      rewriter.eraseOp(op);
    for (Operation *op : allocations) {
      auto alignment = op->getAttrOfType<IntegerAttr>("alignment");
      rewriter.setInsertionPoint(op);
      rewriter.replaceOp(op, createGlobalBuffer(rewriter, op->getLoc(),
                                                getMemRefType(op->getResult(0)),
                                                alignment ? alignment.getInt()
                                                          : kMaxAccessBytes));
    }
    numArrays += allocations.size();
    alignDynamicPool(rewriter, module);
  }
};

} // namespace

} // namespace mlir::swz
