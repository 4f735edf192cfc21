//===- Attributions.cpp - Removing a workgroup attribution ----------------===//

#include "Transforms/Attributions.h"

#include "Analysis/Buffers.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::swz {

void eraseAttribution(RewriterBase &rewriter, BlockArgument root) {
  Operation *kernel = getOwner(root);
  rewriter.modifyOpInPlace(kernel, [&] {
    if (auto function = dyn_cast<gpu::GPUFuncOp>(kernel)) {
      SmallVector<Attribute> attributes;
      if (ArrayAttr all = function.getWorkgroupAttribAttrsAttr())
        llvm::append_range(attributes, all);
      size_t index = root.getArgNumber() - function.getNumArguments();
      if (index < attributes.size()) {
        attributes.erase(attributes.begin() + index);
        function.setWorkgroupAttribAttrsAttr(rewriter.getArrayAttr(attributes));
      }
    }
    // `gpu.func` and `gpu.launch` store their number of attributions under the
    // same name.
    StringRef name = gpu::LaunchOp::getNumWorkgroupAttributionsAttrName();
    kernel->setAttr(name,
                    rewriter.getI64IntegerAttr(
                        kernel->getAttrOfType<IntegerAttr>(name).getInt() - 1));
    root.getOwner()->eraseArgument(root.getArgNumber());
  });
}

} // namespace mlir::swz
