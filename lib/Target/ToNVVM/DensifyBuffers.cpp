//===- DensifyBuffers.cpp - The swz-densify-buffers pass ------------------===//

#include "Analysis/AccessPlanner.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Target/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_DENSIFYBUFFERSPASS
#include "Target/Passes.h.inc"

static bool isAllocation(Value root) {
  return isAttribution(root) ||
         isa_and_present<memref::AllocOp, memref::AllocaOp,
                         memref::GetGlobalOp>(root.getDefiningOp());
}

static llvm::Error densify(RewriterBase &rewriter, Value root,
                           const BufferAnalysis &buffers) {
  MemRefType type = getMemRefType(root);
  memref::GlobalOp global = buffers.getGlobal(root);
  if (ShapedType::isDynamic(getSpan(type)))
    return fail(
        "a buffer with a layout needs a static size and strides, none of "
        "them negative");
  if (global && !global.isExternal() && !global.isUninitialized())
    return fail("a global with strides cannot have an initial value");
  MemRefType dense = getFlatType(type, getSpan(type));
  rewriter.modifyOpInPlace(getOwner(root), [&] { root.setType(dense); });
  if (global)
    rewriter.modifyOpInPlace(global, [&] { global.setType(dense); });
  rewriter.setInsertionPointAfterValue(root);
  auto [strides, offset] = type.getStridesAndOffset();
  auto view = memref::ReinterpretCastOp::create(
      rewriter, root.getLoc(), type, root, offset, type.getShape(), strides);
  rewriter.replaceAllUsesExcept(root, view, view);
  return llvm::Error::success();
}

namespace {

struct DensifyBuffersPass : impl::DensifyBuffersPassBase<DensifyBuffersPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    BufferAnalysis buffers(getOperation());
    for (const Buffer &buffer : buffers.getBuffers())
      for (Value root : buffer.roots) {
        auto type = dyn_cast<MemRefType>(root.getType());
        if (!type || type.getLayout().isIdentity() || !isAllocation(root))
          continue;
        ++numBuffers;
        if (failed(report(densify(rewriter, root, buffers), root.getLoc())))
          return signalPassFailure();
      }
  }
};

} // namespace

} // namespace mlir::swz
