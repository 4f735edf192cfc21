//===- Apply.h - Putting chosen layouts on buffers --------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_APPLY_H
#define SWZ_LIB_AUTOLAYOUT_APPLY_H

#include "mlir/IR/BuiltinOps.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// Gives each of `findCandidates`' buffers its entry of `layouts`, unless that
/// is null or the identity. Returns the roots that each has afterwards.
SmallVector<SmallVector<Value>> applyLayouts(Operation *top,
                                             ArrayRef<const Layout *> layouts);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_APPLY_H
