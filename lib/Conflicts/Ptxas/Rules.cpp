//===- Rules.cpp - How ptxas treats each architecture ---------------------===//

#include "Conflicts/Ptxas/Rules.h"

#include "Layout/Hardware.h"
#include "mlir/IR/Builders.h"

namespace mlir::swz {

static constexpr StringLiteral kArchVersionAttrName = "swz.arch_version";

ArchRules ArchRules::get(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto stated = op->getAttrOfType<IntegerAttr>(kArchVersionAttrName))
      return {static_cast<int>(stated.getInt())};
  return {};
}

void ArchRules::attachTo(Operation *op) const {
  op->setAttr(kArchVersionAttrName,
              Builder(op->getContext()).getI32IntegerAttr(version));
}

bool ArchRules::isChecked() const {
  return llvm::any_of(Arch::getAll(), [&](const Arch &arch) {
    return arch.version == version;
  });
}

MergesAcross getMergesAcross(Operation *fence) {
  auto stated = fence->getAttrOfType<IntegerAttr>(kMergesAcrossAttrName);
  return stated ? static_cast<MergesAcross>(stated.getInt())
                : MergesAcross::None;
}

} // namespace mlir::swz
