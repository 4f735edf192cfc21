//===- Fragments.cpp - The accesses of the tensor cores -------------------===//

#include "Analysis/SharedArrays.h"
#include "Conflicts/FragmentLayout.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::swz {

using NVVM::MMAFrag;

static SiteModel describe(const Fragment &fragment, bool isRowMajor,
                          bool isLoad, bool isShared = true) {
  SiteModel model;
  model.elementBytes = model.pitchBytes = fragment.elementBits / CHAR_BIT;
  model.instructions = fragment.getInstructions(isRowMajor, isLoad, isShared);
  model.isPlain = !model.instructions.empty();
  if (model.isPlain)
    model.kind = model.instructions.front().kind;
  return model;
}

template <typename OpT>
static SiteModel describeGpu(OpT op, gpu::MMAMatrixType type, bool isLoad) {
  MMAFrag role = llvm::StringSwitch<MMAFrag>(type.getOperand())
                     .Case("AOp", MMAFrag::a)
                     .Case("BOp", MMAFrag::b)
                     .Default(MMAFrag::c);
  SiteModel model =
      describe({role, type.getShape()[0], type.getShape()[1],
                getElementBytes(type.getElementType()) * CHAR_BIT},
               !op.getTranspose(), isLoad);
  model.indices = op.getIndices();
  model.pitch = op.getLeadDimensionAttr();
  return model;
}

template <typename OpT>
static SiteModel describeNvvm(OpT op, MMAFrag role, bool isLoad) {
  // LLVM finds out that a generic pointer is a shared one, but `ptxas` does
  // not, and then uses no `ldmatrix`.
  bool isShared =
      isInSharedSpace(op.getPtr().getType()) || !op->hasAttr(kSpellingAttrName);
  SiteModel model = describe(
      Fragment::get(role, op.getM(), op.getN(), op.getK(), op.getEltype()),
      op.getLayout() == NVVM::MMALayout::row, isLoad, isShared);
  model.pitch = op.getStride();
  return model;
}

std::optional<SiteModel> describeFragment(OpOperand &use) {
  return TypeSwitch<Operation *, std::optional<SiteModel>>(use.getOwner())
      .Case([](gpu::SubgroupMmaLoadMatrixOp op) {
        return describeGpu(op, cast<gpu::MMAMatrixType>(op.getType()),
                           /*isLoad=*/true);
      })
      .Case([](gpu::SubgroupMmaStoreMatrixOp op) {
        return describeGpu(op, op.getSrc().getType(), /*isLoad=*/false);
      })
      .Case([](NVVM::WMMALoadOp op) {
        return describeNvvm(op, op.getFrag(), /*isLoad=*/true);
      })
      .Case([](NVVM::WMMAStoreOp op) {
        return describeNvvm(op, MMAFrag::c, /*isLoad=*/false);
      })
      .Default({});
}

} // namespace mlir::swz
