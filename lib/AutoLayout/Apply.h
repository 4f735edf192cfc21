//===- Apply.h - Putting chosen layouts on buffers --------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_APPLY_H
#define SWZ_LIB_AUTOLAYOUT_APPLY_H

#include "AutoLayout/Options.h"

namespace mlir::swz {

/// Gives each buffer of `choices` its entry of `layouts`, unless that is null
/// or the identity. `target` is the module that they were chosen for, or the
/// copy that `mapping` leads to. Returns the roots of each buffer afterwards.
SmallVector<SmallVector<Value>> applyLayouts(Operation *target,
                                             const IRMapping &mapping,
                                             ArrayRef<LayoutChoice> choices,
                                             ArrayRef<const Layout *> layouts);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_APPLY_H
