//===- Convert.h - From upstream's copies to swz.copy -----------*- C++ -*-===//
//
// Promotion fills and drains a tile with ops that each thread would run in
// full. Where all threads run them on the same views, the block can share the
// work instead, as long as barriers order it:
//
//     linalg.fill ins(%zero) outs(%tile)
//     linalg.copy ins(%rows) outs(%corner)    =>  swz.copy %rows, %tile fill
//                                                 gpu.barrier
//     linalg.transpose ins(%tile) outs(%to)   =>  swz.copy %tile, %transposed
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_CONVERT_H
#define SWZ_LIB_TRANSFORMS_COPIES_CONVERT_H

#include "mlir/IR/PatternMatch.h"
#include "swz/IR/SwzOps.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Replaces copies under `top` by `swz.copy`, and adds the barriers that those
/// need. Each of `targets` is a copy, or an op with copies inside. Of the
/// copies inside, it takes those that fill or drain shared memory and can be
/// converted. Fails, and changes nothing, if a target is a copy that cannot be.
llvm::Expected<SmallVector<CopyOp>>
convertCopies(RewriterBase &rewriter, Operation *top,
              ArrayRef<Operation *> targets);

/// Adds a barrier between each of `copies` and each access that may conflict
/// with it, unless one lies between them already. The copies are under `top`,
/// in kernels, and inside nothing but single blocks that all threads reach.
void addBarriersAround(RewriterBase &rewriter, Operation *top,
                       ArrayRef<CopyOp> copies);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_CONVERT_H
