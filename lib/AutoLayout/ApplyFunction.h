//===- ApplyFunction.h - Layouts that no encoding expresses -----*- C++ -*-===//
//
// A type cannot state such a layout, so it goes into the accesses at once.
// Under `lambda i, j: i * 32 + (i + j) % 32`:
//
//     memref.load %tile[%r, %c]    =>    n = r * 32 + c; i = n / 32; j = n % 32
//                                        memref.load %flat[i * 32 + (i + j) %
//                                        32]
//
// The buffer is then a plain one with unusual indices, as if they had been
// written by hand.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_APPLYFUNCTION_H
#define SWZ_LIB_AUTOLAYOUT_APPLYFUNCTION_H

#include "Transforms/Copies/Copies.h"
#include "swz/Notation/IndexFunction.h"

namespace mlir::swz {

/// Stores the elements of `roots` where `function` says. They are all the roots
/// of a candidate under `top` that has no obstacle. If a `swz.copy` uses one,
/// all copies are expanded first.
llvm::Error applyIndexFunction(RewriterBase &rewriter, Operation *top,
                               SmallVector<Value> roots,
                               const IndexFunction &function,
                               const CopyOptions &copies);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_APPLYFUNCTION_H
