//===- Aliases.h - Keeping aliases in sight of upstream ---------*- C++ -*-===//
//
// `gpu-eliminate-barriers` finds an access's allocation by looking through a
// fixed list of views. `swz.view` is not on it, nor is the `reinterpret_cast`
// that `swz-lower` makes. It then takes an allocation whose users all have no
// side effects to be reachable in no other way, and deletes a barrier between a
// tile and another view of its bytes.
//
// A user with unknown effects makes it give up that belief. `memref.prefetch`
// is one, and on shared memory it becomes no instruction.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_LOWER_ALIASES_H
#define SWZ_LIB_TRANSFORMS_LOWER_ALIASES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

/// Gives each shared allocation behind a `swz.view` under `top` a prefetch, if
/// it has none.
void exposeAliases(RewriterBase &rewriter, Operation *top);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_LOWER_ALIASES_H
