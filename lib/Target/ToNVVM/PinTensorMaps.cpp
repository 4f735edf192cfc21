//===- PinTensorMaps.cpp - The swz-pin-tensor-maps pass -------------------===//

#include "Target/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_PINTENSORMAPSPASS
#include "Target/Passes.h.inc"

/// The size and the alignment of a `CUtensorMap`.
static constexpr int64_t kMapBytes = 128, kMapAlignment = 64;

namespace {

struct PinTensorMapsPass : impl::PinTensorMapsPassBase<PinTensorMapsPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter b(&getContext());
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>()) {
      auto indices =
          function->getAttrOfType<DenseI32ArrayAttr>(kByValueAttrName);
      if (!indices)
        continue;
      if (llvm::any_of(indices.asArrayRef(), [&](unsigned index) {
            return index >= function.getNumArguments();
          })) {
        emitError(function.getLoc())
            << kByValueAttrName << " names no parameter";
        return signalPassFailure();
      }
      numMaps += indices.size();
      b.modifyOpInPlace(function, [&] {
        function->removeAttr(kByValueAttrName);
        for (int32_t index : indices.asArrayRef()) {
          function.setArgAttr(index, "llvm.byval",
                              TypeAttr::get(LLVM::LLVMArrayType::get(
                                  b.getI8Type(), kMapBytes)));
          function.setArgAttr(index, "llvm.align",
                              b.getI64IntegerAttr(kMapAlignment));
          function.setArgAttr(index, "nvvm.grid_constant", b.getUnitAttr());
        }
      });
    }
  }
};

} // namespace

} // namespace mlir::swz
