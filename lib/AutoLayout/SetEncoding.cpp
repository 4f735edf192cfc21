//===- SetEncoding.cpp - Putting an encoding on a buffer ------------------===//

#include "AutoLayout/SetEncoding.h"

#include "Analysis/CompoundOps.h"
#include "Analysis/MatrixUses.h"
#include "Analysis/Overlap.h"
#include "IR/MemRefs.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

static void setRootType(RewriterBase &b, Value root, MemRefType type,
                        const BufferAnalysis &buffers) {
  b.modifyOpInPlace(getOwner(root), [&] { root.setType(type); });
  if (memref::GlobalOp global = buffers.getGlobal(root))
    b.modifyOpInPlace(global, [&] { global.setType(type); });
}

/// Makes `view` flat, with `extra` more elements, and its pool long enough.
static void growView(RewriterBase &b, memref::ViewOp view, int64_t extra,
                     const BufferAnalysis &buffers) {
  MemRefType type = view.getType();
  setRootType(b, view, getFlatType(type, type.getNumElements() + extra),
              buffers);
  int64_t end = getByteRange(view, buffers).value_or(std::pair{0, 0}).second;
  for (Value pool : buffers.getBuffer(view.getSource()).roots)
    if (MemRefType bytes = getMemRefType(pool); !isDynamicPool(pool, buffers) &&
                                                bytes.hasStaticShape() &&
                                                bytes.getDimSize(0) < end)
      setRootType(b, pool, getFlatType(bytes, end), buffers);
}

bool acceptsAnyLayout(OpOperand &use) {
  return describeAccess(use) || isCompound(use) || isMatrixUse(use) ||
         touchesNoElement(use) || isa<memref::SubViewOp>(use.getOwner());
}

Value setEncoding(RewriterBase &b, Value root,
                  MemRefLayoutAttrInterface encoding,
                  const BufferAnalysis &buffers) {
  MemRefType plain = dropEncoding(getMemRefType(root));
  MemRefType encoded = MemRefType::Builder(plain).setLayout(encoding);
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(root.getUses()));
  b.setInsertionPointAfterValue(root);
  Value result = root, cast;
  if (auto view = root.getDefiningOp<memref::ViewOp>()) {
    if (int64_t extra = getExtraElements(encoded))
      growView(b, view, extra, buffers);
    result = ViewOp::create(b, root.getLoc(), encoded, root);
  } else {
    setRootType(b, root, encoded, buffers);
  }

  // Other users keep their types, and swz-lower follows the buffer into them.
  for (OpOperand *use : uses) {
    bool isDirect = acceptsAnyLayout(*use);
    if (!isDirect && !cast)
      cast = memref::CastOp::create(b, root.getLoc(), plain, result);
    b.modifyOpInPlace(use->getOwner(),
                      [&] { use->set(isDirect ? result : cast); });
  }
  return result;
}

} // namespace mlir::swz
