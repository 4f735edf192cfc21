//===- DropEncodings.cpp - From encoded types to plain ones ---------------===//

#include "Transforms/Lower/DropEncodings.h"

#include "Analysis/AccessPlanner.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

/// The plain type that is large enough for the elements and gaps of `type`.
static MemRefType getStorage(MemRefType type) {
  int64_t extra = getExtraElements(type);
  return extra ? getFlatType(type, type.getNumElements() + extra)
               : dropEncoding(type);
}

static void lowerGlobal(RewriterBase &rewriter, memref::GlobalOp global) {
  if (!hasEncoding(global.getType()))
    return;
  Layout layout = llvm::cantFail(getLayout(global.getType()));
  MemRefType storage = getStorage(global.getType());
  rewriter.modifyOpInPlace(global, [&] { global.setType(storage); });
  auto dense =
      dyn_cast_if_present<DenseElementsAttr>(global.getInitialValueAttr());
  if (!dense || dense.empty())
    return;
  // Gaps are filled with the first element, so that a splat stays a splat.
  SmallVector<Attribute> physical(dense.isSplat() ? 1
                                                  : storage.getNumElements(),
                                  dense.getValues<Attribute>()[0]);
  if (!dense.isSplat())
    for (auto [offset, value] : llvm::enumerate(dense.getValues<Attribute>()))
      physical[layout.apply(static_cast<int64_t>(offset))] = value;
  rewriter.modifyOpInPlace(global, [&] {
    global.setInitialValueAttr(DenseElementsAttr::get(
        dense.getType().clone(storage.getShape()), physical));
  });
}

/// Views keep their logical offsets and strides, so they need a source of the
/// logical shape.
static Value viewAs(RewriterBase &rewriter, Value storage, MemRefType type) {
  return memref::ReinterpretCastOp::create(
      rewriter, storage.getLoc(), dropEncoding(type), storage, 0,
      type.getShape(), computeStrides(type.getShape()));
}

static void grow(RewriterBase &rewriter, Value root) {
  MemRefType type = getMemRefType(root);
  rewriter.modifyOpInPlace(getOwner(root),
                           [&] { root.setType(getStorage(type)); });
  rewriter.setInsertionPointAfterValue(root);
  Value logical = viewAs(rewriter, root, type);
  rewriter.replaceUsesWithIf(root, logical, [&](OpOperand &use) {
    return use.getOwner() != logical.getDefiningOp() &&
           !isa<memref::DeallocOp, gpu::DeallocOp>(use.getOwner());
  });
}

/// A reshape of an encoded memref has a strided type, but its verifier wants
/// one with no layout once the source is plain. Its users keep the strided
/// type.
static void dropStrides(RewriterBase &rewriter, Operation *reshape) {
  if (!hasEncoding(reshape->getOperand(0).getType()))
    return;
  Value result = reshape->getResult(0);
  MemRefType strided = getMemRefType(result);
  rewriter.modifyOpInPlace(reshape, [&] {
    result.setType(MemRefType(MemRefType::Builder(strided).setLayout({})));
  });
  rewriter.setInsertionPointAfter(reshape);
  auto cast =
      memref::CastOp::create(rewriter, reshape->getLoc(), strided, result);
  rewriter.replaceAllUsesExcept(result, cast, cast);
}

void dropEncodings(RewriterBase &rewriter, Operation *top) {
  SmallVector<ViewOp> views;
  SmallVector<Value> allocations;
  top->walk([&](Operation *op) {
    if (auto view = dyn_cast<ViewOp>(op))
      views.push_back(view);
    if (auto global = dyn_cast<memref::GlobalOp>(op))
      lowerGlobal(rewriter, global);
    if (isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(op))
      dropStrides(rewriter, op);
    if (isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
            gpu::AllocOp>(op))
      allocations.push_back(op->getResult(0));
    if (isa<gpu::GPUFuncOp, gpu::LaunchOp>(op))
      llvm::copy_if(op->getRegion(0).getArguments(),
                    std::back_inserter(allocations), isAttribution);
  });
  for (Value root : allocations)
    if (getExtraElements(root.getType()))
      grow(rewriter, root);
  for (ViewOp view : views) {
    rewriter.setInsertionPoint(view);
    Value plain = view.getSource();
    rewriter.replaceOp(view, plain.getType() == dropEncoding(view.getType())
                                 ? plain
                                 : viewAs(rewriter, plain, view.getType()));
  }
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) { return dropEncoding(type); });
  replacer.recursivelyReplaceElementsIn(top, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

} // namespace mlir::swz
