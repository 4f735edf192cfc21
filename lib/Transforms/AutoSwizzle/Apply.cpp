//===- Apply.cpp - Putting a chosen layout on a buffer --------------------===//

#include "Transforms/AutoSwizzle/Apply.h"

#include "Analysis/Accesses.h"
#include "IR/MemRefs.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

static void setRootType(RewriterBase &b, Value root, MemRefType type,
                        const BufferAnalysis &buffers) {
  b.modifyOpInPlace(getOwner(root), [&] { root.setType(type); });
  if (memref::GlobalOp global = buffers.getGlobal(root))
    b.modifyOpInPlace(global, [&] { global.setType(type); });
}

void applyEncoding(RewriterBase &b, const Candidate &candidate,
                   const Encoding &encoding, const BufferAnalysis &buffers) {
  for (Value root : candidate.roots) {
    MemRefType plain = getMemRefType(root);
    MemRefType encoded = MemRefType::Builder(plain).setLayout(
        getEncodingAttr(root.getContext(), encoding));
    SmallVector<OpOperand *> uses =
        llvm::to_vector(llvm::make_pointer_range(root.getUses()));
    b.setInsertionPointAfterValue(root);
    Value swizzled = root, cast;
    if (root.getDefiningOp<memref::ViewOp>())
      swizzled = ViewOp::create(b, root.getLoc(), encoded, root);
    else
      setRootType(b, root, encoded, buffers);

    // Other users keep their types, and swz-lower follows the buffer into them.
    for (OpOperand *use : uses) {
      bool isDirect =
          acceptsAnyLayout(*use) || isa<memref::SubViewOp>(use->getOwner());
      if (!isDirect && !cast)
        cast = memref::CastOp::create(b, root.getLoc(), plain, swizzled);
      b.modifyOpInPlace(use->getOwner(),
                        [&] { use->set(isDirect ? swizzled : cast); });
    }
  }
}

void applyPadding(RewriterBase &b, const Candidate &candidate, int64_t elements,
                  const BufferAnalysis &buffers) {
  for (Value root : candidate.roots) {
    MemRefType plain = getMemRefType(root);
    SmallVector<int64_t> shape(plain.getShape());
    shape.back() += elements;
    setRootType(b, root, plain.clone(shape), buffers);
    b.setInsertionPointAfterValue(root);
    auto view = memref::SubViewOp::create(
        b, root.getLoc(), root, SmallVector<int64_t>(shape.size(), 0),
        plain.getShape(), SmallVector<int64_t>(shape.size(), 1));
    b.replaceUsesWithIf(root, view, [&](OpOperand &use) {
      return use.getOwner() != view && !isa<memref::DeallocOp>(use.getOwner());
    });
  }
}

} // namespace mlir::swz
