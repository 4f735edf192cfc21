//===- Apply.cpp - Putting chosen layouts on buffers ----------------------===//

#include "Transforms/AutoSwizzle/Apply.h"

#include "Analysis/CompoundOps.h"
#include "Analysis/MatrixUses.h"
#include "Analysis/Overlap.h"
#include "IR/MemRefs.h"
#include "Transforms/AutoSwizzle/Candidates.h"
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

/// Whether the op of `use` is valid whatever the layout of that operand.
static bool acceptsAnyLayout(OpOperand &use) {
  return describeAccess(use) || isCompound(use) || isMatrixUse(use) ||
         touchesNoElement(use) || isa<memref::SubViewOp>(use.getOwner());
}

static Value applyLayout(RewriterBase &b, Value root, const Layout &layout,
                         const BufferAnalysis &buffers) {
  MemRefType plain = getMemRefType(root);
  MemRefType encoded = MemRefType::Builder(plain).setLayout(
      getLayoutAttr(root.getContext(), layout));
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(root.getUses()));
  b.setInsertionPointAfterValue(root);
  Value result = root, cast;
  if (auto view = root.getDefiningOp<memref::ViewOp>()) {
    if (layout.getExtraElements())
      growView(b, view, layout.getExtraElements(), buffers);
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

SmallVector<SmallVector<Value>> applyLayouts(ModuleOp module,
                                             ArrayRef<const Layout *> layouts) {
  BufferAnalysis buffers(module);
  IRRewriter rewriter(module.getContext());
  SmallVector<SmallVector<Value>> roots;
  for (auto [candidate, layout] :
       llvm::zip_equal(findCandidates(buffers), layouts)) {
    roots.push_back(candidate.roots);
    if (layout && !layout->isIdentity())
      for (Value &root : roots.back())
        root = applyLayout(rewriter, root, *layout, buffers);
  }
  return roots;
}

} // namespace mlir::swz
