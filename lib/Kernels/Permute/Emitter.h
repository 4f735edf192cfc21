//===- Emitter.h - A planned permutation as IR ------------------*- C++ -*-===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_EMITTER_H
#define SWZ_LIB_KERNELS_PERMUTE_EMITTER_H

#include "Kernels/Permute/Geometry.h"

namespace mlir::swz {

llvm::Expected<OwningOpRef<ModuleOp>> emitPermute(const PermuteGeometry &g);

/// A kernel that does nothing, for a `problem` with no elements.
OwningOpRef<ModuleOp> emitNothing(const PermuteProblem &problem);

/// Tells the back end what `g` expects of it. `emitPermute` has done that.
void addHints(ModuleOp module, const PermuteGeometry &g);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_EMITTER_H
