//===- Inventory.h - A module's kernels and buffers as they are -*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_INVENTORY_H
#define SWZ_LIB_AUTOLAYOUT_INVENTORY_H

#include "AutoLayout/ModuleCost.h"

namespace mlir::swz {

struct Inventory {
  /// In the order of the traced kernels.
  std::vector<KernelCost> kernels;
  /// Each has only its first option, or none.
  std::vector<LayoutChoice> choices;
};

/// `traced` is the trace of `top`.
Inventory takeInventory(Operation *top, TracedModule &traced,
                        const BufferTraces &traces,
                        const ChoiceOptions &options);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_INVENTORY_H
