//===- Apply.cpp - Putting chosen layouts on buffers ----------------------===//

#include "AutoLayout/Apply.h"

#include "AutoLayout/SetEncoding.h"

namespace mlir::swz {

SmallVector<SmallVector<Value>> applyLayouts(Operation *target,
                                             const IRMapping &mapping,
                                             ArrayRef<LayoutChoice> choices,
                                             ArrayRef<const Layout *> layouts) {
  BufferAnalysis buffers(target);
  IRRewriter rewriter(target->getContext());
  SmallVector<SmallVector<Value>> roots;
  for (auto [choice, layout] : llvm::zip_equal(choices, layouts)) {
    roots.push_back(llvm::map_to_vector(choice.roots, [&](Value root) {
      return mapping.lookupOrDefault(root);
    }));
    if (layout && !layout->isIdentity())
      for (Value &root : roots.back())
        root = setEncoding(rewriter, root,
                           getEncodingAttr(target->getContext(), *layout),
                           buffers);
  }
  return roots;
}

} // namespace mlir::swz
