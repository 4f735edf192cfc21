//===- Emitter.h - A planned permutation as IR ------------------*- C++ -*-===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_EMITTER_H
#define SWZ_LIB_KERNELS_PERMUTE_EMITTER_H

#include "Kernels/Permute/Geometry.h"

namespace mlir::swz {

llvm::Expected<OwningOpRef<ModuleOp>> emitPermute(const PermuteGeometry &g);

/// A kernel that does nothing, for a `problem` with no elements.
OwningOpRef<ModuleOp> emitNothing(const PermuteProblem &problem);

/// Sets the kernel's attributes for the L2 prefetch and the register limit that
/// the plan `g` assumes. `emitPermute` calls this itself.
void addHints(ModuleOp module, const PermuteGeometry &g);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_EMITTER_H
