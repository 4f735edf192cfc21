//===- Emitter.h - A planned permutation as IR ------------------*- C++ -*-===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_EMITTER_H
#define SWZ_LIB_KERNELS_PERMUTE_EMITTER_H

#include "Kernels/Permute/Geometry.h"

namespace mlir::swz {

OwningOpRef<ModuleOp> emitPermute(const PermuteGeometry &geometry);

/// A kernel that does nothing, for a `problem` with no elements.
OwningOpRef<ModuleOp> emitNothing(const PermuteProblem &problem);

/// Gives the kernel of `transpose` the name and the arguments of `problem`.
void adoptTranspose(ModuleOp transpose, const PermuteProblem &problem);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_EMITTER_H
